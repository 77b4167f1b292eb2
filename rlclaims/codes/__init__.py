"""What a tokenizer's codes attend to and mean (Eaton, Balloch, Kim and Riedl, and our controls)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "auditing": ["audit"],
        "cam": ["gradcam"],
        "protocol": ["CodeTokenizer", "check_tokenizer"],
    },
)
