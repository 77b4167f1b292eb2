"""The study's tables, on planted runs."""

import numpy as np
import pandas as pd
import pytest

from rlclaims.envs.grid import Grid
from rlclaims.studies.cer import analysis, measures
from tests.claims.test_replay_claims import study


def test_comparisons_pair_by_seed_and_find_a_planted_gain():
    luck = 10.0 * np.arange(40)  # shared by a seed's runs, so that only pairing reveals the gains
    gains = {"cer": 0, "dqn": -2, "per": 15}
    runs = pd.concat(
        pd.DataFrame({"seed": range(40), "final_return": luck + gain, "area": luck + gain / 2})
        .assign(reading="literal", experiment="exp1", algorithm=algorithm, optimal=False)
        .sample(frac=1, random_state=order)
        for order, (algorithm, gain) in enumerate(gains.items())
    )
    table = analysis.comparisons(runs, study(40)).set_index("baseline")
    assert table["seeds"].to_dict() == {"dqn": 40, "per": 40}
    for end in "", "_low", "_high":
        assert table[f"difference{end}"].to_dict() == {"dqn": 2, "per": -15}
        assert table[f"area{end}"].to_dict() == {"dqn": 1, "per": -7.5}
    # CER's seed i beats DQN's seeds up to i, and PER's up to i − 2.
    wins = {"dqn": sum(range(41)) / 40**2, "per": sum(range(39)) / 40**2}
    assert table["improvement"].to_dict() == pytest.approx(wins)


def test_first_separated_by_hand():
    gaps = np.array([[0, 2, 2, 0, 2, 2, 2], [2, 2, 2, 0, 0, 0, 0], [2, 2, 1, 2, 2, 0, 2]])
    assert measures.first_separated(gaps, lasting=3).tolist() == [4, 0, 7]


def test_only_a_visit_to_the_waypoint_finds_its_prize():
    """Here going straight to the goal returns more than the slowest way through W1 does."""
    endings = np.array([[0, 0, -1], [0, 1, -1], [-1, -1, -1]])
    found = measures.found_prize(endings, Grid(size=12, only_w1=3, timeout=240))
    assert found.tolist() == [False, True, False]
