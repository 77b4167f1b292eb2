"""Explaining each of a study's terms where the reader first meets it."""

import re
from collections.abc import Mapping


class Terms:
    """`glossary` has the explanations, by the pattern that finds each term."""

    def __init__(self, glossary: Mapping[str, str]) -> None:
        self._left = dict(glossary)

    def unexplained(self, *texts: str) -> list[str]:
        """For text that is folded away, which the reader may never see."""
        text = " ".join(texts)
        return [words for pattern, words in self._left.items() if re.search(pattern, text, re.I)]

    def new(self, *texts: str) -> list[str]:
        found = self.unexplained(*texts)
        self._left = {pattern: w for pattern, w in self._left.items() if w not in found}
        return found
