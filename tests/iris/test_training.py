from functools import partial

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torchmetrics.functional.image import lpips as reference
from torchvision.models import vgg16

from benchmarks.gpu.setting import stored
from lightning_modules.iris import IrisTraining
from rlclaims.artifacts.pretrained import VGG16, find_weights
from rlclaims.envs.crafter import Crafter
from rlclaims.iris import Agent
from rlclaims.iris.learner import Learner
from rlclaims.iris.lpips import pretrained_lpips
from rlclaims.iris.params import AgentParams
from rlclaims.iris.quantizer import Reviver
from rlclaims.iris.store import Store
from rlclaims.iris.tokenizer import Tokenizer, tokenizer_losses
from tests.iris.toy import SETTINGS, Signal
from tests.profiles import sections

PHASES = "tokenizer", "world_model", "actor_critic"


def toy(*settings):
    return sections("smoke", *SETTINGS, *settings)["train_iris"]


def test_the_paper_profile_takes_an_update_of_each_network(tmp_path):
    small = [f"train_iris.{name}={{start: 0, updates: 1, batch: 2}}" for name in PHASES]
    params = sections(
        "paper",
        "train_iris.epochs=1",
        "train_iris.collection.steps=25",
        "train_iris.compiled=false",
        *small,
    )["train_iris"]
    training = IrisTraining(params, Crafter, tmp_path, lpips=pretrained_lpips())
    before = {name: weight.clone() for name, weight in training.agent.named_parameters()}
    after = dict(training.fit().named_parameters())
    assert [name for name in before if torch.equal(before[name], after[name])] == []
    assert training.history[0]["tokenizer/perceptual_loss"] > 0


def test_the_paper_profile_takes_none_of_our_departures():
    paper = sections("paper", "train_iris.compiled=false")["train_iris"]  # which only fuses
    assert paper.agent == AgentParams()
    for part in (
        paper,
        paper.tokenizer_loss,
        paper.world_model_loss,
        paper.imagination,
        *paper.phases.values(),
    ):
        optional = {k: f.default for k, f in type(part).model_fields.items() if not f.is_required()}
        assert {name: getattr(part, name) for name in optional} == optional


def test_passes_change_neither_losses_nor_gradients(monkeypatch):
    params, found = toy(), []
    frames = torch.randint(256, (7, 64, 64, 3), generator=torch.manual_seed(0)).byte()
    tokenizer = Tokenizer(params.agent.tokenizer)
    for at_once in 7, 2:
        monkeypatch.setattr(Tokenizer, "at_once", at_once)
        loss = sum(tokenizer_losses(tokenizer(frames), params.tokenizer_loss).values())
        found.append((loss, torch.autograd.grad(loss, tokenizer.parameters())))
    torch.testing.assert_close(*found)


def test_lpips_equals_torchmetrics(monkeypatch):
    network = vgg16()
    network.features.load_state_dict(
        {k[9:]: v for k, v in load_file(find_weights(*VGG16)).items() if k.startswith("features.")}
    )
    monkeypatch.setattr(reference, "_get_tv_model_features", lambda *_, **__: network.features)
    first, second = 2 * torch.rand(2, 2, 3, 64, 64, generator=torch.manual_seed(0)) - 1
    expected = reference.learned_perceptual_image_patch_similarity(first, second, "vgg")
    torch.testing.assert_close(pretrained_lpips()(first, second), expected, rtol=1e-3, atol=0)


def test_the_whole_loop_learns_a_task_that_needs_sight(tmp_path):
    training = IrisTraining(toy("train_iris.precision=fp32"), Signal, tmp_path)
    training.fit()
    assert training.history[-1]["evaluation/return"] > 5.5  # blind play gets 3.3 ± 0.5 of 10


def test_a_resumed_run_on_other_workers_equals_an_unbroken_one(tmp_path):
    params = toy(*(f"train_iris.{name}.updates=3" for name in PHASES))

    def crash(row):
        raise RuntimeError("power cut")

    whole = IrisTraining(params, Signal, tmp_path / "whole")
    whole.fit()
    for _ in range(2):
        with pytest.raises(RuntimeError, match="power cut"):
            IrisTraining(params, Signal, tmp_path / "broken").fit(on_epoch=crash)
    first_steps = (tmp_path / "broken/steps-0-00000.npz").stat().st_mtime_ns
    resumed = IrisTraining(params, Signal, tmp_path / "broken", workers=2)
    assert len(resumed.history) == 2
    torch.testing.assert_close(resumed.fit().state_dict(), whole.agent.state_dict(), rtol=0, atol=0)
    assert resumed.history == whole.history
    assert (tmp_path / "broken/steps-0-00000.npz").stat().st_mtime_ns == first_steps


