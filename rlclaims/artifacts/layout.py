"""Where a workspace keeps things. `dvc.yaml` names the same paths."""

from pathlib import Path

INPUTS = Path("inputs")
AGENT = Path("models/agent.pt")
EPISODES = Path("data/episodes")
WEIGHTS = Path("data/weights.npz")
TOKENIZER = Path("data/tokenizer")
MODELS = Path("data/models")  # this and the next four have a folder for each model
HEATMAPS = Path("data/heatmaps")
CROPS = Path("data/crops")
SCORES = Path("data/scores")
GROUNDING = Path("data/grounding")
CONTROLS = Path("data/controls")
RESULTS = Path("data/results")
PROVENANCE = Path("data/provenance")
FINGERPRINTS = Path("data/fingerprints")
REPORTS = Path("reports")
MANIFESTS = REPORTS / "manifests"
KEPT = Path("kept")
STATE = Path(".rlclaims")


def results(stage: str) -> Path:
    """A stage's small tables, from which verdicts and figures are made: `ground/small`, say."""
    return RESULTS / stage


def replay_runs(experiment: str, reading: str, algorithm: str) -> Path:
    return Path("data/cer", experiment, f"{reading}-{algorithm}.npz")
