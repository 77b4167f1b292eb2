"""A workspace: parameters, a copy of `dvc.yaml`, links to the installed code, and DVC's state."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rlclaims.artifacts.files import writing
from rlclaims.artifacts.layout import INPUTS
from rlclaims.errors import UserError
from rlclaims.pipeline import machine, params
from rlclaims.pipeline.tracking import STATE

PACKAGE = Path(__file__).resolve().parents[1]
PROJECT = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent
LINKS = {
    "rlclaims": PACKAGE,
    "stages": PROJECT / "stages",
    "lightning_modules": PROJECT / "lightning_modules",
}
CHECKPOINT = "checkpoint.pt"
FINGERPRINT = "tokenizer.sha256"
KEEP = ".gitkeep"  # DVC warns of an empty folder
DVC_CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"


def profile_params(profile: str, settings: Iterable[str] = ()) -> Any:
    """`params.yaml`, comments and all, with a profile's changes and then each KEY=VALUE."""
    profiles = {path.stem: path for path in (PROJECT / "profiles").glob("*.yaml")}
    if profile != "cpu" and profile not in profiles:
        raise UserError(f"--profile must be one of {sorted(['cpu', *profiles])}, not {profile!r}")
    content = params.read_yaml(PROJECT / "params.yaml", comments=True)
    if profile != "cpu":
        params.merge(content, params.read_yaml(profiles[profile]))
    for setting in settings:
        params.merge(content, params.parse_setting(setting))
    return content


def profile_settings(profile: str) -> dict[str, Any]:
    return params.settings(params.validate(profile_params(profile), profile))


def init(
    folder: Path,
    content: Any,
    checkpoint: Path | None = None,
    tokenizer: str | None = None,
    inputs: Path | None = None,
) -> None:
    """Everything is checked before anything is written. `inputs` are another workspace's."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already holds something. Choose a new or empty folder.")
    links = (
        {p.name: p for p in inputs.iterdir() if p.name not in (FINGERPRINT, KEEP)} if inputs else {}
    )
    if checkpoint:
        links[CHECKPOINT] = checkpoint
        content["train_iris"]["checkpoint"] = CHECKPOINT
    if tokenizer:
        content["train_iris"]["factory"] = tokenizer
        top = tokenizer.partition(":")[0].partition(".")[0]
        links |= {
            path.name: path for path in (Path(f"{top}.py"), Path(top)) if top and path.exists()
        }
    params.validate(content, "the parameters")
    if checkpoint:
        from rlclaims.iris.checkpoint import load_crafter_agent

        load_crafter_agent(checkpoint)
    if tokenizer:
        from rlclaims.studies.codebooks.subject import build_tokenizer

        build_tokenizer(tokenizer, Path.cwd())
    (folder / INPUTS).mkdir(parents=True)
    for name, target in links.items():
        (folder / INPUTS / name).symlink_to(target.absolute())
    (folder / INPUTS / KEEP).touch()
    params.write_yaml(folder / "params.yaml", content)
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text(DVC_CONFIG)
    with chdir(folder):
        refresh()


def _update(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        with writing(path) as scratch:
            scratch.write_text(text)


def refresh() -> None:
    """Point the current workspace at the code and libraries that are installed now."""
    if not Path(".dvc").is_dir():
        raise UserError("This folder is not a workspace. Make one with `rlclaims init DIR`.")
    _update(machine.VERSIONS, machine.versions())
    if Path("rlclaims").is_dir() and not Path("rlclaims").is_symlink():
        return  # a checkout, which holds the code itself
    for name, target in LINKS.items():
        if Path(name).resolve() != target:
            Path(name).unlink(missing_ok=True)
            Path(name).symlink_to(target)
    _update(Path("dvc.yaml"), (PROJECT / "dvc.yaml").read_text())
    if not Path(".dvcignore").exists():
        _update(Path(".dvcignore"), (PROJECT / ".dvcignore").read_text())
    if factory := params.load()["train_iris"].factory:
        from rlclaims.studies.codebooks.subject import fingerprint

        _update(INPUTS / FINGERPRINT, fingerprint(factory, INPUTS.absolute()))


@contextmanager
def exclusive() -> Iterator[None]:
    try:
        with FileLock(STATE / "run.lock", timeout=0):
            yield
    except Timeout:
        raise UserError("Another run is using this workspace. Wait for it, or stop it.") from None


def repro(stages: Sequence[str] = ()) -> None:
    """`dvc repro`, in this process, so that stopping us stops DVC and with it the stage."""
    from dvc.cli import main

    known = list(params.read_yaml(Path("dvc.yaml"))["stages"])
    for stage in stages:
        if stage.partition("@")[0] not in known:
            raise UserError(
                f"{stage} is not a stage. Did you mean `{params.nearest(stage, known)}`?"
            )
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if main(["repro", *stages]):
        raise UserError("The pipeline stopped; its message is above. Finished work is kept.")
