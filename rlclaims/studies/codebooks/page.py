"""The data behind the report's code explorer."""

import base64
import io
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import plain
from rlclaims.studies.codebooks.tables import ModelResults

SHEET_COLUMNS = 32
MAP_SIDE = 16  # finer maps are thinned to this, to keep the page small


def _bytes(array: np.ndarray) -> str:
    return base64.b64encode(array.astype(np.uint8).tobytes()).decode()


def _sheet(frames: np.ndarray) -> str:
    frames = np.pad(
        frames, [(0, SHEET_COLUMNS - len(frames) % SHEET_COLUMNS), (0, 0), (0, 0), (0, 0)]
    )
    rows = frames.reshape(-1, SHEET_COLUMNS, 64, 64, 3).swapaxes(1, 2)
    file = io.BytesIO()
    Image.fromarray(rows.reshape(-1, 64 * SHEET_COLUMNS, 3)).save(file, "webp", quality=92)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()


def _by_code(table: pd.DataFrame, columns: list[str]) -> dict[Any, list[list[Any]]]:
    grouped: dict[Any, list[list[Any]]] = {}
    for code, *values in table[["code", *columns]].round(3).itertuples(index=False):
        grouped.setdefault(code, []).append(values)
    return grouped


def codes(results: Results) -> dict[str, Any]:
    pictures, swaps = results.arrays("analyze/examples"), results.arrays("ground/examples")["swaps"]
    stride = -(-max(pictures["maps"].shape[1:]) // MAP_SIDE)
    maps = pictures["maps"][:, stride // 2 :: stride, stride // 2 :: stride]
    table = results.table("analyze/codes").merge(results.table("ground/meanings"))
    table["concept"] = table["concept"].where(table["clear"], "no clear meaning")
    shown = results.table("analyze/examples").query("table == 'explorer'")
    shown = shown.groupby("code").head(max(2, 6 * 1024 // len(table)))
    shown["map"] = [_bytes(maps[row]) for row in shown.index]
    columns = [
        "code",
        "share",
        "crops",
        "consistency",
        "excess",
        "consistent",
        "concept",
        "precision",
        "gain",
    ]
    places = pictures["places"]
    return plain(
        {
            "columns": columns,
            "rows": table[columns].round(5).to_numpy(object),
            "sheet": _sheet(pictures["frames"]),
            "sheetColumns": SHEET_COLUMNS,
            "mapWidth": maps.shape[2],
            "gridWidth": places.shape[2],
            "examples": _by_code(shown, ["picture", "top", "left", "height", "width", "map"]),
            "concepts": _by_code(
                results.table("ground/concepts"), ["concept", "precision", "recall", "iou"]
            ),
            "partners": _by_code(results.table("analyze/partners"), ["partner", "rate", "frames"]),
            "places": [_bytes(np.ceil(255 * p / max(p.max(), 1))) for p in places],
            "swaps": [_bytes(swap) for swap in swaps],
        }
    )


def page(results: Results) -> dict[str, Any]:
    judged = ModelResults(results)
    return {"model": judged.model, "sizes": judged.json("analyze/sizes"), "codes": codes(judged)}
