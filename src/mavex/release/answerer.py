"""A release's fitted parts, loaded. The server and offline evaluation both answer through it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from mavex.api.answers import Answer
from mavex.core.records import DOCUMENTS, SOLVED, SOURCES, Case
from mavex.method.conclusion import conclude
from mavex.method.inquiry import Inquiry
from mavex.method.validator.decision import Calibration, decide
from mavex.method.weights import Signals
from mavex.release.manifest import WEIGHTS, read_release


class Answerer:
    def __init__(self, folder: Path, version: str) -> None:
        self.release, self._version = read_release(folder), version
        if self.release.dimensions:  # or else there is no validator, and no need to wait for torch
            from safetensors.torch import load_file

            from mavex.method.validator.prediction import load_validator

            settings = self.release.recipe.config.training
            self._validator = load_validator(load_file(folder / WEIGHTS), self.release.dimensions, settings)

    def signals(self, cases: Sequence[Case]) -> list[Signals]:
        from mavex.method.validator.prediction import read_signals

        return read_signals(self._validator, cases, self.release.recipe.config)

    def answer(self, batch: Sequence[Inquiry]) -> list[Answer]:
        cases = [one.case for one in batch if one.knowledge]
        signals, calibration = iter(self.signals(cases) if cases else ()), self.release.calibration
        return [self.answer_by(one, next(signals) if one.knowledge else None, calibration) for one in batch]

    def answer_by(self, inquiry: Inquiry, signals: Signals | None, calibration: Calibration) -> Answer:
        validated = decide(inquiry.case, signals, calibration, self._version) if signals else None
        answer = conclude(inquiry, validated, self.release.reading, self._version)
        absent = tuple(source for source in (*SOURCES, SOLVED, DOCUMENTS) if source not in self.release.recipe.sources)
        return structs.replace(answer, absent_sources=absent)
