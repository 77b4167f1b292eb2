"""A stage's fingerprint: the code that it imports and the libraries that this code uses.

Code is compared by its syntax tree, so comments, docstrings, layout and the descriptions of
parameters don't count. This runs before every `dvc repro`, so it imports nothing that is slow.
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from rlclaims.artifacts.files import update_text
from rlclaims.artifacts.layout import FINGERPRINTS, STATE

PARSED = STATE / "modules.json"
PLUMBING = ("rlclaims.pipeline", "rlclaims.errors")  # these decide where and when, never what
INERT = {"huggingface_hub", "joblib", "lazy_loader", "pydantic", "threadpoolctl", "tqdm"}
# By the name that is imported: its distribution, and those that do its arithmetic for it.
DISTRIBUTIONS = {
    "PIL": ["pillow"],
    "crafter": ["crafter", "imageio", "opensimplex", "pillow"],
    "cv2": ["opencv-python-headless", "opencv-python"],
    "numba": ["numba", "llvmlite"],
    "sklearn": ["scikit-learn", "scipy"],
}


def _strip(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
        del node.body[0]
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Field":
        node.keywords = [keyword for keyword in node.keywords if keyword.arg != "description"]


def _imported(node: ast.AST) -> list[str]:
    """Dotted names, relative ones with their dots. `MODULES = "a.*.b"` declares a dynamic one."""
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            return ["." * level + f"{module or ''}.{alias.name}".lstrip(".") for alias in names]
        case ast.Assign([ast.Name("MODULES")], ast.Constant(str(pattern))):
            return [pattern]
    return []


def _parse(path: Path) -> tuple[str, list[str]]:
    tree, names = ast.parse(path.read_bytes(), path), []
    for node in ast.walk(tree):
        _strip(node)
        names += _imported(node)
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest()[:16], names


@cache
def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution).partition("+")[0]
    except metadata.PackageNotFoundError:
        return None


class Sources:
    """The Python files under `root`. What was parsed is remembered, by each file's content."""

    def __init__(self, root: Path = Path()) -> None:
        self._root, self._parser = root, Path(__file__).read_bytes()
        self._known = json.loads(PARSED.read_bytes()) if PARSED.exists() else {}
        self._read, self._files = cache(self._read_file), cache(self._find_files)

    def _read_file(self, path: Path) -> Any:
        key = hashlib.sha256(self._parser + path.read_bytes()).hexdigest()[:16]
        if key not in self._known:
            self._known[key] = _parse(path)
        return self._known[key]

    def _find_files(self, name: str) -> list[Path]:
        """Those that importing a dotted name runs: its module, and the packages above it."""
        parts, found = name.split("."), list[Path]()
        for depth in range(1, len(parts) + 1):
            stem = "/".join(parts[:depth])
            for pattern in f"{stem}/__init__.py", f"{stem}.py":
                paths = sorted(self._root.glob(pattern)) if "*" in stem else [self._root / pattern]
                found += filter(Path.is_file, paths)
        return found

    def _imports(self, path: Path) -> Iterator[str]:
        package = path.relative_to(self._root).parts[:-1]
        for name in self._read(path)[1]:
            level = len(name) - len(name.lstrip("."))
            above = package[: len(package) + 1 - level] if level else ()
            yield ".".join([*above, name[level:]]).removesuffix(".*")

    def fingerprint(self, module: str) -> dict[str, dict[str, str]]:
        code: dict[str, str] = {}
        libraries: set[str] = set()
        todo = [module]
        while todo:
            name = todo.pop()
            top, files = name.partition(".")[0], self._files(name)
            if not files and top not in INERT and top not in sys.stdlib_module_names:
                libraries.update(DISTRIBUTIONS.get(top, [top]))
            for path in () if name.startswith(PLUMBING) else files:
                if path.as_posix() not in code:
                    code[path.as_posix()] = self._read(path)[0]
                    todo += self._imports(path)
        versions = {name: found for name in sorted(libraries) if (found := _version(name))}
        return {"code": dict(sorted(code.items())), "libraries": versions}

    def write(self, stage: str) -> dict[str, dict[str, str]]:
        """Bring the file that the stage depends on up to date."""
        found = self.fingerprint(f"stages.{stage}")
        update_text(FINGERPRINTS / f"{stage}.json", json.dumps(found, indent=1) + "\n")
        return found

    def remember(self) -> None:
        update_text(PARSED, json.dumps(self._known))
