"""A member of the ensembles. It turns tensors into inquiries, runs its own stages on them, and turns them back."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import triton_python_backend_utils as backend

from mavex.api.answers import Answer
from mavex.api.errors import InvalidInputError, TimedOutError, UnavailableError
from mavex.api.limits import parse_candidates, parse_item, parse_question
from mavex.core.codec import pack, unpack
from mavex.core.heap import trim_now_and_then
from mavex.evaluation.observations import observe
from mavex.method.inquiry import Inquiry
from mavex.method.stages import STAGES, Resources, run_stages
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.channel import RELEASE, TRIAL, seconds_waited, send_observation

# An exception would fail every request of the batch, as INTERNAL.
CODES = {InvalidInputError: "INVALID_ARG", TimedOutError: "UNAVAILABLE", UnavailableError: "CANCELLED"}
OUTPUTS: dict[str, Callable[[Any], bytes | float]] = {
    "NEXT": lambda inquiry: pack(msgspec.structs.replace(inquiry, photo=b"")),
    "CANDIDATES": lambda inquiry: msgspec.json.encode(inquiry.candidates),
    "ANSWER": lambda inquiry: inquiry.answer.answer.encode(),
    "CONFIDENCE": lambda inquiry: inquiry.answer.confidence,
    "DETAILS": lambda inquiry: msgspec.json.encode(inquiry.answer),
}


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        parameters = json.loads(arguments["model_config"])["parameters"]
        member, self._version = (parameters[name]["string_value"] for name in ("member", "release"))
        self._folder = Path(arguments["model_repository"], "1", RELEASE)
        self._home, self._recipe = Home.from_environment(), read_release(self._folder).recipe
        resources = Resources(self._home, self._recipe, self._open_hits, self._open_answerer)
        self._runs = {
            stage: stage.load(resources) for stage in STAGES if stage.member == member and stage.is_in(self._recipe)
        }

    def execute(self, requests: list[Any]) -> list[Any]:
        try:
            batch = run_stages(self._recipe, list(map(_read, requests)), self._runs.__getitem__, list(self._runs))
        except tuple(CODES) as error:
            if len(requests) > 1:
                return [self.execute([request])[0] for request in requests]
            failure = backend.TritonError(str(error), getattr(backend.TritonError, CODES[type(error)]))
            return [backend.InferenceResponse(error=failure)]
        return list(map(self._respond, requests, batch))

    def _respond(self, request: Any, inquiry: Inquiry) -> Any:
        if inquiry.answer and request.request_id() != TRIAL:
            send_observation(observe(inquiry.question, inquiry.answer, self._recipe.sources), inquiry.answer.doubt)
        tensors = []
        for name in request.requested_output_names():
            value = self._version.encode() if name == "RELEASE" else OUTPUTS[name](inquiry)
            tensors.append(
                backend.Tensor(name, np.array([[value]], object if isinstance(value, bytes) else np.float32))
            )
        return backend.InferenceResponse(tensors)

    def _open_hits(self) -> Any:
        from mavex.feature_repo.online import OnlineHits

        return OnlineHits(self._home, self._recipe, materialise=False)

    def _open_answerer(self) -> Callable[[Sequence[Inquiry]], list[Answer]]:
        from mavex.release.answerer import Answerer

        if self._recipe.parts.validator:
            import torch

            torch.set_num_threads(1)  # the validator is tiny, and idle threads would spin on the other members' cores
        return Answerer(self._folder, self._version).answer


def _read(request: Any) -> Inquiry:
    trim_now_and_then()
    if (waited := seconds_waited(json.loads(request.parameters()))) is None:
        raise UnavailableError("the caller has gone")
    tensors = {tensor.name(): bytes(tensor.as_numpy().item()) for tensor in request.inputs()}
    handed = unpack(tensors["INQUIRY"], Inquiry) if "INQUIRY" in tensors else None
    # One that has been worked on is finished. Until then it may wait in the queue of more than one member.
    if not (handed and (handed.is_read or handed.proposal)) and 0 < request.timeout() / 1e6 < waited:
        raise TimedOutError("Request timeout expired")  # as Triton's own queues say it
    if handed:
        return msgspec.structs.replace(handed, photo=tensors.get("IMAGE", b""))
    given, item = parse_candidates(tensors["GIVEN"]) if "GIVEN" in tensors else [], parse_item(tensors.get("ITEM", b""))
    return Inquiry(parse_question(tensors["QUESTION"]), tensors["IMAGE"], tuple(given), item)
