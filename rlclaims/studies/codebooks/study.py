"""The codebook study's record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rlclaims.artifacts.pretrained import VGG16, find_weights
from rlclaims.codes.params import GradCam
from rlclaims.errors import UserError
from rlclaims.iris.params import TrainIris
from rlclaims.studies.codebooks import cost
from rlclaims.studies.codebooks.controls.params import TrainControls, TrainTokenizer
from rlclaims.studies.codebooks.glossary import GLOSSARY
from rlclaims.studies.codebooks.model_params import ENCODER, Models
from rlclaims.studies.codebooks.params import Analyze, Collect, Controls, Embed, Ground, Sweep
from rlclaims.studies.record import Judgement, Paper, Sections, Study

if TYPE_CHECKING:
    from rlclaims.artifacts.results import Results
    from rlclaims.figures.style import Exhibit

DAY = 24 * 3600  # seconds; a longer training on a CPU is taken for a mistake


def _judge(results: Results, sections: Sections) -> Judgement:
    from rlclaims.studies.codebooks.judgement import judge

    return judge(results, sections)


def _exhibits() -> list[Exhibit]:
    from rlclaims.studies.codebooks.figures import EXHIBITS

    return EXHIBITS


def _page(results: Results) -> dict[str, Any]:
    from rlclaims.studies.codebooks.page import page

    return page(results)


def _misfits(sections: Sections) -> Iterator[str]:
    layer = sections["gradcam"].layer
    for model in sections["models"].studied.values():
        sizes = cost.architecture(model, sections)
        if layer and sizes and ENCODER in model.readings and layer not in sizes.resolutions:
            yield (
                f"gradcam.layer: must be one of the encoder's resolutions, {sizes.resolutions}, "
                f"not {layer}"
            )


def _check(sections: Sections, device: str) -> None:
    iris, recipe, weights = (sections[n] for n in ("train_iris", "train_tokenizer", "embed"))
    fell_back = device == "cpu" and sections["compute"].device == "auto"
    for stage, seconds in cost.training_seconds(sections).items():
        if fell_back and seconds > DAY:
            raise UserError(
                f"PyTorch sees no GPU, and {stage} would take about {seconds / DAY:.0f} days on "
                "this CPU. If there is one, the locked PyTorch needs NVIDIA's driver 580 or later "
                "(`nvidia-smi` shows it). To train on the CPU all the same, set compute.device to "
                "cpu. The replay study needs no GPU: `rlclaims run analyze_cer`."
            )
    find_weights(weights.weights.name, weights.weights.sha256)
    trains_iris = iris.tokenizer_loss.perceptual and not iris.checkpoint
    if trains_iris or (recipe.retrain and recipe.loss.perceptual):
        find_weights(*VGG16)


STUDY = Study(
    name="codebooks",
    heading="The codebook paper",
    paper=Paper(
        "The Interpretability of Codebooks in Model-Based Reinforcement Learning is Limited",
        "Eaton, Balloch, Kim and Riedl",
        "2407.19532",
        "The world model IRIS turns each frame of the game Crafter into 16 discrete codes, and one "
        "code by itself does not tell what is in the frame.",
    ),
    sections={
        "train_iris": TrainIris,
        "train_tokenizer": TrainTokenizer,
        "collect": Collect,
        "models": Models,
        "gradcam": GradCam,
        "embed": Embed,
        "analyze": Analyze,
        "ground": Ground,
        "sweep": Sweep,
        "train_controls": TrainControls,
        "controls": Controls,
    },
    judge=_judge,
    exhibits=_exhibits,
    cost=cost.cost,
    misfits=_misfits,
    check=_check,
    page=_page,
    glossary=GLOSSARY,
    main_figures=("codebooks/thesis", "codebooks/models", "codebooks/figure2a"),
    shown_tables=("iris/health",),
    independent=("health", "ground", "train_controls", "controls"),
    order=1,
)
