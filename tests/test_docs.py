"""The manual stays true. Its Python examples are run beside the tests of what they show."""

import re
import shlex

import pytest

from rlclaims.pipeline import params, reference, workspace
from rlclaims.pipeline.yaml import write_yaml
from tests.imports import ROOT
from tests.profiles import sections

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_parameters_page_is_the_generated_one():
    assert (ROOT / "docs/parameters.md").read_text() == reference.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_targets_and_settings_exist(page, tmp_path):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for target in re.findall(r"(?:^|`)make ([a-z-]+)", text, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
    for command in re.findall(r"^rlclaims init .*", text.replace("\\\n", ""), re.MULTILINE):
        words = shlex.split(command, comments=True)
        settings = [words[i + 1] for i, word in enumerate(words) if word == "--set"]
        write_yaml(tmp_path / "params.yaml", workspace.profile_params("cpu", settings))
        assert params.load(tmp_path / "params.yaml") == sections("cpu", *settings)
