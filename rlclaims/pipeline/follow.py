"""`make reproduce`'s workspace, which follows the project's own parameters: FOLDER PROFILE."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from rlclaims.artifacts.layout import STATE
from rlclaims.errors import UserError
from rlclaims.pipeline import params, running, upgrade, workspace
from rlclaims.pipeline.yaml import read_yaml, write_yaml

LAST_SEEN = STATE / "profile.yaml"


def _carry(old: Any, new: Any, own: Any, prefix: str = "") -> Iterator[str]:
    """Apply to `own` what changed from `old` to `new`, and yield those keys."""
    for key in {**old, **new}:
        if all(isinstance(side.get(key), Mapping) for side in (old, new, own)):
            yield from _carry(old[key], new[key], own[key], f"{prefix}{key}.")
        elif key not in new:
            own.pop(key, None)
            yield prefix + key
        elif key not in old or old[key] != new[key]:
            own[key] = new[key]
            yield prefix + key


def follow(folder: Path, profile: str) -> None:
    """Edits made in the workspace stay, unless the project changes the same key."""
    new = workspace.profile_params(profile)
    params.validate(new, "params.yaml")
    if not (folder / ".dvc").is_dir():
        workspace.init(folder, new)
    with chdir(folder):
        upgrade.upgrade()
    with chdir(folder), running.exclusive():
        own = read_yaml(Path("params.yaml"), comments=True)
        old = read_yaml(LAST_SEEN) if LAST_SEEN.exists() else new
        if changed := list(_carry(old, new, own or {})):
            write_yaml(Path("params.yaml"), own)
            print(f"{folder} takes the project's changes to {', '.join(changed)}.")
        write_yaml(LAST_SEEN, new)


if __name__ == "__main__":
    try:
        follow(Path(sys.argv[1]), sys.argv[2])
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
