"""The rest of the paper's analysis (Figures 2 to 4), with the measures behind K5 to K7."""

import numpy as np
import pandas as pd

from rlclaims.envs.screen import FRAME
from rlclaims.stats import Estimate, estimate, held_out, ratio
from rlclaims.studies.codebooks.method import clusters
from rlclaims.studies.codebooks.method.consistency import Members, Take, null_test, random_baseline
from rlclaims.studies.codebooks.method.cooccurrence import Sightings, resampled_rates, top_pairs
from rlclaims.studies.codebooks.method.crops import subsample
from rlclaims.studies.codebooks.method.measures import Measures, members
from rlclaims.studies.codebooks.params import Analyze

CANDIDATES = 200  # pairs among which a resample's top rate is sought


def frequency(seen: Sightings, weights: np.ndarray) -> dict[str, Estimate]:
    """K5. The median is over the codes that occur at all."""
    counts = weights @ seen.counts(seen.mask)
    used = counts[:, counts[0] > 0] if counts[0].any() else counts
    shares = np.sort(ratio(used, used.sum(axis=1, keepdims=True)), axis=1)
    return {
        "top_share": estimate(shares[:, -1]),
        "top_ten_over_median": estimate(ratio(shares[:, -10:].mean(1), np.median(shares, axis=1))),
    }


def box_null(found: Measures, params: Analyze) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """A second null, which also matches a box's size (by thirds) and its place (on a 3×3 grid)."""
    pool = found.pool
    area = (pool["height"] * pool["width"]).rank(pct=True).to_numpy()
    thirds = [
        area,
        *((pool[a] + pool[b] / 2) / FRAME for a, b in (("top", "height"), ("left", "width"))),
    ]
    stratum = pool["episode"].to_numpy(np.int64)
    for share in thirds:
        stratum = 3 * stratum + np.minimum(3 * np.asarray(share), 2).astype(int)
    matched, rng = members(pool, stratum), np.random.default_rng([params.seed, 1])
    test = null_test(
        found.vectors, matched, matched, len(found.codes), found.weights, params.null_draws, rng
    )
    consistent = test.consistent
    columns = pd.DataFrame({"box_excess": test.excess[0], "box_consistent": consistent[0]})
    return columns, {
        "median_box_excess": estimate(pd.DataFrame(test.excess).median(axis=1)),
        "box_consistent_codes": estimate(consistent.sum(axis=1)),
    }


def tsne_table(found: Measures, seed: int) -> pd.DataFrame:
    top = found.codes.dropna(subset="silhouette")["code"]
    shown = np.flatnonzero(found.pool["code"].isin(top))
    shown = shown[subsample(len(shown), 3000, np.random.default_rng(seed))]
    points = clusters.tsne(found.vectors[shown], seed) if len(shown) > 4 else np.zeros((0, 2))
    code = found.pool["code"].to_numpy()[shown][: len(points)]
    return pd.DataFrame({"code": code, "x": points[:, 0], "y": points[:, 1]})


def pair_crops(crops: pd.DataFrame, seen: Sightings, pair: np.ndarray) -> pd.DataFrame:
    """The two codes' crops, from the frames where both occur."""
    return crops[crops["code"].isin(pair) & seen.together(*pair)[crops["frame"]]]


