"""The replay study's record."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlclaims.artifacts.layout import INPUTS
from rlclaims.studies.cer import scale
from rlclaims.studies.cer.names import GLOSSARY
from rlclaims.studies.cer.params import TrainCer
from rlclaims.studies.record import Child, Cost, Judgement, Paper, Sections, Study

if TYPE_CHECKING:
    from rlclaims.artifacts.results import Results
    from rlclaims.figures.style import Exhibit


def _judge(results: Results, sections: Sections) -> Judgement:
    from rlclaims.studies.cer import claims

    params = sections["train_cer"]
    return Judgement(
        claims.judge(results, params),
        scale.scale(params),
        claims.summary(results, params),
        {"cer": claims.metrics(results)},
        ran=scale.ran(params),
    )


def _exhibits() -> list[Exhibit]:
    from rlclaims.studies.cer.figures import EXHIBITS

    return EXHIBITS


def _page(results: Results) -> dict[str, Any]:
    from rlclaims.studies.cer.page import page

    return page(results)


def _children(stage: str, results: Path) -> Iterator[Child]:
    if stage == "analyze_cer":
        from rlclaims.studies.cer.children import children

        yield from children(results)


def _cost(sections: Sections) -> Cost:
    keys = "the seeds in train_cer.readings, or the episodes in train_cer.experiments"
    memory_keys = f"hidden, capacity or batch in train_cer.learning, or {keys}"
    return Cost(*scale.cost(sections["train_cer"]), keys=keys, memory_keys=memory_keys)


def _check(sections: Sections, device: str) -> None:
    if sections["train_cer"].rules:
        from rlclaims.studies.cer.own_rule import try_rules

        try_rules(sections["train_cer"], INPUTS.absolute())


STUDY = Study(
    name="cer",
    heading="The replay paper",
    paper=Paper(
        "Using Contrastive Samples for Identifying and Leveraging Possible Causal Relationships in "
        "Reinforcement Learning",
        "Khadilkar and Meisheri",
        "2210.17296",
        "Contrastive Experience Replay (CER), which replays unusual steps beside another action "
        "from the same state, learns better than plain DQN and prioritized replay (PER).",
    ),
    sections={"train_cer": TrainCer},
    judge=_judge,
    exhibits=_exhibits,
    cost=_cost,
    check=_check,
    page=_page,
    children=_children,
    glossary=GLOSSARY,
    main_figures=("cer/thesis", "cer/seeds_needed", "cer/figure3"),
    shown_tables=("cer/table1",),
    stages=("train_cer", "train_rules", "analyze_cer"),
    independent=("train_cer", "train_rules", "analyze_cer"),
    order=2,
)
