"""What, besides code and parameters, can change a result."""

import os
import platform
import re
import resource
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import psutil


def is_first_rank() -> bool:
    """DDP starts the stage's script again for each further rank."""
    return os.environ.get("LOCAL_RANK", "0") == "0"


def cores() -> int:
    from joblib import cpu_count  # knows of affinity and of containers' limits

    return cpu_count()


def memory_in_use_gb() -> float:
    """This process's peak, and what its workers hold now. Shared libraries count in each."""
    workers = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
    unit = 1 if sys.platform == "darwin" else 1024
    return (unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + workers) / 2**30


def cpu(info: str) -> str:
    """From the text of /proc/cpuinfo. Virtual machines give one name to several generations."""
    fields = dict(re.findall(r"\b(model name|family|model)\s*: (.*)", info))
    name = fields.pop("model name", platform.machine())
    numbers = ", ".join(f"{field} {number}" for field, number in fields.items())
    return f"{name} ({numbers})" if numbers else name


def hardware() -> dict[str, object]:
    info = Path("/proc/cpuinfo")
    return {
        "cpu": cpu(info.read_text() if info.exists() else ""),
        "cores": cores(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "system": platform.system(),
        "python": platform.python_version(),
    }


def commit() -> str:
    """Of the code that is running, or the release's version if that is not a checkout."""
    root = Path(__file__).resolve().parents[2]
    if not (root / ".git").exists():
        return f"v{version('rlclaims')}"
    git = ["git", "-C", os.fspath(root), "rev-parse", "--short", "HEAD"]
    return subprocess.run(git, capture_output=True, text=True, check=False).stdout.strip()
