"""The paper's consistency score, and the null that it has to beat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse, special, stats

from rlclaims.stats import ratio
from rlclaims.studies.codebooks.thresholds import FALSE_DISCOVERY_RATE, MARGIN

BASELINE_TRIALS = 10  # the paper's
AT_ONCE = 8192  # embeddings in memory
EmbeddingsAt = Callable[[np.ndarray], np.ndarray]  # row numbers -> fp32 embeddings


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("nd,nd->n", vectors, vectors)).clip(1e-12)


def consistency(
    embeddings_at: EmbeddingsAt, rows: np.ndarray, group: np.ndarray, groups: int
) -> np.ndarray:
    """Each group's mean cosine between its embeddings and their mean; NaN for an empty one.

    The sum of the vectors and the sum of the unit vectors are enough, so embeddings stream by.
    """
    scores = np.full(groups, np.nan)
    if not len(rows):
        return scores
    present, group, counts = np.unique(group, return_inverse=True, return_counts=True)
    sums = np.zeros((2, len(present), embeddings_at(rows[:1]).shape[1]))
    for start in range(0, len(rows), AT_ONCE):
        vectors, members = (
            embeddings_at(rows[start : start + AT_ONCE]),
            group[start : start + AT_ONCE],
        )
        for total, scale in zip(sums, (np.ones(len(vectors)), 1 / lengths(vectors)), strict=True):
            entries = scale, (members, np.arange(len(members)))
            total += sparse.csr_array(entries, shape=(len(present), len(members))) @ vectors
    scores[present] = ratio(np.vecdot(*sums), counts * lengths(sums[0]))
    return scores


def random_baseline(
    embeddings_at: EmbeddingsAt, rows: np.ndarray, size: int, rng: np.random.Generator
) -> float:
    """The paper's red line: the score of `size` random crops, averaged over its trials."""
    size = min(size, len(rows))
    trials = [np.sort(rng.choice(rows, size, replace=False)) for _ in range(BASELINE_TRIALS)]
    trial = np.repeat(np.arange(BASELINE_TRIALS), size)
    return float(consistency(embeddings_at, np.concatenate(trials), trial, BASELINE_TRIALS).mean())


class Members(NamedTuple):
    rows: np.ndarray  # of the vectors
    group: np.ndarray
    episode: np.ndarray
    stratum: np.ndarray  # a random set matches a group in how many it takes from each

    def only(self, wanted: np.ndarray) -> "Members":
        return Members(*(column[wanted] for column in self))


class NullTest(NamedTuple):
    """Each array is (resamples, groups), and NaN where a group has no crop."""

    score: np.ndarray
    null: np.ndarray
    p: np.ndarray  # of beating the null by less than the margin

    @property
    def excess(self) -> np.ndarray:
        return self.score - self.null

    @property
    def q(self) -> np.ndarray:
        """Benjamini-Hochberg, over the groups that have crops."""
        adjusted = np.full_like(self.p, np.nan)
        for row, p in zip(adjusted, self.p, strict=True):
            if (tested := ~np.isnan(p)).any():
                row[tested] = stats.false_discovery_control(p[tested])
        return adjusted

    @property
    def consistent(self) -> np.ndarray:
        return self.q <= FALSE_DISCOVERY_RATE


def null_test(
    vectors: np.ndarray,
    members: Members,
    pool: Members,
    groups: int,
    weights: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> NullTest:
    """Score each group beside `draws` matched random sets from the pool, under each resample.

    The p-value takes the random sets' scores as normal, since correcting for hundreds of codes
    needs smaller values than counting the draws could give.
    """
    sets = np.stack([members.rows, *(_matched(members, pool, rng) for _ in range(draws))])
    inverse_lengths = 1 / lengths(vectors)
    score, null, p = np.full((3, len(weights), groups), np.nan)
    order = np.lexsort((members.episode, members.group))
    for inside in np.split(order, np.flatnonzero(np.diff(members.group[order])) + 1):
        if len(inside):
            group, episode = members.group[inside[0]], members.episode[inside]
            batches = np.array_split(sets[:, inside], 1 + min(len(inside) // 100, draws))
            scores = np.concatenate(
                [_scores(vectors, inverse_lengths, batch, episode, weights) for batch in batches]
            )
            score[:, group], null[:, group] = scores[0], scores[1:].mean(axis=0)
            spread = scores[1:].std(axis=0, ddof=1).clip(1e-9) * np.sqrt(1 + 1 / draws)
            t = (score[:, group] - null[:, group] - MARGIN) / spread
            p[:, group] = special.stdtr(draws - 1, -t)
    return NullTest(score, null, p)


def _matched(members: Members, pool: Members, rng: np.random.Generator) -> np.ndarray:
    """A pool row for each member, from its stratum, without replacement while the stratum lasts."""
    shuffled = np.lexsort((rng.random(len(pool.rows)), pool.stratum))
    strata = pool.stratum[shuffled]
    first, last = (np.searchsorted(strata, members.stratum, side) for side in ("left", "right"))
    order = np.argsort(members.stratum, kind="stable")
    ranked, rank = members.stratum[order], np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(ranked, ranked)
    picks = first + rank % np.maximum(last - first, 1)
    # A stratum that the pool lacks has nothing to compare with, so the member stands for itself.
    return np.where(
        last > first, pool.rows[shuffled[picks.clip(max=len(strata) - 1)]], members.rows
    )


def _scores(
    vectors: np.ndarray,
    inverse_lengths: np.ndarray,
    sets: np.ndarray,
    episode: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """(sets, resamples). Products of the episodes' sums make a resample cost almost nothing.

    There are episodes² of those, so with more episodes than resamples each is summed directly.
    """
    episodes, starts, counts = np.unique(episode, return_index=True, return_counts=True)
    bounds = np.append(np.add.outer(np.arange(len(sets)) * sets.shape[1], starts), sets.size)
    rows, shape = sets.ravel(), (len(bounds) - 1, len(vectors))
    raw, unit = (
        (sparse.csr_array((scale, rows, bounds), shape) @ vectors).reshape(
            len(sets), len(counts), -1
        )
        for scale in (np.ones(len(rows), np.float32), inverse_lengths[rows])
    )
    w = weights[:, episodes].astype(np.float32)
    if len(episodes) < len(w):
        agreement, square = (((w @ (sums @ raw.mT)) * w).sum(axis=-1) for sums in (unit, raw))
    else:
        total = w @ raw
        agreement, square = (np.vecdot(each, total) for each in (w @ unit, total))
    return ratio(agreement, (w @ counts) * np.sqrt(square))
