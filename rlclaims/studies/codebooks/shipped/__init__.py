"""The small agent and the episodes of the published results, pinned by checksum."""

import hashlib
from pathlib import Path

from rlclaims.errors import UserError

SHA256 = {
    "agent.pt": "59d1c3d9be5bdff4569f6b56790bea45d42f11ac9ea38dfa268b0f87b64a9b6f",
    "episodes.npz": "f6984bd9ac3193e4631882ad29600e2d75bef967ea2b5f776817933cc48728f7",
}
EPISODES = 714  # as many as the paper played


def shipped(name: str) -> Path:
    path = Path(__file__).with_name(name)
    if (found := hashlib.sha256(path.read_bytes()).hexdigest()) != SHA256[name]:
        raise UserError(f"{path} has SHA-256 {found}, not {SHA256[name]}. Reinstall rlclaims.")
    return path
