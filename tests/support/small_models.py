"""The smallest of each family that still answers the tests' questions."""

import msgspec

from mavex.method.config import Config

SMALL = {"models": {"writing_reader": "google/flan-t5-base", "matcher": "facebook/dinov2-small"}}
CONFIG = msgspec.convert(SMALL, Config)


def write_config(folder, questions=2, models=(), **sections):
    """For a whole run, which BLIP alone and a serving gate of few `questions` keep short."""
    serving = {"serving": {"questions": questions, "latency_seconds": 120}}
    short = {"models": SMALL["models"] | dict(models), "candidates": {"extra_generators": [], "max_tokens": 3}}
    short["release"] = serving | sections.pop("release", {})
    (path := folder / "small.yaml").write_bytes(msgspec.yaml.encode(short | sections))
    return path
