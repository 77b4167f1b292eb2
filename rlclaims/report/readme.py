"""Writes the published results into the project's README, or with --check compares them."""

import re
import sys
from pathlib import Path

from rlclaims.report.page import render

_BLOCK = re.compile(r"(<!-- results -->\n).*?(<!-- /results -->)", re.DOTALL)


def refreshed(readme: str, reports: Path) -> str:
    results = render("lead.md", reports, root="reports/")
    text, blocks = _BLOCK.subn(lambda match: f"{match[1]}{results}{match[2]}", readme)
    if blocks != 1:
        raise ValueError("the README needs one block from <!-- results --> to <!-- /results -->")
    return text


if __name__ == "__main__":
    path = Path("README.md")
    fresh = refreshed(path.read_text("utf-8"), Path("reports"))
    if "--check" not in sys.argv:
        path.write_text(fresh, "utf-8")
    elif fresh != path.read_text("utf-8"):
        sys.exit("README.md's results differ from reports/claims.json. Run `make publish`.")
