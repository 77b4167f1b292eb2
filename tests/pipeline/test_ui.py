import os

from rlclaims.pipeline import tracking


def test_ui_links_to_each_studys_runs(tmp_path, monkeypatch, capsys):
    """MLflow's own links lead to its GenAI view, which shows no runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setattr(os, "execv", lambda *command: None)
    tracking.STATE.mkdir()
    tracker = tracking.Tracker({})
    for study in "cer", "another project", "codebooks":
        tracker.start(study, "a run", {})
    tracking.serve(5001)
    assert capsys.readouterr().out.splitlines()[1:] == [
        f"  {name}: http://127.0.0.1:5001/#/experiments/{n}/runs?workflowType=machine_learning"
        for name, n in (("codebooks", 3), ("cer", 1))
    ]
