"""Uniform, prioritized and contrastive replay buffers, for any training loop."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "uniform": ["Batch", "UniformReplay"],
        "prioritized": ["PrioritizedReplay"],
        "contrastive": ["ContrastiveReplay"],
    },
)
