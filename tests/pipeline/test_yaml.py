"""What `init`, an upgrade or `make reproduce` writes can be read again."""

import string

from hypothesis import example, given, settings
from hypothesis import strategies as st

from rlclaims.pipeline.yaml import read_yaml, write_yaml


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(string.punctuation + "a1 é", max_size=6))
@example("myrules:HighReturn")
@example("tcp://127.0.0.1:8786")
def test_text_survives_inside_brackets_and_a_second_writing(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "params.yaml").write_text("flow: {a: 1}")
    content = read_yaml(path, comments=True)
    content["flow"]["rules"], content["block"] = ["dqn", text], text
    for _ in range(2):
        write_yaml(path, content)
        assert read_yaml(path) == {"flow": {"a": 1, "rules": ["dqn", text]}, "block": text}
        content = read_yaml(path, comments=True)
