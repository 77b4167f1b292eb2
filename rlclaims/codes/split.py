import numpy as np


def held_out(episode: np.ndarray) -> np.ndarray:
    """Whatever is fitted or picked uses the even episodes, and is scored on the odd ones."""
    return episode % 2 == 1
