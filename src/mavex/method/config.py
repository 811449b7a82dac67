"""The settings of a run. Each section is defined beside the code that it configures."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from mavex.api.errors import MavexError
from mavex.core.settings import Settings
from mavex.method.candidates.settings import CandidateSettings, TuningSettings
from mavex.method.gate_settings import ReleaseSettings
from mavex.method.knowledge.settings import KnowledgeSettings
from mavex.method.reading.settings import ReadingSettings
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.method.validator.settings import DecisionSettings, TrainingSettings
from mavex.models.chat.settings import Endpoints
from mavex.models.settings import InferenceSettings, ModelNames


class Config(Settings, frozen=True):
    models: ModelNames = ModelNames()
    inference: InferenceSettings = InferenceSettings()
    endpoints: Endpoints = Endpoints()
    candidates: CandidateSettings = CandidateSettings()
    tuning: TuningSettings = TuningSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    reading: ReadingSettings = ReadingSettings()
    training: TrainingSettings = TrainingSettings()
    decision: DecisionSettings = DecisionSettings()
    release: ReleaseSettings = ReleaseSettings()
    shards: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1

    def __post_init__(self) -> None:
        named = self.candidates.backbone, *self.candidates.extra_generators
        for name, key, given in (
            ("vlm", "models.vlm", self.models.vlm),
            ("endpoint", "endpoints.generator", self.endpoints.generator),
        ):
            if (name in named) != bool(given):
                raise ValueError(f"set both {key} and `{name}` in candidates.extra_generators, or neither")


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "tuned": {"candidates": {"extra_generators": ["smolvlm", "tuned"]}},
    "paper": {"training": {"hidden": 512}, "decision": {"rule": "paper"}},
}


def load_config(path: Path | None = None, preset: str = "default") -> Config:
    """The preset, with the YAML file's settings on top."""
    if preset not in PRESETS:
        raise MavexError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    try:
        given = (msgspec.yaml.decode(path.read_bytes(), type=dict[str, Any] | None) if path else None) or {}
        for name, section in PRESETS[preset].items():
            if isinstance(given.setdefault(name, {}), dict):
                given[name] = section | given[name]
        return msgspec.convert(given, Config, strict=False)
    except msgspec.MsgspecError as error:
        raise MavexError(f"{path}: {' '.join(str(error).split())}") from None
