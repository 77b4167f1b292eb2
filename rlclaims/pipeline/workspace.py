"""A workspace: parameters, a copy of `dvc.yaml`, links to the installed code, and DVC's state."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from rlclaims.artifacts.files import update_text
from rlclaims.artifacts.layout import INPUTS, STATE
from rlclaims.errors import UserError
from rlclaims.pipeline import params
from rlclaims.pipeline.ownership import set_aside
from rlclaims.pipeline.yaml import read_yaml, write_yaml

PACKAGE = Path(__file__).resolve().parents[1]
PROJECT = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent
LINKS = {
    "rlclaims": PACKAGE,
    "stages": PROJECT / "stages",
    "lightning_modules": PROJECT / "lightning_modules",
}
DVC_CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"


def profiles() -> list[str]:
    return sorted(["cpu", *(path.stem for path in (PROJECT / "profiles").glob("*.yaml"))])


def profile_params(profile: str, settings: Iterable[str] = ()) -> Any:
    """`params.yaml`, comments and all, with a profile's changes and then each KEY=VALUE."""
    if profile not in profiles():
        raise UserError(f"--profile must be one of {profiles()}, not {profile!r}")
    content = read_yaml(PROJECT / "params.yaml", comments=True)
    if profile != "cpu":
        params.merge(content, read_yaml(PROJECT / f"profiles/{profile}.yaml"))
    for setting in settings:
        params.merge(content, params.parse_setting(setting))
    return content


def profile_sections(profile: str, settings: Iterable[str] = ()) -> dict[str, Any]:
    return params.validate(profile_params(profile, settings), profile)


def profile_settings(profile: str) -> dict[str, Any]:
    return params.settings(profile_sections(profile))


def init(folder: Path, content: Any, links: Mapping[str, Path] | None = None) -> None:
    """`links` go into `inputs/`. Everything is checked before anything is written."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already holds something. Choose a new or empty folder.")
    params.validate(content, "the parameters")
    (folder / INPUTS).mkdir(parents=True)
    for name, target in (links or {}).items():
        if target.resolve().is_relative_to(PACKAGE):  # which a reinstall would move
            shutil.copyfile(target, folder / INPUTS / name)
        else:
            (folder / INPUTS / name).symlink_to(target.absolute())
    write_yaml(folder / "params.yaml", content)
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text(DVC_CONFIG)
    with chdir(folder):
        refresh()


def _renew(name: str) -> None:
    """The workspace's copy follows the project's file. The user's edits stay until that changes."""
    path, last, text = Path(name), STATE / "copied" / name, (PROJECT / name).read_text()
    if path.exists() and last.exists() and last.read_text() == text:
        return
    if path.exists() and path.read_text() not in (text, last.exists() and last.read_text()):
        set_aside(path, "has edits, and this release of rlclaims brings another")
    update_text(path, text)
    update_text(last, text)


def refresh() -> None:
    """Point the current workspace at the code that is installed now."""
    if not Path(".dvc").is_dir():
        raise UserError("This folder is not a workspace. Make one with `rlclaims init DIR`.")
    if Path("rlclaims").is_dir() and not Path("rlclaims").is_symlink():
        return  # a checkout, which holds the code itself
    for name, target in LINKS.items():
        if (link := Path(name)).resolve() != target:
            if link.exists() and not link.is_symlink():
                set_aside(link, "is in the way of a link to the code")
            link.unlink(missing_ok=True)
            link.symlink_to(target)
    for name in "dvc.yaml", ".dvcignore":
        _renew(name)
