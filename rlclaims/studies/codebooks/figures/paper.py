"""The codebook paper's charts: Figures 2 to 4."""

import numpy as np
import pandas as pd
import seaborn as sns

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE, GREY, RED
from rlclaims.figures.style import Drawn, Exhibit, nothing, one_panel


def figure2a(results: Results) -> Drawn:
    codes = (
        results.table("analyze/codes")
        .dropna(subset="consistency")
        .sort_values(["consistency", "code"])
    )
    if codes.empty:
        return nothing("no heatmap gave a crop")
    sizes, rank = results.json("analyze/sizes"), np.arange(1, len(codes) + 1)
    baseline = sizes["baselines"][sizes["baseline"]]
    figure, axes = one_panel()
    sns.scatterplot(
        x=rank,
        y=codes["null"].to_numpy(),
        color=GREY,
        s=6,
        linewidth=0,
        alpha=0.5,
        label="its matched null (ours)",
        ax=axes,
    )
    sns.lineplot(
        x=rank,
        y=codes["consistency"].to_numpy(),
        color=BLUE,
        linewidth=2,
        marker="o" if len(codes) < 20 else None,
        label="a code",
        ax=axes,
    )
    axes.axhline(
        baseline, color=RED, linestyle="--", label=f"random {sizes['baseline']}: {baseline:.3f}"
    )
    axes.set(xlabel="Codes, sorted by consistency", ylabel="Mean cosine similarity")
    axes.legend(loc="upper left")
    return figure, codes[["code", "crops", "consistency", "null"]].assign(baseline=baseline)


def figure2b(results: Results) -> Drawn:
    points, floor = results.table("analyze/tsne"), results.json("analyze/sizes")["embedding_floor"]
    if points.empty:
        return nothing(f"fewer than two codes have {floor} embeddings")
    silhouettes = results.table("analyze/codes").set_index("code")["silhouette"]
    points = points.sort_values("code", kind="stable")
    label = points["code"].map(lambda code: f"{code} ({silhouettes[code]:.2f})")
    figure, axes = one_panel(6.6, 4.4)
    sns.scatterplot(
        points,
        x="x",
        y="y",
        hue=label,
        style=label,
        palette="colorblind",
        s=16,
        linewidth=0,
        ax=axes,
    )
    sns.move_legend(
        axes, "center left", bbox_to_anchor=(1, 0.5), title="Code (silhouette)", markerscale=1.5
    )
    axes.set(
        xlabel="t-SNE 1",
        ylabel="t-SNE 2",
        title=f"The most consistent codes with at least {floor} embeddings",
    )
    return figure, points.assign(silhouette=points["code"].map(silhouettes))


def figure3(results: Results) -> Drawn:
    codes = results.table("analyze/codes")
    if codes["share"].isna().all():
        return nothing("every heatmap is all zero")
    ranked = codes.sort_values(["share", "code"], ascending=[False, True])
    figure, axes = one_panel()
    axes.stairs(100 * ranked["share"], np.arange(len(ranked) + 1) + 0.5, fill=True, color=BLUE)
    axes.axhline(100 / len(codes), color=GREY, linestyle="--", label="all codes equally frequent")
    axes.set(xlabel="Codes, sorted by frequency", ylabel="Share of occurrences (%)")
    axes.legend()
    return figure, ranked[["code", "heatmaps", "share"]]


def figure4(results: Results) -> Drawn:
    pairs, rates = results.table("analyze/pairs"), results.table("analyze/rates")
    if pairs.empty:
        return nothing("no two codes occur in one frame")
    codes = list(dict.fromkeys(pairs[["first", "second"]].to_numpy().ravel()))
    matrix = pd.DataFrame(0.0, codes, codes)
    for first, second, rate in rates[["first", "second", "rate"]].itertuples(index=False):
        matrix.loc[first, second] = matrix.loc[second, first] = 100 * rate
    figure, axes = one_panel(6.2, 5.2)
    sns.heatmap(
        matrix,
        cmap="cividis",
        square=True,
        xticklabels=True,
        yticklabels=True,
        cbar_kws={"label": "Co-occurrence rate (%)"},
        ax=axes,
    )
    axes.set(
        xlabel="Code",
        ylabel="Code",
        title=f"By chance these pairs would reach {pairs['chance'].max():.1%} at most",
    )
    return figure, rates.merge(pairs.drop(columns=["frames", "rate", "chance"]), "left")


EXHIBITS = [
    Exhibit(
        "codebooks/figure2a",
        "Figure 2a: each code's consistency",
        "Each code's consistency. The paper compares it with the red line; compare it also with "
        "the grey dot above or below it, which is what as many random crops from the same "
        "episodes and places score.",
        figure2a,
    ),
    Exhibit(
        "codebooks/figure2b",
        "Figure 2b: clusters of crops",
        "t-SNE of the most consistent codes' crops. Look for one compact cluster a code. "
        "Silhouettes are measured among the embeddings, not in this picture.",
        figure2b,
    ),
    Exhibit(
        "codebooks/figure3",
        "Figure 3: how often each code occurs",
        "Each code's share of all occurrences. Look at the height of the first code, and at the "
        "fall after it.",
        figure3,
    ),
    Exhibit(
        "codebooks/figure4",
        "Figure 4: codes that occur together",
        "Rates among the codes of the ten most co-occurring pairs, with the diagonal set to "
        "zero. Look at the brightest cell.",
        figure4,
    ),
]
