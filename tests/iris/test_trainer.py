import torch

from lightning_modules.predict import Heatmaps
from rlclaims.codes import gradcam
from rlclaims.codes.params import GradCam
from tests.samples import random_play, untrained_tokenizer


def test_a_slurm_job_of_several_tasks_changes_nothing(monkeypatch):
    """Left to itself, Lightning refuses to start there."""
    monkeypatch.setenv("SLURM_NTASKS", "4")
    tokenizer, frames = untrained_tokenizer(), torch.from_numpy(random_play()[0][:2])
    module = Heatmaps(tokenizer, GradCam(target="dot", layer=None))
    peaks = module.of(frames.numpy(), tokenizer.encode(frames).numpy())["peaks"]
    torch.testing.assert_close(torch.from_numpy(peaks), gradcam(tokenizer, frames).amax((2, 3)))
