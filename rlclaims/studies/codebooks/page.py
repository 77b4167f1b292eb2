"""The data behind the report's code explorer. The models share one budget of codes and frames."""

import base64
import io
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from rlclaims.artifacts.arrays import Arrays
from rlclaims.artifacts.results import Results
from rlclaims.artifacts.tables import plain
from rlclaims.studies.codebooks.glossary import role
from rlclaims.studies.codebooks.tables import ModelResults
from rlclaims.studies.codebooks.thresholds import FEWEST_EPISODES, PRECISE

MOST_CODES, MOST_FRAMES = 6144, 1600  # which keep the page under 10 MB
SHEET_COLUMNS = 20
MAP_SIDE = 8  # finer maps are thinned to this
COLUMNS = [
    "code", "share", "crops", "consistency", "excess", "consistent", "meaning", "precision", "why",
]  # fmt: skip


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


def _by_code(table: pd.DataFrame, codes: pd.Series, columns: list[str]) -> dict[int, list[Any]]:
    grouped: dict[int, list[Any]] = {}
    rows = table.loc[table["code"].isin(codes), ["code", *columns]]
    for code, *values in rows.round(3).itertuples(index=False):
        grouped.setdefault(code, []).append(values)
    return grouped


def _examples(
    pictures: Arrays, shown: pd.DataFrame, codes: pd.Series, most_frames: int
) -> dict[str, Any]:
    stride = -(-max(pictures["maps"].shape[1:]) // MAP_SIDE)
    maps = pictures["maps"][:, stride // 2 :: stride, stride // 2 :: stride]
    shown = shown[(shown["table"] == "explorer") & shown["code"].isin(codes)]
    shown = shown[shown["picture"].isin(shown["picture"].value_counts().index[:most_frames])]
    frames, picture = np.unique(shown["picture"].astype(int), return_inverse=True)
    shown = shown.assign(picture=picture, map=[_bytes(maps[row]) for row in shown.index])
    places = pictures["places"][codes]
    scaled = np.ceil(255 * places / places.max(axis=(1, 2), keepdims=True))
    return {
        "sheet": _sheet(pictures["frames"][frames]),
        "sheetColumns": SHEET_COLUMNS,
        "mapWidth": maps.shape[2],
        "gridWidth": places.shape[2],
        "examples": _by_code(shown, codes, ["picture", "top", "left", "height", "width", "map"]),
        "places": dict(zip(codes, map(_bytes, scaled), strict=True)),
    }


def _why_unclear(table: pd.DataFrame) -> np.ndarray:
    reasons = {
        "": table["clear"],
        "It is too rare to tell.": table["precision"].isna(),
        f"Fewer than {FEWEST_EPISODES} held-out episodes show it.": table["held_out_episodes"]
        < FEWEST_EPISODES,
        "It does not clearly beat its positions alone.": table["precision_low"] > PRECISE,
    }
    too_low = f"Its precision is not clearly above {PRECISE}."
    return np.select(list(reasons.values()), list(reasons), too_low)


def _model(own: ModelResults, models: int) -> dict[str, Any]:
    table = own.table("analyze/codes").merge(own.table("ground/meanings"))
    table["meaning"] = table["concept"].where(table["clear"])
    table["why"] = _why_unclear(table)
    pictures = own.arrays("analyze/examples")
    table["selected"] = pictures["places"].sum(axis=(1, 2))
    used = table[table["selected"] > 0]
    shown = used.nlargest(MOST_CODES // models, "selected")
    codes, swaps = shown["code"], own.arrays("ground/examples")["swaps"]
    concepts, partners = own.table("ground/concepts"), own.table("analyze/partners")
    return {
        "name": own.model,
        "role": role(own.card.source),
        "used": len(used),
        "clear": used["clear"].sum(),
        "fewestCrops": own.json("analyze/sizes")["embedding_floor"],
        "codes": shown[COLUMNS].round(5).to_dict("records"),
        "concepts": _by_code(concepts, codes, ["concept", "precision", "recall"]),
        "partners": _by_code(partners, codes, ["partner", "rate", "frames"]),
        "swaps": {code: _bytes(swaps[code]) for code in codes},
    } | _examples(pictures, own.table("analyze/examples"), codes, MOST_FRAMES // models)


def page(results: Results) -> dict[str, Any]:
    names = results.table("judge/models")["model"]
    return {
        "heading": "Codes",
        "sizes": ModelResults(results).json("analyze/sizes"),
        "bar": {"precision": PRECISE, "episodes": FEWEST_EPISODES},
        "models": plain([_model(ModelResults(results, name), len(names)) for name in names]),
    }
