import shutil

from rlclaims.pipeline import params, workspace
from rlclaims.pipeline.follow import follow
from tests.imports import ROOT


def test_a_workspace_takes_the_projects_changes_and_keeps_its_own(tmp_path, monkeypatch, capsys):
    for name in "params.yaml", "dvc.yaml", ".dvcignore":
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.setattr(workspace, "PROJECT", tmp_path)
    follow(tmp_path / "run", "cpu")
    for path, old, new in [
        ("run/params.yaml", "dpi: 130", "dpi: 90"),
        ("params.yaml", "min_area: 49", "min_area: 64"),
        ("params.yaml", "exp4:", "other:"),
    ]:
        (tmp_path / path).write_text((tmp_path / path).read_text().replace(old, new))
    for _ in range(2):
        follow(tmp_path / "run", "cpu")
    found = params.load(tmp_path / "run/params.yaml")
    assert (found["plot"].dpi, found["embed"].min_area) == (90, 64)
    assert list(found["train_cer"].experiments) == ["exp1", "exp2", "exp3", "other"]
    assert capsys.readouterr().out.count("embed.min_area") == 1
