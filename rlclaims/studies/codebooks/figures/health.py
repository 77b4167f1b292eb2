"""The playing agent's health: its training, its reconstructions and its imagination."""

import cv2
import numpy as np
import seaborn as sns
from PIL import Image

from rlclaims.artifacts.results import Results
from rlclaims.figures.colours import BLUE
from rlclaims.figures.style import Drawn, Exhibit, intervals, nothing, one_panel, panels
from rlclaims.studies.codebooks.statements import PAPER_CODES

CURVES = {
    "tokenizer/absolute_loss": "Absolute reconstruction loss",
    "tokenizer/squared_loss": "Squared reconstruction loss",
    "tokenizer/codes_used": "Codes used",
    "tokenizer/perplexity": "Codebook perplexity",
    "world_model/token_loss": "Token cross-entropy",
    "world_model/reward_loss": "Reward loss",
    "actor_critic/critic_loss": "Critic loss",
    "evaluation/return": "Evaluation return",
    "evaluation/crafter_score": "Crafter score (%)",
}
LEVEL = 0.02  # a curve has levelled off if its last two quarters' means differ by less


def _trend(values: np.ndarray) -> str:
    quarter = max(len(values) // 4, 1)
    if len(values) < 2:
        return "one point"
    change = values[-quarter:].mean() / max(values[-2 * quarter : -quarter].mean(), 1e-12) - 1
    return (
        "levelled off" if abs(change) < LEVEL else f"not level: {change:+.0%} in the last quarter"
    )


def training(results: Results) -> Drawn:
    history = results.table("train_iris/training")
    curves = [name for name in CURVES if name in history]
    if not curves:
        return nothing("this agent was not trained in this run")
    figure, axes = panels(2, 5 if len(curves) > 8 else 4, (11, 4.8))
    for panel, name in zip(axes.flat, curves, strict=False):
        known = history.dropna(subset=name)
        sns.lineplot(
            known,
            x="epoch",
            y=name,
            color=BLUE,
            marker="o",
            markersize=3,
            markeredgewidth=0,
            ax=panel,
        )
        panel.set(xlabel="Epoch", ylabel=CURVES[name], title=_trend(known[name].to_numpy()))
    for panel in axes.flat[len(curves) :]:
        panel.set_axis_off()
    return figure, history


def _sheet(rows: np.ndarray) -> np.ndarray:
    """(rows, columns, 64, 64, 3) as one picture."""
    padded = np.pad(rows, [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)], constant_values=255)
    return np.hstack(list(np.hstack(list(padded))))


def _labelled(rows: np.ndarray, labels: list[str], columns: list[str]) -> Drawn:
    figure, axes = one_panel(11, 1.05 * len(rows) + 0.5)
    axes.imshow(_sheet(rows), interpolation="nearest")
    axes.set_yticks(66 * np.arange(len(labels)) + 33, labels)
    axes.set_xticks(66 * np.arange(len(columns)) + 33, columns)
    axes.set_frame_on(False)
    axes.grid(False)
    return figure, None


def reconstructions(results: Results) -> Drawn:
    examples = results.arrays("health/examples")
    return _labelled(
        np.stack([examples["frames"], examples["reconstructions"]]), ["frame", "reconstruction"], []
    )


def imagination(results: Results) -> Drawn:
    examples = results.arrays("health/examples")
    if "imagined" not in examples:
        return nothing("the checkpoint does not give its attention heads; set train_iris.heads")
    clips = np.stack([examples["real"], examples["imagined"]], axis=1)[:2, :, ::2]
    steps = [f"step {2 * i}" for i in range(clips.shape[2])]
    return _labelled(np.concatenate(list(clips)), ["real", "imagined"] * 2, steps)


def animation(results: Results) -> list[Image.Image]:
    """Real play above, and below it what the model imagines under the same actions."""
    examples, frames = results.arrays("health/examples"), []
    for step in range(examples["real"].shape[1] if "real" in examples else 0):
        sheet = _sheet(np.stack([examples[name][:, step] for name in ("real", "imagined")]))
        sheet = np.pad(
            sheet.repeat(3, 0).repeat(3, 1), [(0, 0), (80, 0), (0, 0)], constant_values=255
        )
        for text, y in ("real", 100), ("imagined", 300), (f"step {step}", 20):
            cv2.putText(sheet, text, (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (0, 0, 0))
        frames.append(Image.fromarray(sheet))
    return frames


def achievements(results: Results) -> Drawn:
    table = results.table("health/achievements")
    figure, axes = one_panel(6, 4.6)
    intervals(
        axes,
        table.rename(columns={"percent": "value"}).sort_values(
            "value", ascending=False, kind="stable"
        ),
        "achievement",
    )
    axes.set(xlabel="Held-out episodes with the achievement (%)")
    return figure, table


def tokenizer_training(results: Results) -> Drawn:
    curve = results.table("train_tokenizer/training")
    figure, axes = panels(1, 2, (7, 2.9))
    labels = {"psnr": "PSNR on unseen frames (dB)", "codes": "Codes in use there"}
    for panel, (name, label) in zip(axes[0], labels.items(), strict=True):
        panel.plot(curve["updates"] / 1000, curve[name], "." if len(curve) < 3 else "-", color=BLUE)
        panel.set(xlabel="Updates (thousands)", ylabel=label, title=_trend(curve[name].to_numpy()))
    return figure, curve


EXHIBITS = [
    Exhibit(
        "iris/tokenizer",
        "The published tokenizer's training",
        f"The paper's tokenizer used at least {PAPER_CODES} of its 512 codes.",
        tokenizer_training,
    ),
    Exhibit(
        "iris/health",
        "The agent's health",
        "Each measure on held-out episodes, beside its target. Losses are cross-entropies of the "
        "next frame's tokens, in nats; a gain is how much lower the model's is.",
        lambda results: (None, results.table("health/estimates")),
    ),
    Exhibit(
        "iris/training",
        "The agent's training",
        "The paper trains to convergence. Each panel's title says whether its curve has levelled "
        "off: less than 2% between the means of its last two quarters.",
        training,
    ),
    Exhibit(
        "iris/reconstructions",
        "The agent's reconstructions",
        "Random held-out frames over what the tokens keep of them. Look for trees, cows and the "
        "inventory.",
        reconstructions,
    ),
    Exhibit(
        "iris/imagination",
        "Imagination",
        "Real play over what the model imagines from the first frame, under the same actions.",
        imagination,
        animation,
    ),
    Exhibit(
        "iris/achievements",
        "Achievements",
        "The 22 success rates behind the Crafter score.",
        achievements,
    ),
]
