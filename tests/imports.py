"""Which source files can change a stage's results: all that it imports, but for the plumbing."""

from functools import cache
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
PLUMBING = ("rlclaims.pipeline", "rlclaims.errors")


@cache
def graph():
    found = grimp.build_graph("rlclaims", "stages", "lightning_modules", cache_dir=None)
    for module in [module for module in found.modules if module.startswith(PLUMBING)]:
        found.remove_module(module)
    return found


def sources(stage):
    modules = {f"stages.{stage}"} | graph().find_upstream_modules(f"stages.{stage}")
    files = {module.replace(".", "/") + ".py" for module in modules}
    return {file for file in files if (ROOT / file).exists()}  # a package only re-exports
