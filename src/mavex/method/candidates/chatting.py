"""Generators that are asked in a chat: any image-text model of transformers, and an endpoint."""

from collections.abc import Sequence

from mavex.api.limits import MAX_CANDIDATE_CHARACTERS
from mavex.core.photos import Photo
from mavex.method.candidates.generator import Scorer, Suggestion, Toolkit
from mavex.models.chat.conversation import Chat

INSTRUCTION = "\nAnswer with a single word or a short phrase."


class ChatGenerator(Scorer):
    chat: Chat

    def propose(self, photo: Photo, question: str, known: Sequence[str]) -> Sequence[Suggestion]:
        self._reply = self.chat.ask(question + INSTRUCTION, photo.image, self.toolkit.settings.max_tokens)
        return [Suggestion(text.lower()) for text in [self._reply.text] if 0 < len(text) <= MAX_CANDIDATE_CHARACTERS]

    def score(self, photo: Photo, question: str, answers: Sequence[Sequence[str]]) -> Sequence[float]:
        return self._reply.score(answers)


class Vlm(ChatGenerator):
    def __init__(self, toolkit: Toolkit) -> None:
        from mavex.models.chat.local import open_local

        super().__init__(toolkit)
        self.chat = open_local(toolkit.models.folder("vlm"), toolkit.engine.device, toolkit.engine.precision, sees=True)


class EndpointVlm(ChatGenerator):
    def __init__(self, toolkit: Toolkit) -> None:
        from mavex.models.chat.endpoint import EndpointChat

        super().__init__(toolkit)
        assert toolkit.endpoints.generator
        self.chat = EndpointChat("generator", toolkit.endpoints.generator)
