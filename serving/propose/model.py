"""Stage 1 in Triton. Every request enters here, so this is where its input is checked."""

from typing import Any

import msgspec

from mavex.candidates.proposer import Proposer
from mavex.codec import pack
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.inference.pretrained import Models
from mavex.limits import parse_candidates, parse_question
from mavex.photos import Photo
from mavex.release import read_release
from mavex.serving.member import find_release, has, read, respond, response


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        home, recipe = Home.from_environment(), read_release(find_release(arguments)[0]).recipe
        engine = choose_engine(home, recipe.config.inference)
        self._proposer = Proposer(engine, Models(home, recipe.models), recipe.config.candidates)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [respond(request, self._propose, request.timeout() / 1e6) for request in requests]

    def _propose(self, request: Any) -> Any:
        question = parse_question(read(request, "QUESTION"))
        given = parse_candidates(read(request, "GIVEN")) if has(request, "GIVEN") else []
        proposal = self._proposer.propose(Photo(read(request, "IMAGE")), question, given)
        return response(
            PROPOSAL=pack(proposal),
            CANDIDATES=msgspec.json.encode([candidate.text for candidate in proposal.candidates]),
        )