def pairs(
    seen: Sightings, crops: pd.DataFrame, take: Take, found: Measures, params: Analyze
) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """Figure 4's ten pairs, and K6. A pair's excess is the mean of its codes', in its frames."""
    weights, rng = found.weights, np.random.default_rng([params.seed, 2])
    candidates = top_pairs(seen.presence, CANDIDATES)
    rates = pd.DataFrame(resampled_rates(seen, candidates, weights))
    estimates = {"top_rate": estimate(rates.max(axis=1))}
    table = candidates[:10].assign(coverage=np.nan, episodes=0, excess=np.nan)
    for rank, pair in enumerate(table[["first", "second"]].to_numpy()):
        frames = seen.by_episode(seen.together(*pair))
        coverage = estimate(ratio(weights @ frames, weights @ seen.by_episode()))
        table.loc[rank, ["coverage", "episodes"]] = coverage.value, np.count_nonzero(frames)
        if rank < 2:
            own = pair_crops(crops[crops["embedding"] >= 0], seen, pair)
            own = own.iloc[subsample(len(own), 2000, rng)]
            near = found.pool["episode"].isin(own["episode"]).to_numpy()
            excess = np.full(len(weights), np.nan)
            if near.any():
                vectors = np.concatenate([found.vectors[near], take(own["embedding"].to_numpy())])
                episode, side = own["episode"].to_numpy(), (own["code"] == pair[1]).to_numpy(int)
                group = Members(near.sum() + np.arange(len(own)), side, episode, episode)
                pool = members(found.pool[near])
                test = null_test(vectors, group, pool, 2, weights, params.null_draws, rng)
                excess = test.excess.mean(axis=1)
            table.loc[rank, "excess"] = excess[0]
            estimates[f"pair{rank + 1}_excess"] = estimate(excess)
            estimates[f"pair{rank + 1}_coverage"] = coverage
    return table, estimates


def coverage(seen: Sightings, found: Measures, params: Analyze) -> dict[str, Estimate]:
    """K7: the held-out frames that hold a consistent code or top-ten pair of the other half."""
    held, rng = held_out(np.arange(seen.episodes)), np.random.default_rng([params.seed, 3])
    pool = members(found.pool)
    test = null_test(
        found.vectors, pool, pool, seen.codes, 1.0 * ~held[None], params.null_draws, rng
    )
    covered = seen.presence @ test.consistent[0].astype(int) > 0
    picked = top_pairs(seen.presence[~held[seen.episode]], 10)
    for pair in picked[["first", "second"]].to_numpy():
        covered |= seen.together(*pair)
    weights = found.weights * held
    shares = ratio(weights @ seen.by_episode(covered), weights @ seen.by_episode())
    return {"coverage": estimate(shares if seen.mask.any() else np.nan * shares)}


def partners(seen: Sightings) -> pd.DataFrame:
    """Each code's three highest rates."""
    found = top_pairs(seen.presence, None)
    sides = [
        found.rename(columns={a: "code", b: "partner"})
        for a, b in (("first", "second"), ("second", "first"))
    ]
    both = pd.concat(sides).sort_values(["code", "rate", "partner"], ascending=[True, False, True])
    return both.groupby("code").head(3)[["code", "partner", "rate", "frames"]]


def rate_matrix(seen: Sightings, pairs: pd.DataFrame) -> pd.DataFrame:
    """Figure 4: the rates among all the codes of the top pairs."""
    codes = np.unique(pairs[["first", "second"]]).astype(int)
    rates = top_pairs(seen.presence[:, codes], None)
    return rates.assign(first=codes[rates["first"]], second=codes[rates["second"]])


def places(seen: Sightings) -> np.ndarray:
    """(codes, positions): how often each code is selected where."""
    return np.stack([np.bincount(column, minlength=seen.codes) for column in seen.tokens.T], 1)


def sizes(seen: Sightings, crops: pd.DataFrame, take: Take, params: Analyze) -> dict[str, object]:
    """How much data there is, and Figure 2a's baselines for sets as large as a mean code's."""
    sample, rng = crops[crops["sampled"]], np.random.default_rng([params.seed, 4])
    size = max(len(sample) // max(sample["code"].nunique(), 1), 2)
    sources = {"crops": sample, "boxes": crops[crops["code"] < 0]}
    baselines = {
        name: random_baseline(take, rows["embedding"].to_numpy(), size, rng) if len(rows) else None
        for name, rows in sources.items()
    }
    return {
        "episodes": seen.episodes,
        "frames": len(seen.tokens),
        "codes": seen.codes,
        "heatmaps": seen.nonzero.size,
        "zero_heatmaps": (~seen.nonzero).sum(),
        "crops": (crops["code"] >= 0).sum(),
        "sampled_crops": len(sample),
        "embedding_floor": clusters.embedding_floor(len(sample)),
        "baseline": params.baseline,
        "baselines": baselines,
    }
