"""A long table of frames, stored as a folder of npz shards: episodes, or their heatmaps."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rlclaims.artifacts.arrays import Arrays, read_arrays
from rlclaims.artifacts.files import check_stamp, stamp
from rlclaims.artifacts.tables import read_json, write_json


def write_shards(folder: Path, kind: str, parts: list[Path]) -> "Shards":
    """Copy finished shards in. The index comes last, and is the only list of them."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = {}
    for number, part in enumerate(parts):
        shutil.copyfile(part, folder / f"{number:05d}.npz")
        rows[f"{number:05d}.npz"] = len(read_arrays(part, kind, ["episode"])["episode"])
    write_json(folder / "index.json", {"format": stamp(kind), "rows": rows})
    return Shards(folder, kind)


class Shards:
    def __init__(self, folder: Path, kind: str) -> None:
        index = read_json(folder / "index.json")
        check_stamp(folder / "index.json", kind, index.get("format"))
        self.kind = kind
        self.paths = [folder.absolute() / name for name in index["rows"]]
        self.starts = np.cumsum([0, *index["rows"].values()])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def each(self, *names: str) -> Iterator[Arrays]:
        return (read_arrays(path, self.kind, names) for path in self.paths)

    def column(self, name: str) -> np.ndarray:
        """A whole column. For frames and heatmaps, use `each` or `gather`."""
        return np.concatenate([shard[name] for shard in self.each(name)])

    def locate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's shard, and its number there."""
        shard = np.searchsorted(self.starts, rows, side="right") - 1
        return shard, rows - self.starts[shard]

    def gather(self, name: str, rows: np.ndarray, *within: np.ndarray) -> np.ndarray:
        """`column(name)[rows, *within]`, with one shard in memory at a time."""
        shard, there = self.locate(rows)
        parts = [
            read_arrays(self.paths[s], self.kind, [name])[name][
                there[shard == s], *(index[shard == s] for index in within)
            ]
            for s in (np.unique(shard) if len(rows) else [0])
        ]
        return np.concatenate(parts)[np.argsort(np.argsort(shard, kind="stable"))]
