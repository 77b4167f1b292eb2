"""Is the model worth studying? Measures on held-out episodes, each beside its target."""

import numpy as np
import pandas as pd
import torch
from torch.nn import functional as F

from rlclaims.envs.screen import ACHIEVEMENTS
from rlclaims.iris.agent import Agent
from rlclaims.iris.imagination import Dream
from rlclaims.iris.tokenizer import to_frames
from rlclaims.iris.world_model import WorldModel
from rlclaims.stats import Estimate, crafter_score, estimate, held_out, pooled_mean

CODES_IN_USE = 450 / 512
PSNR = 25.0
DREAM_STEPS = 20
LOGITS_AT_ONCE = 2**21  # few enough to stay in a CPU's cache


def psnr(errors: np.ndarray, episode: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of the pooled squared error, which is stricter than the mean of each frame's PSNR."""
    return -10 * np.log10(pooled_mean(errors, episode, weights).clip(1e-12))


def codes_used(tokens: np.ndarray, episode: np.ndarray, weights: np.ndarray) -> np.ndarray:
    used = np.zeros((weights.shape[1], tokens.max() + 1))
    used[episode[:, None], tokens] = 1
    return np.count_nonzero(weights @ used, axis=1)


def play_measures(
    returns: np.ndarray, unlocked: np.ndarray, blind_returns: np.ndarray, weights: np.ndarray
) -> tuple[dict[str, Estimate], pd.DataFrame]:
    """The blind twin plays the same worlds, so the difference is paired."""
    rates = 100 * weights @ unlocked / len(unlocked)
    means = {
        "return": returns,
        "blind_return": blind_returns,
        "return_over_blind": returns - blind_returns,
    }
    found = {name: estimate(weights @ values / len(values)) for name, values in means.items()}
    found["crafter_score"] = estimate([crafter_score(row) for row in rates])
    table = pd.DataFrame([estimate(column) for column in rates.T])
    table.insert(0, "achievement", ACHIEVEMENTS)
    return found, table.rename(columns={"value": "percent"})


@torch.no_grad()
def next_frame_losses(
    model: WorldModel, tokens: np.ndarray, actions: np.ndarray, episode: np.ndarray
) -> np.ndarray:
    """Cross-entropy of each frame's tokens given those before it; NaN for an episode's first."""
    losses, context = np.full(len(tokens), np.nan), model.params.context
    starts = np.flatnonzero(np.diff(episode, prepend=-1))
    stops = np.append(starts[1:], len(episode))
    firsts = np.concatenate(
        [np.arange(a, b - 1, context - 1) for a, b in zip(starts, stops, strict=True)]
    )
    device = model.embed_token.weight.device
    logits_each = context * model.frame_tokens * model.embed_token.num_embeddings
    batches = min(1 + len(firsts) * logits_each // LOGITS_AT_ONCE, len(firsts))
    for batch in np.array_split(firsts, batches):
        wanted = batch[:, None] + np.arange(context)
        rows = np.minimum(wanted, stops[np.searchsorted(stops, batch, "right"), None] - 1)
        seen, taken = (torch.from_numpy(a[rows]).long().to(device) for a in (tokens, actions))
        logits = model(seen, taken, first_frame=False).token_logits[:, :-1]
        each = F.cross_entropy(logits.flatten(0, 1), seen[:, 1:].flatten(), reduction="none")
        real = (rows == wanted)[:, 1:]
        losses[rows[:, 1:][real]] = (
            each.view(len(rows), context - 1, -1).mean(2).cpu().numpy()[real]
        )
    return losses


def simple_losses(tokens: np.ndarray, episode: np.ndarray, codes: int) -> dict[str, np.ndarray]:
    """Two models to beat, fitted on half the episodes. Copying backs off to the frequencies."""
    follows = np.diff(episode, prepend=-1) == 0
    fit, position = ~held_out(episode), np.arange(tokens.shape[1])
    counts = np.full((len(position), codes), 0.5)
    np.add.at(counts, (position, tokens[fit]), 1)
    frequency = (counts / counts.sum(axis=1, keepdims=True))[position, tokens]
    same = tokens == np.roll(tokens, 1, axis=0)
    stays = same[fit & follows].mean(axis=0).clip(max=0.999)
    chances = {"frequency": frequency, "copy": stays * same + (1 - stays) * frequency}
    return {name: np.where(follows, -np.log(p).mean(axis=1), np.nan) for name, p in chances.items()}


def world_model_measures(
    agent: Agent,
    tokens: np.ndarray,
    actions: np.ndarray,
    episode: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> dict[str, Estimate]:
    held = held_out(episode)
    simple = simple_losses(tokens, episode, len(agent.tokenizer.codebook))
    losses = {name: values[held] for name, values in simple.items()}
    for name, taken in (
        ("model", actions[held]),
        ("shuffled_actions", rng.permutation(actions[held])),
    ):
        losses[name] = next_frame_losses(agent.world_model, tokens[held], taken, episode[held])
    means = {name: pooled_mean(values, episode[held], weights) for name, values in losses.items()}
    found = {f"loss_{name}": estimate(values) for name, values in means.items()}
    gains = {name: values - means["model"] for name, values in means.items() if name != "model"}
    return found | {f"gain_over_{name}": estimate(values) for name, values in gains.items()}


def pick_clips(episode: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows (4, steps) of four random stretches of play."""
    steps = min(DREAM_STEPS, np.bincount(episode).max() - 1)
    starts = np.flatnonzero(episode[:-steps] == episode[steps:])
    return rng.choice(starts, (4, 1)) + np.arange(steps)


def dream(agent: Agent, tokens: np.ndarray, actions: np.ndarray, seed: int) -> np.ndarray:
    """The frames (B, T, 64, 64, 3) that the model imagines from first frames under real actions."""
    torch.manual_seed(seed)
    device = agent.tokenizer.codebook.device
    world = Dream(agent.world_model, torch.from_numpy(tokens).long().to(device), actions.shape[1])
    frames = []
    for action in torch.from_numpy(actions).to(device).T:
        frames.append(to_frames(agent.tokenizer.view(world.tokens)))
        world.step(action)
    return torch.stack(frames, dim=1).cpu().numpy()


def health_table(found: dict[str, Estimate], codes: int) -> pd.DataFrame:
    """Levels are judged by their value. A gain counts only if its whole interval is above zero."""
    levels = {"codes_used": np.ceil(CODES_IN_USE * codes), "psnr": PSNR}
    rows = []
    for name, measured in found.items():
        target, met = "", ""
        if name in levels:
            target, met = (
                f"at least {levels[name]:g}",
                "yes" if measured.value >= levels[name] else "no",
            )
        elif "_over_" in name:
            target, met = "above 0", "yes" if measured.low > 0 else "no"
        rows.append((name, *measured, target, met))
    return pd.DataFrame(rows, columns=["name", *Estimate._fields, "target", "met"])
