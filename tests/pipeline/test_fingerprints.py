"""An edit changes the fingerprints of the stages whose results it can change, and no others."""

import shutil

import grimp
import pytest

from rlclaims.pipeline import fingerprints
from rlclaims.pipeline.fingerprints import PLUMBING, Sources
from rlclaims.pipeline.yaml import read_yaml
from tests.imports import ROOT

PACKAGES = "rlclaims", "stages", "lightning_modules"
STAGES = {
    n: s.get("do", s) for n, s in read_yaml(ROOT / "dvc.yaml")["stages"].items() if n != "prepare"
}
LAST = {"judge", "plot", "report"}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tree")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture
def take(tree, monkeypatch):
    monkeypatch.chdir(tree)

    def take():
        sources = Sources()
        found = {stage: sources.fingerprint(f"stages.{stage}") for stage in STAGES}
        sources.remember()
        return found

    return take


def test_each_stage_depends_on_its_own_fingerprint_and_the_file_is_short():
    assert all(f"data/fingerprints/{name}.json" in spec["deps"] for name, spec in STAGES.items())
    assert len((ROOT / "dvc.yaml").read_text().splitlines()) < 250


def test_a_fingerprint_has_every_module_that_import_linters_graph_finds(take):
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    for module in [module for module in graph.modules if module.startswith(PLUMBING)]:
        graph.remove_module(module)
    for stage, found in take().items():
        ours = {
            f.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for f in found["code"]
        }
        assert graph.find_upstream_modules(f"stages.{stage}") <= ours, stage


@pytest.mark.parametrize(
    ("file", "old", "new", "reruns", "spares"),
    [
        ("iris/actor_critic.py", "import torch\n", "import torch  # an edit\n", set(), set(STAGES)),
        ("iris/actor_critic.py", '"""The actor', '"""Our actor', set(), set(STAGES)),
        ("iris/params.py", "Codebook size.", "Codes in the book.", set(), set(STAGES)),
        ("pipeline/store.py", "timeout=30", "timeout=31", set(), set(STAGES)),
        ("iris/params.py", "Field(512,", "Field(256,", {"train_iris"}, {"train_cer"}),
        (
            "iris/precision.py",
            '"auto"',
            '"any"',
            {"train_iris", "embed"},
            {"train_cer", "analyze_cer"},
        ),
        ("replay/rules.py", "0.15", "0.16", {"train_cer"}, {"train_iris", "collect", "embed"}),
        (
            "codes/cam.py",
            ".relu()",
            ".abs()",
            {"gradcam", "sweep"},
            {"train_iris", "train_controls"},
        ),
        ("figures/colours.py", "#0072B2", "#0072B3", {"plot"}, set(STAGES) - LAST),
        ("studies/codebooks/statements.py", "0.02", "0.03", {"judge"}, set(STAGES) - LAST),
    ],
)
def test_an_edit(take, tree, file, old, new, reruns, spares):
    path, before = tree / "rlclaims" / file, take()
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    after = take()
    path.write_text(text)
    changed = {stage for stage in STAGES if before[stage] != after[stage]}
    assert reruns <= changed
    assert not spares & changed


@pytest.mark.parametrize(
    ("library", "reruns", "spares"),
    [
        ("seaborn", {"plot"}, set(STAGES) - LAST),
        ("matplotlib", {"plot"}, set(STAGES) - LAST),
        ("gymnasium", {"train_iris", "collect"}, set()),
        ("pillow", {"collect"}, {"resample"}),  # Crafter draws with it
        ("torch", {"train_iris", "embed"}, {"analyze_cer"}),
        ("llvmlite", {"train_cer"}, {"resample"}),
    ],
)
def test_a_new_library(take, monkeypatch, library, reruns, spares):
    before, real = take(), fingerprints._version
    monkeypatch.setattr(
        fingerprints, "_version", lambda name: "99" if name == library else real(name)
    )
    changed = {stage for stage, found in take().items() if found != before[stage]}
    assert reruns <= changed
    assert not spares & changed
