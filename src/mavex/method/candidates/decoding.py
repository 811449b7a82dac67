"""Generators that write their answers token by token, and so propose and score in one tree of tokens."""

from collections import defaultdict
from collections.abc import Sequence

from mavex.core.photos import Photo
from mavex.method.candidates.generator import Scorer, Suggestion
from mavex.method.candidates.tree import AnswerTree, Tokens


class DecodingGenerator(Scorer):
    def read(self, photo: Photo, question: str) -> AnswerTree:
        raise NotImplementedError

    def spell(self, answer: str) -> Tokens:
        """The tokens in which this generator would write the answer."""
        raise NotImplementedError

    def text(self, tokens: Tokens) -> str:
        """The answer that the tokens say, in lower case and with no full stop."""
        raise NotImplementedError

    def propose(self, photo: Photo, question: str, known: Sequence[str]) -> Sequence[Suggestion]:
        settings, self._tree = self.toolkit.settings, self.read(photo, question)
        self._written: dict[str, list[Tokens]] = defaultdict(list)
        for tokens in self._tree.search(settings.beams, settings.max_tokens, list(map(self.spell, known))):
            self._written[self.text(tokens)].append(tokens)
        return [Suggestion(text) for text in self._written if text]

    def score(self, photo: Photo, question: str, answers: Sequence[Sequence[str]]) -> Sequence[float]:
        return self._tree.score(answers, self.spell, self._written)
