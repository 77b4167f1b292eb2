import re
import shutil
import subprocess

import pandas as pd
import pytest

from rlclaims.figures.latex import latex

AWKWARD = pd.DataFrame(
    {
        "name": ["a > b & 100% <c>", "[x_y] $\\input{z} #~^|", "*"] * 20,
        "value": [0.12345, -1234.5, None] * 20,
        "low": [0.1, -2000, None] * 20,
        "high": [0.2, 0, None] * 20,
    }
    | {f"a_long_heading_{n}": range(60) for n in range(12)}
)


def compiled(folder, tables):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "all.tex").write_text("\n".join([opening, *tables, r"\end{document}"]))
    command = "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    return run.stdout


def test_an_estimate_shares_a_cell_with_its_interval_and_text_stays_text():
    text = latex(AWKWARD, "a\nnote")
    assert text.startswith("% a note\n")
    assert r"a $>$ b \& 100\% $<$c$>$ & 0.123 {[}0.1, 0.2] & 0 &" in text
    assert r"\input" not in text


def test_every_table_compiles_and_fits_the_page(smoke, tmp_path):
    tables = [file.read_text() for file in (smoke.path / "reports").glob("*/*.tex")]
    assert len(tables) > 15
    log = compiled(tmp_path, [*tables, latex(AWKWARD, "")])
    assert re.findall("Overfull.*|Missing character.*", log) == []


def test_the_models_table_is_one_table(smoke):
    text = (smoke.path / "reports/codebooks/models.tex").read_text()
    assert text.count(r"\toprule") == 1
    assert re.search(r"small & 16 & \d+ & [\d.]+ &", text)
