"""Telling the files that a run wrote from the user's, so that it never deletes the user's.

DVC deletes a stage's outputs before it runs the stage. So whatever else lies among them is first
moved to `kept/`. The files in `reports/` are not DVC's to delete: a manifest lists them instead.
"""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from rlclaims.artifacts.files import update_text, writing
from rlclaims.artifacts.layout import KEPT, MANIFESTS, STATE

DIGESTS = STATE / "digests.json"


class Digests:
    """MD5, as DVC takes it. A file is read again only if its size or time has changed."""

    def __init__(self) -> None:
        self._known = json.loads(DIGESTS.read_bytes()) if DIGESTS.exists() else {}

    def __call__(self, path: Path) -> str:
        status = path.stat()
        state = [status.st_size, status.st_mtime_ns, status.st_ino]
        if self._known.get(str(path), [])[:-1] != state:
            with path.open("rb") as file:
                self._known[str(path)] = [*state, hashlib.file_digest(file, "md5").hexdigest()]
        return self._known[str(path)][-1]

    def remember(self) -> None:
        update_text(DIGESTS, json.dumps(self._known))


def files_in(path: Path) -> list[Path]:
    """The path itself if it is a file."""
    return [file for file in [path, *sorted(path.rglob("*"))] if file.is_file()]


def set_aside(path: Path, why: str = "is not as a run wrote it") -> Path:
    folders = (KEPT / str(number) for number in count(1))
    target = next(folder / path for folder in folders if not (folder / path).exists())
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target)
    print(f"{path} {why}, so it is kept as {target}", file=sys.stderr)
    return target


def _recorded(lock: Mapping[str, Any], cache: Path) -> Iterator[tuple[Path, str]]:
    """Each file that `dvc.lock` gives to a stage, and its digest."""
    for stage in lock.get("stages", {}).values():
        for out in stage.get("outs", []):
            path, md5 = Path(out["path"]), out["md5"]
            if not md5.endswith(".dir"):
                yield path, md5
            elif (listing := cache / md5[:2] / md5[2:]).exists():
                entries = json.loads(listing.read_bytes())
                yield from ((path / entry["relpath"], entry["md5"]) for entry in entries)


def guard_outputs(outputs: Iterable[Path], lock: Mapping[str, Any], cache: Path) -> None:
    """Set aside every file among DVC's `outputs` that it did not record, or could not restore."""
    recorded, digest = dict(_recorded(lock, cache)), Digests()
    for path in (file for output in outputs for file in files_in(output)):
        md5 = path in recorded and digest(path)
        if not md5 or not (md5 == recorded[path] or (cache / md5[:2] / md5[2:]).exists()):
            set_aside(path)
    digest.remember()


def _read(manifest: Path) -> dict[Path, str]:
    files = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    return {Path(name): md5 for name, md5 in files.items()}


def _write(manifest: Path, files: Mapping[Path, str]) -> None:
    names = {path.as_posix(): md5 for path, md5 in sorted(files.items())}
    update_text(manifest, json.dumps(names, indent=1, ensure_ascii=False) + "\n")


def changed_reports() -> dict[Path, list[Path]]:
    """By manifest, its files that have been edited or deleted."""
    digest = Digests()
    found = {
        manifest: [p for p, md5 in _read(manifest).items() if not p.is_file() or digest(p) != md5]
        for manifest in sorted(MANIFESTS.glob("*.json"))
    }
    digest.remember()
    return {manifest: paths for manifest, paths in found.items() if paths}


def guard_reports() -> None:
    """Strike those files from their manifests, so that DVC reruns the stage that writes them."""
    for manifest, paths in changed_reports().items():
        _write(manifest, {p: md5 for p, md5 in _read(manifest).items() if p not in paths})


def listed(stage: str) -> dict[Path, str]:
    """The files that the stage last wrote to `reports/`, and their digests."""
    return _read(MANIFESTS / f"{stage}.json")


def publish(stage: str, files: Mapping[Path, Path]) -> None:
    """Copy each file to its key, in place of those that the stage wrote before."""
    before, now, digest = listed(stage), {}, Digests()
    for path in before.keys() - files.keys():
        if path.is_file() and digest(path) == before[path]:
            path.unlink()
    for path, source in files.items():
        content = source.read_bytes()
        now[path], present = hashlib.md5(content).hexdigest(), path.is_file() and digest(path)
        if present and present not in (now[path], before.get(path)):
            set_aside(path)
        if present != now[path]:
            with writing(path) as scratch:
                scratch.write_bytes(content)
    _write(MANIFESTS / f"{stage}.json", now)
