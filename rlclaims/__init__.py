"""Re-runs two reinforcement-learning papers and says, claim by claim, what held."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submodules=["codes", "envs", "iris", "replay", "stats"]
)
