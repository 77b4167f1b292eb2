"""Comparing recorded results with recomputed ones."""

import shutil
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

from rlclaims.artifacts.layout import INPUTS, REPORTS, STATE
from rlclaims.artifacts.results import provenance
from rlclaims.artifacts.tables import read_json, read_table
from rlclaims.errors import UserError
from rlclaims.pipeline import ownership, params, running, workspace
from rlclaims.pipeline.check import check_machine
from rlclaims.pipeline.prepare import VERSIONS
from rlclaims.pipeline.yaml import read_yaml

IDENTICAL, WITHIN, DIFFERENT = "identical", "within its interval", "DIFFERENT"
UNJUDGED = "not identical, and has no interval"


def _setting(folder: Path) -> dict[str, Any]:
    """The libraries, and every kind of hardware that some stage ran on."""
    stages = provenance(folder / REPORTS).values()
    libraries = dict(line.split("==") for line in (folder / VERSIONS).read_text().split())
    return libraries | {
        name: " and ".join(sorted({str(stage[name]) for stage in stages if stage[name]})) or None
        for name in ("cpu", "cores", "gpu", "system", "python")
    }


def setting_differences(recorded: Path, fresh: Path) -> list[str]:
    old, new = _setting(recorded), _setting(fresh)
    return [
        f"{k}: recorded {old.get(k)}, here {new.get(k)}"
        for k in old | new
        if old.get(k) != new.get(k)
    ]


def _claim(old: dict[str, Any], new: dict[str, Any] | None, exact: bool) -> str:
    if old == new:
        return IDENTICAL
    if exact or not new or old["verdict"] != new["verdict"]:
        return DIFFERENT
    values = {part["measure"]: part["value"] for part in new["parts"]}
    for part in old["parts"]:
        pair = part["value"], values.get(part["measure"])
        if pair != (None, None) and (
            None in pair or not all(part["low"] <= v <= part["high"] for v in pair)
        ):
            return DIFFERENT
    shown = [old["measure"], old["our_value"], old["interval"]]
    honest = [
        [p["measure"], p["value"], None if p["value"] is None else [p["low"], p["high"]]]
        for p in old["parts"]
    ]
    return WITHIN if shown in honest else DIFFERENT


def _file(old: Path, new: Path, exact: bool) -> str:
    if not (old.exists() and new.exists()):
        return DIFFERENT
    if old.read_bytes() == new.read_bytes():
        return IDENTICAL
    if exact:
        return DIFFERENT
    if old.name != "estimates.csv":
        return UNJUDGED
    before, after = (read_table(path).set_index("name") for path in (old, new))
    before = before.dropna(subset="value")
    inside = [
        v.between(before["low"], before["high"]).all()
        for v in (before["value"], after["value"].reindex(before.index))
    ]
    return WITHIN if all(inside) else DIFFERENT


def compare(recorded: Path, fresh: Path) -> Iterator[tuple[str, str]]:
    """Each claim and table of two workspaces, with its outcome.

    If no stage used a GPU, equal hardware and versions repeat exactly, and any change is a fault.
    """
    exact = not setting_differences(recorded, fresh) and not _setting(fresh)["gpu"]
    old, new = recorded / "reports", fresh / "reports"
    before, after = ({c["id"]: c for c in read_json(side / "claims.json")} for side in (old, new))
    for name in before | after:
        yield (
            f"claim {name}",
            _claim(before[name], after.get(name), exact) if name in before else DIFFERENT,
        )
    tables = {path.relative_to(side) for side in (old, new) for path in side.rglob("*.csv")}
    for table in [Path("metrics.json"), *sorted(tables)]:
        yield str(table), _file(old / table, new / table, exact)


def edited() -> list[str]:
    """The recorded results that are not what was computed, on whatever hardware."""
    from dvc.repo import Repo

    with Repo() as repo:
        changes = [c for each in repo.status().values() for c in each if isinstance(c, dict)]
    outputs = {path for change in changes for path in change.get("changed outs", {})}
    outputs |= {str(path) for paths in ownership.changed_reports().values() for path in paths}
    return sorted(path for path in outputs if Path(path).is_relative_to(REPORTS))


def verify_workspace(keep: Path | None) -> bool:
    """Recompute the current workspace elsewhere, and print the comparison.

    An interrupted verification carries on. The copy is deleted afterwards if all is well.
    """
    here, fresh = Path.cwd(), (keep or STATE / "verify").resolve()
    sections = params.load()
    read_json(here / "reports/claims.json")
    sections["compute"].apply()
    check_machine(sections)
    if fresh == here.resolve():
        raise UserError("A workspace cannot be verified against itself.")
    if (
        not keep
        and (fresh / "params.yaml").exists()
        and params.load(fresh / "params.yaml") != sections
    ):
        shutil.rmtree(fresh)
    if not (fresh / "params.yaml").exists():
        inputs = {path.name: path for path in (here / INPUTS).glob("*")}
        workspace.init(fresh, read_yaml(here / "params.yaml"), inputs)
    with chdir(fresh), running.exclusive():
        workspace.refresh()
        running.repro()
    for difference in setting_differences(here, fresh) or [
        "The versions and the hardware are the same."
    ]:
        print(difference)
    outcomes = dict(compare(here, fresh))
    outcomes |= {f"{path} against its recorded hash": DIFFERENT for path in edited()}
    for name, outcome in outcomes.items():
        print(f"{name:48} {outcome}")
    if DIFFERENT in outcomes.values():
        print(f"The recomputed results are in {fresh / 'reports'}")
        return False
    if not keep:
        shutil.rmtree(fresh)
    return True
