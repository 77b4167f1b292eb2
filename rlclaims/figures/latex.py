"""A table as LaTeX that fits an article's page, and needs only the package `booktabs`."""

import re
import textwrap
from collections.abc import Iterator

import pandas as pd

from rlclaims.report.scorecard import number

PAGE_POINTS, ROWS_A_PAGE = 335, 36  # of the class `article`, with a little to spare
GAP_POINTS = 8  # between columns
LETTERS_A_LINE = 24
ESCAPES = str.maketrans(
    {letter: rf"\{letter}" for letter in "&%$#_{}"}
    | {letter: f"${letter}$" for letter in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"[": "{[}", "*": "{*}"}  # after a row's \\, these would be its arguments
    | {"−": "$-$", "≈": r"$\approx$", "≥": r"$\geq$", "≤": r"$\leq$", "×": r"$\times$"}
)
Cell = list[str]  # its lines


def _text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return number(value)
    return str(value)


def _with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """As text, with each estimate and the ends of its interval in one cell."""
    texts = table.reset_index(drop=True).astype(object).map(_text)
    for name in table:
        ends = ["low", "high"] if name == "value" else [f"{name}_low", f"{name}_high"]
        if set(ends) <= set(texts):
            low, high = (texts.pop(end) for end in ends)
            texts[name] = (texts[name] + " [" + low + ", " + high + "]").where(
                low != "", texts[name]
            )
    return texts


def _points(line: str) -> float:
    """About how wide it is in 8-point type."""
    return sum(
        2.6 if c in " .,:[]()ijl'" else 6.6 if c.isupper() or c in "mw−%" else 4.4 for c in line
    )


def _width(column: list[Cell]) -> float:
    return GAP_POINTS + max(_points(line) for cell in column for line in cell)


def _column(name: str, texts: pd.Series) -> list[Cell]:
    cells = [textwrap.wrap(text, LETTERS_A_LINE + 8 * ("[" in text)) or [""] for text in texts]
    room = max([9, *(len(line) for cell in cells for line in cell)])
    return [textwrap.wrap(name.replace("_", " "), room, break_long_words=False), *cells]


def _side_by_side(columns: list[list[Cell]], keys: int) -> Iterator[list[list[Cell]]]:
    """As many columns at a time as fit. The first few, which name a row, are in every group."""
    group = columns[:keys]
    for column in columns[keys:]:
        if len(group) > keys and sum(map(_width, [*group, column])) > PAGE_POINTS:
            yield group
            group = columns[:keys]
        group.append(column)
    yield group


def _keys(columns: list[list[Cell]]) -> int:
    """How many of the first columns it takes to tell the rows apart, or as many as leave room."""
    room, keys = PAGE_POINTS - max(map(_width, columns)), 1
    while keys < len(columns) - 1 and sum(map(_width, columns[: keys + 1])) <= room:
        rows = [str(row) for row in zip(*columns[:keys], strict=True)]
        if len(set(rows)) == len(rows):
            break
        keys += 1
    return keys


def _row(cells: tuple[Cell, ...]) -> str:
    texts = (r"\\".join(line.translate(ESCAPES) for line in cell) for cell in cells)
    stacks = (rf"\shortstack[l]{{{text}}}" if r"\\" in text else text for text in texts)
    return " & ".join(stacks) + r" \\"


def latex(table: pd.DataFrame, comment: str) -> str:
    """One that is too wide or too long for a page becomes several, one under another."""
    columns = [_column(str(name), texts) for name, texts in _with_intervals(table).items()]
    lines = ["% " + re.sub(r"\s+", " ", comment), r"{\footnotesize\setlength{\tabcolsep}{4pt}"]
    for group in _side_by_side(columns, _keys(columns)):
        head, *rows = zip(*group, strict=True)
        step = ROWS_A_PAGE // max((len(cell) for row in rows for cell in row), default=1)
        for start in range(0, max(len(rows), 1), step):
            lines += [r"\noindent\begin{tabular}{" + "l" * len(head) + "}", r"\toprule", _row(head)]
            lines += [r"\midrule", *map(_row, rows[start : start + step]), r"\bottomrule"]
            lines += [r"\end{tabular}\par\medskip"]
    return "\n".join([*lines, "}\n"])
