"""What all formats share: whole-file writes, and refusals that name the file and the cause."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rlclaims.errors import UserError

VERSION = 1
REBUILD = "If a stage made it, delete it and run `rlclaims run` to rebuild it."


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def update_text(path: Path, text: str) -> None:
    """A file that already says so is left as it is."""
    if not path.exists() or path.read_text("utf-8") != text:
        with writing(path) as scratch:
            scratch.write_text(text, "utf-8")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise UserError(f"{path} does not exist. If a stage makes it, run `rlclaims run`.")
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each library has its own kinds for a damaged file
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise UserError(f"{path} is damaged or truncated ({cause}). {REBUILD}") from error


def stamp(kind: str) -> str:
    return f"rlclaims/{kind}/{VERSION}"


def check_stamp(path: Path, kind: str, found: object) -> None:
    if found == stamp(kind):
        return
    prefix, _, version = str(found).rpartition("/")
    if prefix == f"rlclaims/{kind}":
        raise UserError(
            f"{path} is in format version {version}, and this release reads {VERSION}. "
            f"Upgrade rlclaims. {REBUILD}"
        )
    raise UserError(f"{path} is not an rlclaims {kind} file. {REBUILD}")
