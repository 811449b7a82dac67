"""A member of the ensembles. It turns requests into inquiries, runs its own stages on them, and replies.

`bridge.py` starts it, and stands between it and Triton.
"""

import multiprocessing
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import msgspec

from mavex.api.answers import Answer
from mavex.api.errors import FAULT, EndpointError, InvalidInputError, TimedOutError, UnavailableError
from mavex.api.limits import parse_candidates, parse_item, parse_question
from mavex.core.codec import pack, unpack
from mavex.core.heap import trim_now_and_then
from mavex.core.records import CATALOGUE, GALLERY
from mavex.core.workers import map_on
from mavex.evaluation.observations import observe
from mavex.method.catalogue.pictures import Pictures
from mavex.method.inquiry import Inquiry
from mavex.method.stages import STAGES, Resources, Run, Stage, run_stages
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.channel import PRESENT, RELEASE, TRIAL, seconds_waited, send_observation

# An exception would fail every request of the batch, as INTERNAL, with its traceback.
CODES: dict[type, str] = {
    InvalidInputError: "INVALID_ARG",
    TimedOutError: "UNAVAILABLE",
    EndpointError: "UNAVAILABLE",
    UnavailableError: "CANCELLED",
}


class Request(msgspec.Struct):
    id: str
    parameters: dict[str, Any]
    timeout: float  # in seconds, or 0
    inputs: dict[str, bytes]
    outputs: list[str]


class Reply(msgspec.Struct):
    outputs: dict[str, bytes | float]
    code: str = ""
    message: str = ""


class Member:
    def __init__(self, folder: Path, member: str, version: str, workers: int) -> None:
        self._folder, self._version = folder, version
        self._home, self._recipe = Home.from_environment(), read_release(self._folder).recipe
        resources = Resources(self._home, self._recipe, self._open_hits, self._open_answerer)
        stages = [stage for stage in STAGES if stage.member == member and stage.is_in(self._recipe)]
        self._workers = [{stage: stage.load(resources) for stage in stages} for _ in range(workers)]
        if member == PRESENT:
            folders, show_pages = map(resources.folder, (CATALOGUE, GALLERY)), self._recipe.config.release.show_pages
            self._pictures = Pictures(*folders, show_pages=show_pages)
        self._counts = any(stage.result == "answer" for stage in stages)

    def execute(self, requests: list[Request]) -> list[Reply]:
        read = [_attempt(_read, request) for request in requests]
        good = [one for one in read if isinstance(one, Inquiry)]
        if len(good) > 1 and len(self._workers) > 1:
            done = iter([one for (one,) in map_on(self._workers, self._run, ([one] for one in good))])
        else:
            done = iter(self._run(self._workers[0], good))
        results = [next(done) if isinstance(one, Inquiry) else one for one in read]
        responses = [
            result if isinstance(result, Exception) else _attempt(self._respond, request, result)
            for request, result in zip(requests, results, strict=True)
        ]
        return [_refusal(one) if isinstance(one, Exception) else one for one in responses]

    def _run(self, runs: Mapping[Stage, Run], batch: list[Inquiry]) -> Sequence[Inquiry | Exception]:
        """A request that fails does so alone."""
        if not isinstance(done := _attempt(run_stages, self._recipe, batch, runs.__getitem__, list(runs)), Exception):
            return done
        return [done] if len(batch) == 1 else [result for one in batch for result in self._run(runs, [one])]

    def _respond(self, request: Request, inquiry: Inquiry) -> Reply:
        if self._counts and inquiry.answer and request.id != TRIAL:
            send_observation(observe(inquiry.question, inquiry.answer, self._recipe.sources))
        return Reply({name: self._output(name, inquiry) for name in request.outputs})

    def _output(self, name: str, inquiry: Any) -> bytes | float:
        outputs: dict[str, Callable[[], bytes | float]] = {
            "NEXT": lambda: pack(msgspec.structs.replace(inquiry, photo=b"")),
            "CANDIDATES": lambda: msgspec.json.encode(inquiry.candidates),
            "RELEASE": self._version.encode,
            "ANSWER": lambda: inquiry.answer.answer.encode(),
            "CONFIDENCE": lambda: float(inquiry.answer.confidence),
            "DETAILS": lambda: msgspec.json.encode(inquiry.answer),
            "ILLUSTRATED": lambda: msgspec.json.encode(self._pictures.illustrate(inquiry.answer)),
            "ITEMS": lambda: msgspec.json.encode(self._pictures.find(inquiry.question)),
        }
        return outputs[name]()

    def _open_hits(self) -> Any:
        from mavex.feature_repo.online import OnlineHits

        return OnlineHits(self._home, self._recipe, materialise=False)

    def _open_answerer(self) -> Callable[[Sequence[Inquiry]], list[Answer]]:
        from mavex.release.answerer import Answerer

        if self._recipe.parts.validator:
            import torch

            torch.set_num_threads(1)  # the validator is tiny, and idle threads would spin on the other members' cores
        return Answerer(self._folder, self._version).answer


def _attempt[T](work: Callable[..., T], *arguments: object) -> T | Exception:
    try:
        return work(*arguments)
    except Exception as error:
        return error.with_traceback(None) if type(error) in CODES else error  # a traceback would keep the photo


def _refusal(error: Exception) -> Reply:
    """A caller learns nothing of a fault in the server. Triton's log gets its traceback."""
    if not (code := CODES.get(type(error))):
        traceback.print_exception(error)
    message = str(error) if code else FAULT
    return Reply({}, code or "INTERNAL", message)


def _read(request: Request) -> Inquiry:
    trim_now_and_then()
    if (waited := seconds_waited(request.parameters)) is None:
        raise UnavailableError("the caller has gone")
    tensors = request.inputs
    handed = unpack(tensors["INQUIRY"], Inquiry) if "INQUIRY" in tensors else None
    # One that has been worked on is finished. Until then it may wait in the queue of more than one member.
    if not (handed and (handed.is_read or handed.proposal)) and 0 < request.timeout < waited:
        raise TimedOutError("Request timeout expired")  # as Triton's own queues say it
    if handed:
        return msgspec.structs.replace(handed, photo=tensors.get("IMAGE", b""))
    given, item = parse_candidates(tensors["GIVEN"]) if "GIVEN" in tensors else [], parse_item(tensors.get("ITEM", b""))
    if "QUESTION" not in tensors:  # a search of the items
        return Inquiry(item)
    return Inquiry(parse_question(tensors["QUESTION"]), tensors["IMAGE"], tuple(given), item)


def serve(folder: str, name: str, version: str, workers: str, socket: str) -> None:
    """The first message is why it could not start, or empty. It ends when the bridge closes the socket."""
    with Connection(int(socket)) as line, suppress(EOFError, ConnectionError):
        try:
            member = Member(Path(folder, RELEASE), name, version, int(workers))
        except Exception as error:
            traceback.print_exception(error)
            line.send_bytes(traceback.format_exception_only(error)[-1].encode())
            return
        line.send_bytes(b"")
        while True:
            line.send_bytes(pack(member.execute(unpack(line.recv_bytes(), list[Request]))))


if __name__ == "__main__":
    # Nothing here forks. With any other method, tqdm's lock is a named semaphore, which would outlive a kill.
    multiprocessing.set_start_method("fork")
    serve(*sys.argv[1:])
