"""The small agent and the episodes of the published results, pinned by checksum."""

import hashlib
from pathlib import Path

from rlclaims.errors import UserError

SHA256 = {
    "agent.pt": "5d8a2be39d0a45c99af680cfcc094d83cd48f33fb6ea6d1752644b94ad5823a6",
    "episodes.npz": "57e0c32267c4289372eea872f3df43b32c8365f06bb28854d6772993744c7459",
}
EPISODES = 714  # as many as the paper played


def shipped(name: str) -> Path:
    path = Path(__file__).with_name(name)
    if (found := hashlib.sha256(path.read_bytes()).hexdigest()) != SHA256[name]:
        raise UserError(f"{path} has SHA-256 {found}, not {SHA256[name]}. Reinstall rlclaims.")
    return path
