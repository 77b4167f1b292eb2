"""Measure the model on the held-out episodes, beside its blind twin and simpler predictors."""

import numpy as np

from rlclaims.artifacts.arrays import Arrays, read_arrays, write_arrays
from rlclaims.artifacts.layout import EPISODES, MODELS, results
from rlclaims.artifacts.results import write_results
from rlclaims.artifacts.shards import Shards
from rlclaims.codes.protocol import decode, squared_errors
from rlclaims.envs.screen import ACTIONS
from rlclaims.iris import health
from rlclaims.iris.play import Blind
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.stats import estimate, resampling_weights
from rlclaims.studies.codebooks import episodes
from rlclaims.studies.codebooks.params import Collect
from rlclaims.studies.codebooks.subject import load_subject


def blind_twin(counts: np.ndarray, numbers: range, params: Collect) -> Arrays:
    played = episodes.play_held_out(Blind(counts), numbers, params)
    return {"returns": np.array([episode["rewards"].sum() for episode in played])}


def main(run: Stage) -> None:
    params, stored = run.params(Collect), Shards(EPISODES, "episodes")
    tokenizer, shape, agent = load_subject(MODELS)
    tokens, actions, episode = (stored.column(name) for name in ("tokens", "actions", "episode"))
    weights, rng = resampling_weights(params.episodes, 2000), np.random.default_rng(params.seed)

    jobs = [
        (np.bincount(actions, minlength=ACTIONS), numbers, params)
        for numbers in episodes.groups(params)
    ]
    blind = [
        read_arrays(path, "blind")["returns"] for path in run.fan_out("blind", blind_twin, jobs)
    ]
    unlocked = stored.column("achievements")[np.diff(episode, append=-1) != 0]
    returns = np.bincount(episode, stored.column("rewards"))
    play, achievements = health.play_measures(returns, unlocked, np.concatenate(blind), weights)
    errors = [
        squared_errors(tokenizer, s["frames"], s["tokens"], shape)
        for s in stored.each("frames", "tokens")
    ]
    found = {
        "codes_used": estimate(health.codes_used(tokens, episode, weights)),
        "psnr": estimate(health.psnr(np.concatenate(errors), episode, weights)),
        **play,
    }

    rows = rng.integers(len(stored), size=10)
    examples = {"frames": stored.gather("frames", rows)}
    examples["reconstructions"] = decode(tokenizer, tokens[rows], shape).round().astype(np.uint8)
    if agent:
        found |= health.world_model_measures(agent, tokens, actions, episode, weights, rng)
        clips = health.pick_clips(episode, rng)
        examples["real"] = stored.gather("frames", clips.ravel()).reshape(*clips.shape, 64, 64, 3)
        examples["imagined"] = health.dream(agent, tokens[clips[:, 0]], actions[clips], params.seed)
    write_results(
        "health", estimates=health.health_table(found, shape.codes), achievements=achievements
    )
    write_arrays(results("health") / "examples.npz", "examples", examples)


if __name__ == "__main__":
    run_stage(main)
