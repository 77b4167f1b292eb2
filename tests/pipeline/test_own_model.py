"""Users' models, as docs/own-model.md describes them."""

import shlex
import shutil
from contextlib import chdir
from itertools import count

import crafter
import pandas as pd
import pytest
import torch

from rlclaims.artifacts.shards import Shards
from rlclaims.iris import load_agent, save_agent
from rlclaims.pipeline import params
from tests.docs import blocks
from tests.workspaces import Workspace

FROM_PYTHON, PATCHES, QUANTIZERS, _, RECORDER = blocks("docs/own-model.md", "python")
DEGENERATE = """
def one_code(scale=1):
    tokenizer = Patches()
    tokenizer.codebook.data[:] = scale * tokenizer.codebook.data[0].clone()
    return tokenizer

def zero_maps():
    return one_code(0)
"""


def test_the_python_example(smoke):
    with chdir(smoke.path):
        exec(FROM_PYTHON, names := {})
    assert names["maps"].shape == (2, 16, 8, 8)
    assert names["out"].reward_logits.shape == (1, 2, 3)


def test_the_tokenizer_example_runs_and_notices_an_edit(home):
    (home.path / "patches.py").write_text(PATCHES)
    home.call("bash", "-e", "-c", blocks("docs/own-model.md", "sh")[1])
    audit = Workspace(home.path / "audit", home.site)
    assert audit.json("data/results/analyze/yours/encoder/sizes.json")["heatmaps"] == 6 * 30 * 64
    assert len(pd.read_csv(audit.path / "data/results/ground/yours/meanings.csv")) == 100
    (home.path / "patches.py").write_text(PATCHES.replace("0.1 *", "0.2 *"))
    assert audit.repro("model@yours") == ["model@yours"]


def test_several_tokenizers_stand_beside_ours_and_the_first_is_judged(smoke, home):
    (home.path / "patches.py").write_text(f"import helper\n{PATCHES}\n{QUANTIZERS}")
    (home.path / "helper.py").touch()
    agent = f"--checkpoint agent={shlex.quote(str(smoke.path / 'models/agent.pt'))}"
    home.call("bash", "-c", f"{blocks('docs/own-model.md', 'sh')[2].strip()} {agent}")
    several = Workspace(home.path / "several", home.site)
    models = params.load(several.path / "params.yaml")["models"]
    assert " ".join(models.studied) == "vq fsq rvq_1 rvq_2 agent published patches scrambled"
    assert (models.judged, models.studied["rvq_2"].codebook) == ("vq", 1)
    assert {p.name for p in several.path.glob("inputs/*")} == {
        "checkpoint.pt",
        "helper.py",
        "patches.py",
    }


def test_recorded_episodes_are_studied_and_a_changed_file_is_noticed(home, monkeypatch):
    seconds = count()
    name = property(lambda self: f"{next(seconds):02d}")
    monkeypatch.setattr(crafter.recorder.EpisodeName, "episode_name", name)
    with chdir(home.path):
        exec(RECORDER, {})
    recorded = home.init("recorded", "--episodes", "played")
    recorded.run("health")
    assert len(Shards(recorded.path / "data/episodes", "episodes")) == 4 * 19
    assert "return" not in (recorded.path / "data/results/health/estimates.csv").read_text()
    (home.path / "played/notes.txt").touch()
    assert recorded.repro("collect") == []
    shutil.copy(home.path / "played/00.npz", home.path / "played/01.npz")
    assert recorded.repro("collect") == ["collect"]


@pytest.mark.slow
def test_replacing_a_checkpoint_reruns_what_depends_on_it(smoke, home):
    shutil.copy(smoke.path / "models/agent.pt", file := home.path / "my model.pt")
    audit = home.init("audit", "--checkpoint", file.name)
    audit.run("collect")
    assert "epochs" not in audit.output
    shard = "data/episodes/00000.npz"
    assert (audit.path / shard).read_bytes() == (smoke.path / shard).read_bytes()
    agent = load_agent(file)
    agent.actor_critic.actor.bias.data = torch.arange(17.0)
    save_agent(agent, file)
    assert audit.run("collect") == ["train_iris", "collect"]
    assert (audit.path / shard).read_bytes() != (smoke.path / shard).read_bytes()


@pytest.mark.slow
def test_the_authors_layout_goes_through_the_whole_study(authors_file, home):
    hostile = home.path / '=<img src=x onerror="alert(1)">|*.pt'
    hostile.symlink_to(shutil.copy(authors_file, home.path / f"{hostile.name}.pt"))
    audit = home.init("audit", "--checkpoint", hostile.name)
    audit.set("collect.max_steps=10", "sweep.frames=4", "ground.frames=4")
    audit.run("health", "ground@yours", "sweep")
    audit.stages("judge", "plot", "report")
    assert audit.json("reports/data/analyze/yours/encoder/sizes.json")["codes"] == 512
    page = (audit.path / "reports/index.html").read_text()
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page


@pytest.mark.parametrize("factory", ["zero_maps", pytest.param("one_code", marks=pytest.mark.slow)])
def test_a_degenerate_tokenizer_gets_an_honest_report(copied, factory):
    (copied.path / "inputs/odd.py").write_text(PATCHES + DEGENERATE)
    model = f"source: factory, path: 'odd:{factory}', readings: [decoder_input, encoder]"
    copied.set(f"models={{judged: odd, studied: {{odd: {{{model}}}}}}}", "profile=odd")
    own = [f"{stage}@odd" for stage in ("model", "gradcam", "embed", "analyze", "ground")]
    copied.stages("prepare", *own, "sweep", "judge", "plot", "report")
    claims = {claim["id"]: claim for claim in copied.json("reports/claims.json")}
    assert copied.json("reports/metrics.json")["codebooks"]["codes_used"] == 1
    assert {claims[f"K{n}"]["verdict"] for n in (*range(1, 8), 10, 11, 12)} == {"not tested"}
    assert "unhealthy, with 1 codes in use" in claims["K3"]["finding"]
    assert f"your model odd:{factory}" in claims["K3"]["scale"]
    if factory == "zero_maps":
        assert claims["K1"]["parts"][0]["value"] == 1
    assert not [
        name for name, table in copied.tables().items() if b"NaN" in table or b",nan" in table
    ]
