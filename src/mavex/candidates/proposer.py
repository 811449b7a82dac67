"""Each generator proposes, each scores the union by log-likelihood, and spelling variants merge."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from mavex.candidates.blip import Blip
from mavex.candidates.generator import Generator
from mavex.candidates.settings import CandidateSettings
from mavex.candidates.smolvlm import SmolVlm
from mavex.candidates.tree import AnswerTree, Tokens
from mavex.candidates.tuned import TUNED, TunedBlip
from mavex.errors import InvalidInputError
from mavex.inference.engine import Engine
from mavex.inference.pretrained import Models
from mavex.photos import Photo
from mavex.records import BACKBONE, Candidate, Proposal
from mavex.sameness import answer_key

FORMAT = 2
GENERATORS: dict[str, type[Generator]] = {BACKBONE: Blip, "smolvlm": SmolVlm, TUNED: TunedBlip}


def generator_names(settings: CandidateSettings, origin: str | None = None) -> list[str]:
    """The generators that take part in a question from the published split `origin`."""
    names = dict.fromkeys((BACKBONE, *settings.extra_generators))
    return [name for name in names if origin not in GENERATORS[name].memorised]


class Proposer:
    def __init__(self, engine: Engine, models: Models, settings: CandidateSettings) -> None:
        self._settings = settings
        self._blip = Blip(engine, models)
        self._generators: dict[str, Generator] = {BACKBONE: self._blip} | {
            name: TunedBlip(engine, models, self._blip) if name == TUNED else GENERATORS[name](engine, models)
            for name in settings.extra_generators
        }

    def propose(self, photo: Photo, question: str, given: Sequence[str] = (), origin: str | None = None) -> Proposal:
        """The best candidates; or, with `given`, those answers, scored as if a generator had proposed them."""
        trees = {name: self._generators[name].read(photo, question) for name in generator_names(self._settings, origin)}
        scores = self._score(trees, self._search(trees, given))
        variants: dict[str, list[str]] = defaultdict(list)
        for text in sorted(scores, key=lambda text: -_merge(text, [scores[text]]).generator_score):
            variants[answer_key(text)].append(text)
        names = {answer_key(answer): answer for answer in reversed(given)} or {
            key: texts[0] for key, texts in variants.items()
        }
        merged = [_merge(name, [scores[text] for text in variants[key]]) for key, name in names.items()]
        if not merged:
            raise InvalidInputError("no generator could answer the question in a few words; rephrase it")
        merged.sort(key=lambda candidate: -candidate.generator_score)
        kept = merged if given else merged[: self._settings.count]
        return Proposal(question, tuple(kept), self._blip.backbone(photo, question))

    def _search(self, trees: Mapping[str, AnswerTree], given: Sequence[str]) -> dict[str, dict[str, list[Tokens]]]:
        """For each given or proposed text, the token sequences in which each generator proposed it."""
        spellings: dict[str, dict[str, list[Tokens]]] = {answer: {} for answer in given}
        for name, tree in trees.items():
            expected = [self._generators[name].spell(text) for text in spellings]
            for tokens in tree.search(self._settings.beams, self._settings.max_tokens, expected):
                if text := self._generators[name].text(tokens):
                    spellings.setdefault(text, {}).setdefault(name, []).append(tokens)
        return spellings

    def _score(
        self, trees: Mapping[str, AnswerTree], spellings: Mapping[str, Mapping[str, list[Tokens]]]
    ) -> dict[str, dict[str, dict[Tokens, float]]]:
        """For each text and generator, the log-likelihood of each way to write it."""
        scores: dict[str, dict[str, dict[Tokens, float]]] = {text: {} for text in spellings}
        for name, tree in trees.items():
            ways = {text: [self._generators[name].spell(text), *own.get(name, ())] for text, own in spellings.items()}
            answers = [tokens for written in ways.values() for tokens in written]
            likelihoods = dict(zip(answers, tree.log_likelihoods(answers), strict=True))
            for text, written in ways.items():
                scores[text][name] = {tokens: likelihoods[tokens] for tokens in written}
        return scores


def _merge(text: str, variants: Sequence[Mapping[str, Mapping[Tokens, float]]]) -> Candidate:
    """A generator's likelihood of an answer is the sum over the distinct token sequences that say it."""
    totals = {}
    for name in variants[0]:
        distinct = {tokens: score for variant in variants for tokens, score in variant[name].items()}
        totals[name] = float(np.logaddexp.reduce(list(distinct.values())))
    return Candidate(text, totals)
