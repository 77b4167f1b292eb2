"""Fingerprints of the user's files. Only those that the parameters name count."""

import hashlib
import json
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from rlclaims.artifacts.files import update_text
from rlclaims.artifacts.layout import FINGERPRINTS, INPUTS
from rlclaims.errors import UserError
from rlclaims.pipeline import plan
from rlclaims.pipeline.fingerprints import Sources
from rlclaims.pipeline.ownership import Digests, files_in
from rlclaims.pipeline.yaml import read_yaml
from rlclaims.studies.record import Input

FOLDER = FINGERPRINTS / "inputs"


def _declared() -> dict[str, Input]:
    """From each study's `inputs.py`, if it has one. Its whole record is slower to import."""
    params = read_yaml(Path("params.yaml"))
    found = {plan.PARAMETERS.name: Input(more=lambda: repr(plan.sections(params)))}
    for file in sorted(Path(__file__).parents[1].glob("studies/*/inputs.py")):
        found |= import_module(f"rlclaims.studies.{file.parent.name}.inputs").inputs(params)
    return found


def _code(module: str, digest: Digests) -> object:
    """A module in `inputs/` counts with all that it imports, and an installed one by its files."""
    if (own := Sources(INPUTS).fingerprint(module))["code"]:
        return own
    spec = find_spec(module.partition(".")[0])
    places = spec and (spec.submodule_search_locations or [str(spec.origin)])
    files = (file for place in places or [] for file in files_in(Path(place)))
    return [digest(file) for file in files if file.suffix == ".py"]


def _fingerprint(source: Input, digest: Digests) -> str:
    if source.file and not (INPUTS / source.file).is_file():
        raise UserError(f"{INPUTS / source.file} is missing, or links to a file that has moved.")
    files = [INPUTS / source.file] if source.file else []
    files += sorted(INPUTS.glob(source.files)) if source.files else []
    parts = (
        list(map(digest, files)),
        [_code(module, digest) for module in source.modules],
        source.more(),
    )
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def write_inputs(wanted: Iterable[Path]) -> dict[str, str]:
    """Bring up to date those of the dependencies `wanted` that stand for inputs."""
    names, digest = {path.name for path in wanted if path.parent == FOLDER}, Digests()
    found = {n: _fingerprint(source, digest) for n, source in _declared().items() if n in names}
    for name, text in found.items():
        update_text(FOLDER / name, text + "\n")
    digest.remember()
    return found
