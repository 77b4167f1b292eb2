"""Ships the agent of the current workspace, with its held-out episodes as seeds and actions."""

import hashlib
import shutil
from pathlib import Path

import torch

from rlclaims.artifacts.arrays import write_arrays
from rlclaims.artifacts.layout import AGENT
from rlclaims.iris.checkpoint import load_agent
from rlclaims.iris.play import Actor
from rlclaims.pipeline import params
from rlclaims.studies.codebooks import episodes
from rlclaims.studies.codebooks.shipped import EPISODES, SHA256

torch.set_num_threads(1)  # as in the stage `collect`, whose episodes are the first of these
collect = params.load()["collect"].model_copy(update={"episodes": EPISODES})
agent, folder = load_agent(AGENT), Path(__file__).parent
played = [
    episode
    for numbers in episodes.groups(collect)
    for episode in episodes.play_held_out(Actor(agent, len(numbers)), numbers, collect)
]
shutil.copyfile(AGENT, folder / "agent.pt")
write_arrays(folder / "episodes.npz", "script", episodes.script_of(played, collect))
print(f"Put these in SHA256, in {folder / '__init__.py'}:")
for name in SHA256:
    print(f'    "{name}": "{hashlib.sha256((folder / name).read_bytes()).hexdigest()}",')
