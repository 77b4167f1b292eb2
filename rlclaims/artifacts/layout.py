"""Where a workspace keeps things. `dvc.yaml` names the same paths."""

from pathlib import Path

INPUTS = Path("inputs")
MODELS = Path("models")
EPISODES = Path("data/episodes")
HEATMAPS = Path("data/heatmaps")
CROPS = Path("data/crops")
GROUNDING = Path("data/grounding")
RESAMPLES = Path("data/resamples.npz")
CONTROLS = Path("data/controls")
REPORTS = Path("reports")
PROVENANCE = REPORTS / "provenance"


def results(stage: str) -> Path:
    """The small tables of a stage, from which every verdict and figure is made."""
    return REPORTS / "data" / stage


def replay_runs(experiment: str, reading: str, algorithm: str) -> Path:
    return Path("data/cer", experiment, f"{reading}-{algorithm}.npz")
