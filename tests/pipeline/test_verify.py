import json

import pytest

from rlclaims.pipeline.machine import cpu
from rlclaims.pipeline.verify import DIFFERENT, IDENTICAL, WITHIN, compare, setting_differences


def edit_k2(workspace, change):
    claims = workspace.json("reports/claims.json")
    change(claims[1], next(p for p in claims[1]["parts"] if p["measure"] == claims[1]["measure"]))
    (workspace.path / "reports/claims.json").write_text(json.dumps(claims))


def nudge(claim, part):
    claim["our_value"] = part["value"] = (part["value"] + (part["low"] + part["high"]) / 2) / 2


def test_verify_catches_an_edited_number(smoke, copied, tmp_path):
    command = "rlclaims", "verify", "--against", str(smoke.copy(tmp_path / "fresh").path)
    output = copied.call(*command)
    assert "The versions and the hardware are the same." in output
    assert output.count(IDENTICAL) > 60
    edit_k2(copied, nudge)
    table = copied.path / "reports/cer/table1.csv"
    table.write_text(table.read_text().replace("9.86", "9.87"))
    failed = [
        line.removesuffix(DIFFERENT).strip()
        for line in copied.call(*command, ok=False).splitlines()
        if DIFFERENT in line
    ]
    assert failed == [
        "claim K2",
        "cer/table1.csv",
        "reports/cer/table1.csv against its recorded hash",
        "reports/claims.json against its recorded hash",
    ]


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (nudge, WITHIN),
        (lambda claim, part: claim.update(our_value=99), DIFFERENT),
        (lambda claim, part: part.update(value=99, low=98, high=100), DIFFERENT),
        (lambda claim, part: claim.update(verdict="holds"), DIFFERENT),
    ],
)
def test_on_other_hardware_a_claim_may_move_within_its_interval(smoke, copied, change, outcome):
    machine = copied.json("reports/provenance/train_iris.json") | {"cpu": "another"}
    (copied.path / "reports/provenance/train_iris.json").write_text(json.dumps(machine))
    edit_k2(copied, change)
    assert setting_differences(copied.path, smoke.path)[0].startswith("cpu: recorded ")
    assert {k: v for k, v in compare(copied.path, smoke.path) if v != IDENTICAL} == {
        "claim K2": outcome
    }


def test_identical_bytes_are_not_asked_of_a_run_in_which_any_stage_used_a_gpu(
    smoke, copied, tmp_path
):
    again = smoke.copy(tmp_path / "again")
    for workspace in copied, again:
        machine = workspace.json(name := "reports/provenance/embed-small.json") | {"gpu": "a card"}
        (workspace.path / name).write_text(json.dumps(machine))
    edit_k2(copied, nudge)
    assert setting_differences(copied.path, again.path) == []
    assert dict(compare(copied.path, again.path))["claim K2"] == WITHIN


@pytest.mark.parametrize(("family", "model"), [(25, 17), (26, 2)])
def test_generations_of_one_name_are_told_apart(family, model):
    core = (
        f"cpu family\t: {family}\nmodel\t\t: {model}\nmodel name\t: AMD EPYC\ncpu MHz\t\t: 2600\n\n"
    )
    assert cpu(2 * core) == f"AMD EPYC (family {family}, model {model})"
