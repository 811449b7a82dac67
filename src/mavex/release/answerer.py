"""A release's validator and calibration, loaded. The server and offline evaluation both answer through it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs
from safetensors.torch import load_file

from mavex.api.answers import Answer
from mavex.core.records import DOCUMENTS, SOLVED, SOURCES, Case
from mavex.method.validator.decision import decide
from mavex.method.validator.prediction import load_validator, read_signals
from mavex.method.validator.signals import Signals
from mavex.release.manifest import WEIGHTS, read_release


class Answerer:
    def __init__(self, folder: Path, version: str) -> None:
        self.release, self._version = read_release(folder), version
        settings = self.release.recipe.config.training
        self._validator = load_validator(load_file(folder / WEIGHTS), self.release.dimensions, settings)

    def signals(self, cases: Sequence[Case]) -> list[Signals]:
        return read_signals(self._validator, cases, self.release.recipe.config)

    def answer(self, cases: Sequence[Case]) -> list[Answer]:
        absent = tuple(source for source in (*SOURCES, SOLVED, DOCUMENTS) if source not in self.release.recipe.snapshot)
        return [
            structs.replace(decide(case, signals, self.release.calibration, self._version), absent_sources=absent)
            for case, signals in zip(cases, self.signals(cases), strict=True)
        ]
