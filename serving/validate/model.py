"""Stage 3 in Triton. Waiting requests go through the validator as one batch."""

from typing import Any

import msgspec
import torch

from mavex.codec import unpack
from mavex.observations import observe
from mavex.records import Case
from mavex.server.channel import TRIAL, send_observation
from mavex.serving.member import find_release, read, response
from mavex.validator.answerer import Answerer


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        torch.set_num_threads(1)  # the validator is tiny, and idle threads would spin on the other members' cores
        self._answerer = Answerer(*find_release(arguments))

    def execute(self, requests: list[Any]) -> list[Any]:
        cases = [unpack(read(request, "CASE"), Case) for request in requests]
        answers, sources = self._answerer.answer(cases), self._answerer.release.recipe.snapshot
        for request, case, answer in zip(requests, cases, answers, strict=True):
            if request.request_id() != TRIAL:
                send_observation(observe(case.proposal.question, answer, sources))
        return [
            response(ANSWER=answer.answer.encode(), CONFIDENCE=answer.confidence, DETAILS=msgspec.json.encode(answer))
            for answer in answers
        ]
