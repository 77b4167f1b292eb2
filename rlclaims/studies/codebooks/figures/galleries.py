"""The codebook paper's pictures: Figure 1 and Tables 1 to 4."""

from functools import partial

import cv2
import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.patches import Rectangle

from rlclaims.artifacts.arrays import Arrays
from rlclaims.artifacts.results import Results
from rlclaims.figures.style import Drawn, Exhibit, nothing, one_panel, panels, picture

ZOOM = 4
DAYLIGHT = 50  # a mean pixel; Figure 1 shows the first example that is brighter


def _enlarge(pixels: np.ndarray) -> np.ndarray:
    return pixels.repeat(ZOOM, axis=0).repeat(ZOOM, axis=1)


def _overlay(pictures: Arrays, row: pd.Series) -> np.ndarray:
    heat = cv2.resize(pictures["maps"][row.name], (64, 64)) / 255
    return (
        0.5 * pictures["frames"][row["picture"]] + 127 * colormaps["inferno"](heat)[..., :3]
    ).astype(np.uint8)


def _crop(pictures: Arrays, row: pd.Series) -> np.ndarray:
    top, left, height, width = row[["top", "left", "height", "width"]]
    return pictures["frames"][row["picture"], top : top + height, left : left + width]


def gallery(name: str, results: Results) -> Drawn:
    shown = results.table("analyze/examples").query("table == @name")
    if shown.empty:
        return nothing("no code qualifies for this table")
    pictures, rows = results.arrays("analyze/examples"), [own for _, own in shown.groupby("row")]
    largest = 64 if name == "table1" else int(shown[["height", "width"]].max(axis=None))
    cell = largest + max(largest // 16, 1)
    sheet = np.full((cell * len(rows), cell * 8, 3), 255, np.uint8)
    for i, own in enumerate(rows):
        for j, (_, row) in enumerate(own.iterrows()):
            pixels = _overlay(pictures, row) if name == "table1" else _crop(pictures, row)
            y, x = (
                cell * at + (cell - size) // 2
                for at, size in zip((i, j), pixels.shape, strict=False)
            )
            sheet[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
    figure, axes = one_panel(9, 0.95 * len(rows) + 0.3)
    axes.imshow(_enlarge(sheet), interpolation="nearest")
    labels = [f"Code {own['code'].iloc[0]}\n{own['label'].iloc[0]}" for own in rows]
    axes.set_yticks(ZOOM * cell * (np.arange(len(rows)) + 0.5), labels)
    axes.set(xticks=[], frame_on=False)
    axes.grid(False)
    box = [] if name == "table1" else ["top", "left", "height", "width"]
    return figure, shown[["code", "label", "episode", "step", "position", *box]]


def figure1(results: Results) -> Drawn:
    shown = results.table("analyze/examples").query("height > 0")
    if shown.empty:
        return nothing("no heatmap gave a crop")
    pictures = results.arrays("analyze/examples")
    by_day = pictures["frames"][shown["picture"]].mean(axis=(1, 2, 3)) > DAYLIGHT
    row = shown.iloc[by_day.argmax()]
    frame, tokens = pictures["frames"][row["picture"]], pictures["tokens"][row["picture"]]
    figure, axes = panels(2, 4, (9, 4.4))
    picture(axes[0, 0], frame)
    picture(
        axes[0, 1],
        np.arange(tokens.size).reshape(tokens.shape) == row["position"],
        cmap="Blues",
        vmin=-0.3,
        vmax=2,
    )
    for (y, x), code in np.ndenumerate(tokens):
        axes[0, 1].text(x, y, code, ha="center", va="center", size=36 / tokens.shape[1])
    picture(axes[1, 0], _overlay(pictures, row))
    picture(axes[1, 1], frame)
    corner = row["left"] - 0.5, row["top"] - 0.5
    axes[1, 1].add_patch(
        Rectangle(corner, row["width"], row["height"], fill=False, color="white", linewidth=2)
    )
    picture(axes[1, 2], _crop(pictures, row))
    boxes = {
        (0, 2): "Transformer\npredicts the next tokens,\nthe reward and the end",
        (0, 3): "Decoder\ndraws the frames on\nwhich the policy learns",
        (1, 3): "Frozen ResNet-50\nembeds the crop, to\ncompare with the code's others",
    }
    for at, text in boxes.items():
        box = {"boxstyle": "round,pad=0.6", "facecolor": "#E8F1F8", "edgecolor": "0.4"}
        axes[at].text(0.5, 0.5, text, ha="center", va="center", bbox=box, size=8)
        axes[at].set_axis_off()
    titles = [
        "IRIS: a frame",
        "its tokens",
        "",
        "",
        f"Evaluation: Grad-CAM of code {row['code']}",
        "a region above the threshold",
        "its crop",
        "",
    ]
    for panel, title in zip(axes.flat, titles, strict=True):
        panel.set_title(title)
    for panel in axes[:, :3].flat:
        panel.text(1.1, 0.5, "→", transform=panel.transAxes, size=16, ha="center", va="center")
    return figure, None


EXHIBITS = [
    Exhibit(
        "codebooks/figure1",
        "Figure 1: from a frame to a crop",
        "The model and the evaluation, with a frame, heatmap and crop from this run.",
        figure1,
    ),
    *(
        Exhibit(
            f"codebooks/table{n}", f"Table {n}: {title}", caption, partial(gallery, f"table{n}")
        )
        for n, title, caption in zip(
            "1234",
            ["heatmaps", "crops", "the most and least consistent codes", "pairs of codes"],
            [
                "Random heatmaps of the most frequent, tenth and median code. Look along a row: "
                "do the bright regions agree?",
                "Random crops of the second, eleventh and next-after-median code, all to one "
                "scale. Look for a common subject in a row.",
                "Random crops of the three codes most above the null, then of the "
                "three least, among codes with enough crops.",
                "Crops of the two pairs with the highest rates, from frames where both codes "
                "occur. Look at how many episodes each pair spans.",
            ],
            strict=True,
        )
    ),
]
