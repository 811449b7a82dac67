"""Each generator proposes, each that can scores the union, and spellings of one answer merge."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from mavex.api.errors import InvalidInputError, MavexError
from mavex.core.photos import Photo
from mavex.core.plugins import load_plugin
from mavex.core.records import DOCUMENTS, Candidate, Proposal
from mavex.core.sameness import answer_key
from mavex.method.candidates.blip import BLIP, Blip
from mavex.method.candidates.chatting import EndpointVlm, Vlm
from mavex.method.candidates.generator import BackboneScorer, Generator, Scorer, Suggestion, Toolkit
from mavex.method.candidates.settings import CandidateSettings
from mavex.method.candidates.smolvlm import SmolVlm
from mavex.method.candidates.tuned import TUNED, TunedBlip
from mavex.models.chat.settings import Endpoints
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

GENERATORS: dict[str, type[Generator]] = {
    BLIP: Blip,
    "smolvlm": SmolVlm,
    TUNED: TunedBlip,
    "vlm": Vlm,
    "endpoint": EndpointVlm,
}


def generator_classes(settings: CandidateSettings, dataset: str = "") -> dict[str, type[Generator]]:
    """The generators that take part in a question from the published split `dataset`, by name."""
    names = (settings.backbone, *settings.extra_generators)
    classes = {name: GENERATORS.get(name) or load_plugin(name, Generator) for name in names}
    return {name: kind for name, kind in classes.items() if dataset not in kind.memorised}


class Proposer:
    def __init__(
        self, engine: Engine, models: Models, settings: CandidateSettings, endpoints: Endpoints | None = None
    ) -> None:
        self._settings, self._generators = settings, dict[str, Generator]()
        for name, kind in generator_classes(settings).items():
            self._generators[name] = kind(Toolkit(engine, models, settings, self._generators, endpoints or Endpoints()))
        if not isinstance(backbone := self._generators[settings.backbone], BackboneScorer):
            raise MavexError(f"{settings.backbone} cannot be candidates.backbone: it is not a BackboneScorer")
        self._backbone = backbone

    def propose(self, photo: Photo, question: str, given: Sequence[str] = (), dataset: str = "") -> Proposal:
        """The best candidates; or, with `given`, those answers, scored as if a generator had proposed them."""
        generators = {name: self._generators[name] for name in generator_classes(self._settings, dataset)}
        suggested = {text: Suggestion(text) for text in given}
        for generator in generators.values():
            for suggestion in generator.propose(photo, question, list(suggested)):
                if suggestion.text not in suggested or suggestion.passage:
                    suggested[suggestion.text] = suggestion
        if not suggested:
            raise InvalidInputError("no generator could answer the question in a few words; rephrase it")

        spellings: dict[str, list[str]] = defaultdict(list)  # of each answer, the likeliest first
        for alone in _score(generators, photo, question, {text: [suggested[text]] for text in suggested}):
            spellings[answer_key(alone.text)].append(alone.text)
        shown = {answer_key(text): text for text in reversed(given)} or {key: spellings[key][0] for key in spellings}
        answers = {text: [suggested[spelling] for spelling in spellings[key]] for key, text in shown.items()}
        ranked = _score(generators, photo, question, answers, "caller" if given else "")
        kept = ranked if given else ranked[: self._settings.count]
        return Proposal(question, tuple(kept), self._backbone.backbone(photo, question), self._settings.backbone)


def _score(
    generators: Mapping[str, Generator],
    photo: Photo,
    question: str,
    answers: Mapping[str, Sequence[Suggestion]],
    origin: str = "",
) -> list[Candidate]:
    """`answers` has each answer's spellings. The best candidate comes first."""
    spellings = [[suggestion.text for suggestion in same] for same in answers.values()]
    scorers = {name: generator for name, generator in generators.items() if isinstance(generator, Scorer)}
    scores = {name: scorer.score(photo, question, spellings) for name, scorer in scorers.items()}
    candidates = []
    for place, (text, same) in enumerate(answers.items()):
        passage = next((suggestion.passage for suggestion in same if suggestion.passage), None)
        likelihoods = {name: float(scores[name][place]) for name in scores}
        candidates.append(Candidate(text, likelihoods, origin or (DOCUMENTS if passage else "photo"), passage))
    return sorted(candidates, key=lambda candidate: -candidate.generator_score)
