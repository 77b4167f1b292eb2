import numpy as np
from numpy.typing import ArrayLike


def crafter_score(success_percentages: ArrayLike) -> float:
    """exp(mean(log(1 + s))) − 1 over the 22 achievements' success rates, in percent."""
    rates = np.asarray(success_percentages, np.float64)
    if rates.shape != (22,) or not ((rates >= 0) & (rates <= 100)).all():
        raise ValueError(f"expected 22 percentages from 0 to 100, not {rates.tolist()}")
    return float(np.expm1(np.log1p(rates).mean()))
