"""What a study tells the rest of the project. Nothing outside `studies/` knows more of a paper."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

    from rlclaims.artifacts.results import Results
    from rlclaims.figures.style import Exhibit
    from rlclaims.schema import Params
    from rlclaims.verdicts import Claim

Sections = Mapping[str, Any]  # of params.yaml, each as its model


class Paper(NamedTuple):
    title: str
    authors: str
    arxiv: str
    thesis: str

    @property
    def link(self) -> str:
        return f"https://arxiv.org/abs/{self.arxiv}"


class Judgement(NamedTuple):
    claims: list[Claim]
    scale: str  # of the study as a whole, in words
    summary: str  # what we found, in two or three sentences
    metrics: dict[str, Any]  # groups of headline numbers, for metrics.json
    tables: Mapping[str, pd.DataFrame] = {}  # for its figures, as `judge/NAME`
    ran: str = ""  # what we ran and how that differs from the paper, if `scale` doesn't say it


class Input(NamedTuple):
    """Something of the user's that a stage depends on, as `data/fingerprints/inputs/NAME`."""

    file: str | None = None  # in `inputs/`
    files: str | None = None  # a pattern, there too
    modules: Sequence[str] = ()
    more: Callable[[], str] = str


class Child(NamedTuple):
    """A run in MLflow, under that of the stage which made it."""

    title: str
    about: str
    keys: dict[str, Any]  # beside the stage's parameters
    steps: list[tuple[int, Mapping[str, Any]]]


class Cost(NamedTuple):
    """Of a whole run on a CPU."""

    core_seconds: float  # of work that spreads over the cores
    disk_bytes: float
    memory_bytes: float
    serial_seconds: float = 0
    keys: str = ""  # the parameters that matter most to its time and disk
    memory_keys: str = ""


class Study(NamedTuple):
    """`check` imports every record, so its functions import their own modules when called."""

    name: str
    heading: str
    paper: Paper
    sections: Mapping[str, type[Params]]
    judge: Callable[[Results, Sections], Judgement]
    exhibits: Callable[[], list[Exhibit]] = list
    cost: Callable[[Sections], Cost] = lambda sections: Cost(0, 0, 0)
    misfits: Callable[[Sections], Iterable[str]] = lambda sections: ()  # between its sections
    check: Callable[[Sections, str], None] = lambda sections, device: None  # what it needs to run
    page: Callable[[Results], dict[str, Any]] = lambda results: {}  # for its part of the report
    children: Callable[[str, Path], Iterable[Child]] = lambda stage, results: ()
    glossary: Mapping[str, str] = {}  # the terms in its claims and findings, in plain words
    main_figures: tuple[str, ...] = ()  # exhibits; the first shows what we found
    shown_tables: tuple[str, ...] = ()  # exhibits that the page prints as tables
    stages: tuple[str, ...] = ()  # those that need no other study, if it can run by itself
    independent: tuple[str, ...] = ()  # its stages that can fill the cores which others leave idle
    order: int = 100  # among the studies, in the report
