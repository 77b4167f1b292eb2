"""Results as CSV and JSON: byte-stable, with no times or paths in them."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlclaims.artifacts.files import reading, writing

_FORMULA = "[=+@\t\r'-]"  # a spreadsheet would run text that starts so


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if pd.api.types.infer_dtype(table[name]) == "string"]


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Six significant digits; an empty cell is a value that is undefined."""
    guarded = {
        name: table[name].str.replace(f"^({_FORMULA})", r"'\1", regex=True)
        for name in _text_columns(table)
    }
    with writing(path) as scratch:
        table.assign(**guarded).to_csv(
            scratch, index=False, float_format="%.6g", lineterminator="\n"
        )


def read_table(path: Path) -> pd.DataFrame:
    with reading(path):
        table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return table.assign(
        **{name: table[name].str.removeprefix("'") for name in _text_columns(table)}
    )


def plain(value: Any) -> Any:
    """JSON's own types, with floats at six significant digits and null for NaN."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value


def write_json(path: Path, value: Any) -> None:
    with writing(path) as scratch:
        scratch.write_text(json.dumps(plain(value), indent=1, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_bytes())
