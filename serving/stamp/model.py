"""Names the release behind `candidate_generator`. `propose` cannot: releases with the same generators share it."""

from typing import Any

from mavex.serving.member import find_release, response


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        self._version = find_release(arguments)[1].encode()

    def execute(self, requests: list[Any]) -> list[Any]:
        return [response(RELEASE=self._version) for _ in requests]
