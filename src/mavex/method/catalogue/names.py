"""Finds items by their names, however a caller spells them."""

import difflib
import re
from collections.abc import Sequence

from mavex.api.errors import InvalidInputError
from mavex.data.documents.structure import tidy


class ItemNames:
    def __init__(self, names: Sequence[str]) -> None:
        self.names, self._spelt = names, {_fold(name): name for name in names}

    def look_up(self, given: str) -> str:
        if tidy(given) in self.names:
            return tidy(given)
        if name := self._spelt.get(_fold(given)):
            return name
        near = self._near(given, 3)
        raise InvalidInputError(
            f"the catalogue has no item {given!r}" + f"; the nearest: {', '.join(near)}" * bool(near)
        )

    def within(self, text: str) -> list[str]:
        """Those that the text says in full."""
        folded = _fold(text)
        return [name for spelt, name in self._spelt.items() if spelt in folded]

    def search(self, text: str, count: int) -> list[str]:
        """Those that hold each of its words, shortest first; or else those that are spelt most like it."""
        words = _fold(text).split()
        holding = [name for name in self.names if all(word in name.casefold() for word in words)]
        return sorted(holding, key=lambda name: (len(name) * bool(words), name))[:count] or self._near(text, count)

    def _near(self, text: str, count: int) -> list[str]:
        return [self._spelt[spelt] for spelt in difflib.get_close_matches(_fold(text), self._spelt, count)]


def _fold(text: str) -> str:
    """Its words in lower case, each between spaces."""
    return " ".join(["", *re.findall(r"[\w+#]+", tidy(text).casefold()), ""])