def test_the_model_does_not_depend_on_the_machines_cores(tmp_path, request):
    params, models = toy(*(f"train_iris.{name}.updates=3" for name in PHASES)), []
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    for cores in 1, 3:
        torch.set_num_threads(cores)
        models.append(IrisTraining(params, Signal, tmp_path / str(cores)).fit().state_dict())
        assert torch.get_num_threads() == cores
    torch.testing.assert_close(*models, rtol=0, atol=0)


@pytest.mark.parametrize(("capacity", "decoded"), [(128, 64), (127, 2 * 64)])
def test_a_frame_is_encoded_once_but_never_outlives_the_weights(capacity, decoded):
    settings = "tokenizer.learning_rate=0.5", "precision=fp32", f"cache_frames={capacity}"
    params = toy(*(f"train_iris.{each}" for each in settings))
    torch.manual_seed(0)
    agent, store, counts = Agent(params.agent), Store(4, 32), {"encoder": 0, "decoder": 0}
    learner = Learner(params, agent, store, Reviver(1, 0))
    for name in counts:
        getattr(learner.frozen.agent.tokenizer, name).register_forward_hook(
            lambda _, __, output, name=name: counts.update({name: counts[name] + len(output)})
        )
    for _ in range(2):
        store.extend(stored(4, 8))
        learner.begin("world_model")
        learner.begin("actor_critic")
    rows = store.rows_from(0).flatten()
    old = learner.cache.views(rows)
    torch.testing.assert_close(learner.cache.views(rows.flip(0)), old.flip(0), atol=1e-3, rtol=0)
    assert counts == {"encoder": 64, "decoder": decoded}
    learner.begin("tokenizer")
    learner.updates["tokenizer"](0)
    learner.begin("actor_critic")
    fresh = agent.tokenizer.view(agent.tokenizer.encode(store.frames[rows]))
    torch.testing.assert_close(learner.cache.views(rows), fresh, atol=1e-3, rtol=0)
    assert not torch.allclose(old, fresh, atol=0.01)


def two_environments(rewards):
    store, lasts = Store(2, 6, reward_threshold=0.5), np.array([[0, 1, 0, 0], [0, 0, 0, 1]])
    store.extend(stored(2, 4) | {"lasts": lasts, "rewards": np.array(rewards)})
    return store


def shares(rows):
    return (rows.bincount(minlength=10) / len(rows)).tolist()


def test_windows_stay_inside_their_episode():
    torch.manual_seed(0)
    store = two_environments(np.zeros((2, 4)))
    rows, real = store.window(torch.tensor([1, 2, 9]), -1, 2)
    assert rows.tolist() == [[0, 1, 1], [2, 2, 3], [8, 9, 9]]
    assert real.tolist() == [[1, 1, 0], [0, 1, 1], [1, 1, 0]]
    episode_then_place = pytest.approx([1 / 6] * 4 + [0, 0] + [1 / 12] * 4, abs=0.01)
    assert shares(store.draw(60_000)) == episode_then_place
    rows, bias = store.draw_near_rewards(60_000, 0.5, 2)  # of which there are none yet
    assert (shares(rows), bias) == (episode_then_place, 0)


def test_rows_near_a_reward_by_hand():
    torch.manual_seed(0)
    store = two_environments([[0.1, 0, -1, 0], [0, 0, 1, 0]])
    rows, bias = store.draw_near_rewards(60_000, 0.5, 2)
    near = [0, 0, 1 / 2, 0, 0, 0, 0, 1 / 4, 1 / 4, 0]  # row 2 begins its episode
    assert shares(rows[:30_000]) == pytest.approx(near, abs=0.01)
    assert bias == pytest.approx(np.log(1 + (1 / 3) / (2 / 8)))


@pytest.mark.parametrize("share", [0.0, 0.3])
def test_drawing_near_rewards_does_not_make_them_look_likelier(share, tmp_path):
    class Lottery(Signal):
        def step(self, action):
            frame, _, *rest = super().step(action)
            return frame, float(self.np_random.random() < 0.04), *rest

    settings = (
        "epochs=2",
        "collection.steps=250",
        "tokenizer.updates=1",
        "actor_critic={start: 1, updates: 1}",
    )
    settings += (
        "world_model={stop: 2, updates: 150, batch: 60}",
        f"world_model_loss.rewarded_share={share}",
    )
    training = IrisTraining(toy(*(f"train_iris.{s}" for s in settings)), Lottery, tmp_path)
    model, store = training.fit().world_model, training.learner.store
    rows = torch.arange(0, store.rows, 5)[:, None]
    logits = model(training.learner.cache.tokens(rows), store.actions[rows])
    chance = logits.reward_logits.softmax(-1)[..., 2].mean().item()
    assert chance == pytest.approx(store.rewards.mean().item(), abs=0.02)  # uncorrected, it is 0.18


def test_a_million_steps_fit_in_16_gb():
    assert 1000 * sum(column.nbytes for column in Store(1, 1000).buffers()) < 13e9
