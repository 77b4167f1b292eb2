"""MLflow's store, through the tracker alone."""

import shutil

import pytest

from rlclaims.pipeline import store
from rlclaims.pipeline.tracking import RESULTS, Tracker


@pytest.fixture
def enter(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)

    def enter(name):
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / name)
        return Tracker({"label": "collect"})

    return enter


def test_an_odd_name_reruns_and_a_deleted_experiment(enter, tmp_path):
    tracker = enter("w%41?x #")
    runs = [tracker.start("cer", "stage", {"a": a, "b": 0}, "About it.") for a in (1, 1, 2)]
    tracker.tag(runs[0], {RESULTS: "abc"})
    tracker.attach_text(runs[0], "a.txt", "text")
    tracker.end("FINISHED")
    assert [path.name for path in tmp_path.iterdir()] == ["w%41?x #"]
    assert len(list(tmp_path.glob("*/mlflow/artifacts/*/artifacts/a.txt"))) == 1
    names = [tracker.client.get_run(run).info.run_name for run in runs]
    assert names == [f"stage · w%41?x #{end}" for end in ("", " #2", " #3 (a=2)")]
    assert tracker.recorded("abc") == runs[0]

    tracker.client.delete_experiment(tracker.experiments()["cer"])
    assert not tracker.recorded("abc")
    new = tracker.start("cer", "stage", {}, "")
    tracker.end("FINISHED")
    (left,) = tracker.client.search_runs([tracker.experiments()["cer"]])
    assert (left.info.run_id, left.info.status) == (new, "FINISHED")


def test_a_copy_leaves_the_originals_live_run_alone(enter, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri_of(tmp_path / "all.db"))
    tracker = enter("original")
    run = tracker.start("cer", "collect", {}, "")
    shutil.copytree(tmp_path / "original", tmp_path / "copy")
    enter("copy").close_orphans()
    assert tracker.client.get_run(run).info.status == "RUNNING"
    (tmp_path / "original").rename(tmp_path / "moved")
    enter("moved").close_orphans()
    assert tracker.client.get_run(run).info.status == "KILLED"
