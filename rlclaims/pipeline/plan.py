"""The stages of a workspace, as `dvc.yaml` and `params.yaml` together declare them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from rlclaims.artifacts.layout import FINGERPRINTS, results
from rlclaims.errors import UserError
from rlclaims.pipeline.yaml import read_yaml

PREPARE = "prepare"
# Stands for every section but `compute`. Listed as `params`, they would be a third of dvc.lock,
# which DVC rewrites at each `dvc repro`.
PARAMETERS = FINGERPRINTS / "inputs/parameters"


def sections(params: Any) -> dict[str, Any]:
    """Those that results may depend on."""
    return {name: section for name, section in params.items() if name != "compute"}


class _Variables(Template):
    braceidpattern = r"[\w.]+"


def substituted(text: str, values: Mapping[str, Any]) -> str:
    """With each `${dotted.key}` filled in, as in `dvc.yaml`."""
    return _Variables(text).substitute(values)


class Planned(NamedTuple):
    name: str
    key: str | None  # of a `foreach` stage: the model, or the experiment
    deps: list[Path]
    params: list[str]
    outs: list[Path]  # those that DVC deletes and caches
    manifests: list[Path]  # and those that it leaves in place

    @property
    def label(self) -> str:
        return f"{self.name}@{self.key}" if self.key else self.name

    @property
    def provenance(self) -> str:
        return f"{self.label.replace('@', '-')}.json"

    @property
    def results(self) -> Path:
        return results(f"{self.name}/{self.key or ''}")

    def feeds(self, other: "Planned") -> bool:
        return any(out.is_relative_to(d) for out in self.outs + self.manifests for d in other.deps)

    def settings(self, everything: Mapping[str, Any]) -> dict[str, Any]:
        """Its own, of those by dotted key."""
        declared = tuple(f"{key}." for key in self.params)
        return {key: value for key, value in everything.items() if f"{key}.".startswith(declared)}


class _Values(dict[str, Any]):
    def __missing__(self, dotted: str) -> Any:
        try:
            return reduce(getitem, dotted.split("."), self["params"])
        except (KeyError, TypeError):
            raise UserError(f"params.yaml: {dotted}: this key is missing") from None


def _expanded(name: str, spec: dict[str, Any], params: Any) -> Iterator[Planned]:
    keys = _Values(params=params)[spec["foreach"][2:-1]] if "foreach" in spec else [None]
    spec = spec.get("do", spec)
    for key in keys:
        values = _Values(params=params, key=key)
        deps, names, outs = (
            [substituted(e, values) for e in spec.get(field, []) if isinstance(e, str)]
            for field in ("deps", "params", "outs")
        )
        if PARAMETERS.as_posix() in deps:
            names = list(sections(params))
        kept = [path for out in spec.get("outs", []) if isinstance(out, dict) for path in out]
        yield Planned(name, key, [*map(Path, deps)], names, [*map(Path, outs)], [*map(Path, kept)])


def stages() -> dict[str, Planned]:
    """By label, such as `embed@small`."""
    params, specs = read_yaml(Path("params.yaml")), read_yaml(Path("dvc.yaml"))["stages"]
    found = (stage for name, spec in specs.items() for stage in _expanded(name, spec, params))
    return {stage.label: stage for stage in found}


def needed_for(names: Collection[str]) -> list[Planned]:
    """In `dvc.yaml`'s order: those of these names or labels, or all, and what they depend on."""
    found: list[Planned] = []
    for stage in reversed(stages().values()):
        wanted = not names or stage.name in names or stage.label in names
        if stage.name != PREPARE and (wanted or any(map(stage.feeds, found))):
            found.append(stage)
    return found[::-1]


def turns(
    needed: Sequence[Planned], independent: Collection[str]
) -> Iterator[tuple[list[str], list[str]]]:
    """Labels to queue for a second DVC, and then labels for the first to run, turn after turn.

    The second gets each independent stage as soon as the first has made its inputs. A stage that
    the first could only run after waiting for the second is in no turn.
    """
    left, queued = list(needed), list[Planned]()
    there, here = list[str](), list[str]()
    while True:
        ready = [stage for stage in left if not any(other.feeds(stage) for other in left)]
        if stage := next((stage for stage in ready if stage.name in independent), None):
            if here:
                yield there, here
                there, here = [], []
            there.append(stage.label)
            queued.append(stage)
        elif stage := next((s for s in ready if not any(q.feeds(s) for q in queued)), None):
            here.append(stage.label)
        else:
            yield there, here
            return
        left.remove(stage)
