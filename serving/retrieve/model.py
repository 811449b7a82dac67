"""Stage 2 in Triton."""

from typing import Any

from mavex.codec import pack, unpack
from mavex.feature_repo.online import OnlineHits
from mavex.feature_repo.store import open_store
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.inference.pretrained import Models
from mavex.knowledge.snapshot import open_solved
from mavex.photos import Photo
from mavex.records import Case, Proposal
from mavex.release import read_release
from mavex.retrieval.retriever import Retriever
from mavex.serving.member import find_release, read, respond, response


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        home, recipe = Home.from_environment(), read_release(find_release(arguments)[0]).recipe
        engine, hits = (
            choose_engine(home, recipe.config.inference),
            OnlineHits(open_store(home, recipe), materialise=False),
        )
        self._retriever = Retriever(engine, Models(home, recipe.models), recipe.snapshot, hits, recipe.config.retrieval)
        self._solved = open_solved(home, recipe.snapshot)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [respond(request, self._retrieve) for request in requests]

    def _retrieve(self, request: Any) -> Any:
        proposal = unpack(read(request, "PROPOSAL"), Proposal)
        case = Case(proposal, self._retriever.retrieve(Photo(read(request, "IMAGE")), proposal))
        return response(CASE=pack(self._solved.consult([case], [None])[0] if self._solved else case))
