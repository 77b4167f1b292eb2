"""IRIS (Micheli, Alonso and Fleuret): a tokenizer, a world model and an actor-critic."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "agent": ["Agent"],
        "checkpoint": ["load_agent", "save_agent"],
        "published": ["published_tokenizer"],
    },
)
