"""The heatmaps and crops that Tables 1 to 4 and the code explorer show, picked by fixed rules."""

import numpy as np
import pandas as pd

from rlclaims.studies.codebooks.method.clusters import embedding_floor
from rlclaims.studies.codebooks.method.crops import BOX
from rlclaims.studies.codebooks.method.occurrences import Occurrences
from rlclaims.studies.codebooks.method.pairs import pair_crops
from rlclaims.studies.codebooks.thresholds import SHOWN_PAIRS, TOP

PER_ROW = 8
PER_CODE = 6
EXPLORER_FRAMES = 400
COLUMNS = ["table", "row", "label", "code", "frame", "position", *BOX]


def pick(
    crops: pd.DataFrame,
    codes: pd.DataFrame,
    pairs: pd.DataFrame,
    occurrences: Occurrences,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A row for each picture. Table 1 draws from all of a code's maps, so it has no boxes."""
    ranked = codes[codes["share"] > 0].sort_values("share", ascending=False, kind="stable")["code"]
    middle = (len(ranked) - 1) // 2
    rows: list[tuple[str, str, int, pd.DataFrame]] = []
    for table, shift in ("table1", 0), ("table2", 1):
        for rank in dict.fromkeys([shift, TOP - 1 + shift, middle + shift]):
            if 0 <= rank < len(ranked):
                code = ranked.iloc[rank]
                frame, position = (occurrences.nonzero & (occurrences.tokens == code)).nonzero()
                maps = pd.DataFrame({"frame": frame, "position": position})
                own = crops[crops["code"] == code] if shift else maps
                rows.append((table, f"frequency rank {rank + 1}", code, own))
    enough = codes[codes["crops"] >= embedding_floor(codes["crops"].sum())].dropna(subset="excess")
    enough = enough.sort_values("excess", ascending=False, kind="stable")
    for code, excess in pd.concat([enough[:3], enough[3:][-3:]])[["code", "excess"]].to_numpy():
        rows.append(("table3", f"excess {excess:+.3f}", int(code), crops[crops["code"] == code]))
    for pair in pairs[:SHOWN_PAIRS].itertuples():
        shared = pair_crops(crops, occurrences, np.array([pair.first, pair.second]))
        label = f"{pair.coverage:.2%} of frames, {pair.episodes} ep."
        rows += [
            ("table4", label, c, shared[shared["code"] == c]) for c in (pair.first, pair.second)
        ]
    shown = [
        own.sample(min(PER_ROW, len(own)), random_state=rng).assign(
            table=table, row=row, label=label, code=code
        )
        for row, (table, label, code, own) in enumerate(rows)
    ]
    shown.append(_explorer(crops, rng).assign(table="explorer", row=0, label=""))
    table = (
        pd.concat(shown, ignore_index=True).reindex(columns=COLUMNS).fillna(dict.fromkeys(BOX, 0))
    )
    return table.astype(dict.fromkeys(["row", "code", "frame", "position", *BOX], int))


def _explorer(crops: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A few crops of every code, from few frames. Rare codes choose first, and all share theirs."""
    crops = crops[crops["code"] >= 0].sample(frac=1, random_state=rng)
    crops = crops.drop_duplicates(["code", "frame"])
    frames: set[int] = set()
    by_code = sorted((own.to_numpy() for _, own in crops.groupby("code")["frame"]), key=len)
    for wanted in 1, PER_CODE:
        for own in by_code:
            held = np.isin(own, list(frames))
            lacking = max(0, min(wanted - held.sum(), EXPLORER_FRAMES - len(frames)))
            frames.update(own[~held][:lacking].tolist())
    return crops[crops["frame"].isin(frames)].groupby("code").head(PER_CODE)
