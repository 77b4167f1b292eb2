import pytest
import torch

from rlclaims.iris import load_agent
from tests.fixtures.make_checkpoint import make_state_dict

pytest_plugins = ["tests.workspaces"]


@pytest.fixture(scope="session")
def authors_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("authors") / "last.pt"
    extras = {
        "world_model.head_ends.indices": torch.zeros(3),
        "tokenizer.lpips.lin0": torch.zeros(1),
    }
    torch.save(make_state_dict() | extras, path)
    return path


@pytest.fixture(scope="session")
def full_agent(authors_file):
    return load_agent(authors_file, heads=4)


def pytest_collection_modifyitems(items):
    """One process makes the shared smoke run first, while the other takes the tests without it."""
    shared = [item for item in items if "smoke" in item.fixturenames]
    items[:] = shared[:1] + [item for item in items if item not in shared] + shared[1:]
