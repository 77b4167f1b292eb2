"""Copying each stage's small tables and its provenance to where the report reads them."""

import shutil
from pathlib import Path

from rlclaims.artifacts.layout import PROVENANCE, REPORTS, RESULTS
from rlclaims.pipeline import ownership, plan

PUBLISHED = {RESULTS: Path("data"), PROVENANCE: Path("provenance")}


def gather(reports: Path) -> None:
    """A stage that has not run here keeps what `reports/` has, so a study is renewed alone."""
    earlier = ownership.listed("judge")
    for out in (out for stage in plan.stages().values() for out in stage.outs):
        for root in filter(out.is_relative_to, PUBLISHED):
            under = PUBLISHED[root] / out.relative_to(root)
            source = out if out.exists() else REPORTS / under
            for file in ownership.files_in(source):
                if source == out or file in earlier:
                    target = reports / under / file.relative_to(source)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target)
