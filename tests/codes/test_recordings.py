"""Files that Crafter's own recorder made."""

import crafter
import numpy as np
import pytest

from rlclaims.envs.crafter import Crafter
from rlclaims.errors import UserError
from rlclaims.studies.codebooks.recordings import read_recording, recordings

ACTIONS = [1, 1, 3, 5, 3, 3, 2, 5]  # too few for a creature to despawn, which doesn't repeat


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A stock game's file, and our own game's steps in the same world."""
    folder, ours = tmp_path_factory.mktemp("played"), Crafter(len(ACTIONS))
    ours.reset(seed=3)
    game = crafter.Env(seed=ours._game._seed, length=len(ACTIONS))
    env = crafter.Recorder(game, folder, save_stats=False, save_video=False)
    env.reset()
    for action in ACTIONS:
        env.step(action)
    return next(folder.glob("*.npz")), [ours.step(action) for action in ACTIONS]


def test_a_recording_reads_as_our_own_game_would_have_given_it(recorded):
    episode, (frames, rewards, _, timeouts, infos) = (
        read_recording(recorded[0]),
        zip(*recorded[1], strict=True),
    )
    assert np.array_equal(episode["frames"], frames[:-1])
    for name in "tiles", "inventory":
        assert np.array_equal(episode[name], [info[name] for info in infos[:-1]])
    assert episode["actions"].tolist() == ACTIONS[1:]
    assert np.array_equal(episode["rewards"], rewards[1:])
    assert np.array_equal(episode["truncated"], timeouts[1:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.pop("semantic"), "lacks semantic"),
        (lambda file: file.update(image=file["image"][:, :32]), r"images \(32, 64, 3\)"),
        (lambda file: file.update(action=file["action"][1:]), "as many in each"),
        (lambda file: file.update(player_pos=file["player_pos"] + 1), "without the player"),
    ],
)
def test_a_file_that_lacks_something_is_refused_by_name(recorded, tmp_path, change, message):
    change(file := dict(np.load(recorded[0])))
    np.savez(tmp_path / "odd.npz", **file)
    with pytest.raises(UserError, match=rf"odd\.npz .*{message}"):
        read_recording(tmp_path / "odd.npz")


def test_a_damaged_file_and_too_few_are_refused(recorded, tmp_path):
    (tmp_path / "cut.npz").write_bytes(recorded[0].read_bytes()[:999])
    (tmp_path / "._cut.npz").touch()  # as macOS leaves beside a file
    with pytest.raises(UserError, match=r"cut\.npz is damaged"):
        read_recording(tmp_path / "cut.npz")
    with pytest.raises(UserError, match="holds 1 npz files"):
        recordings(tmp_path)
