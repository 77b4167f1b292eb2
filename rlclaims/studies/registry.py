"""Every study: a folder here whose `study.py` defines `STUDY`."""

from importlib import import_module
from pathlib import Path

from rlclaims.studies.record import Study

MODULES = "rlclaims.studies.*.study"
_FOLDERS = sorted(path.parent.name for path in Path(__file__).parent.glob("*/study.py"))
STUDIES: list[Study] = sorted(
    (import_module(MODULES.replace("*", folder)).STUDY for folder in _FOLDERS),
    key=lambda study: study.order,
)


def owner(stage: str) -> Study:
    """The study that lists the stage as its own, or else the first."""
    return next((study for study in STUDIES if stage in study.stages), STUDIES[0])
