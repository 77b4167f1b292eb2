import numpy as np

from tests.docs import blocks


def test_the_docs_example_learns_cartpole():
    exec(blocks("docs/replay-buffer.md", "python")[0], names := {})
    assert np.mean(names["lengths"][-100:]) > 3 * np.mean(names["lengths"][:30])
    assert len(names["buffer"].contrastive_samples().actions) > 100
