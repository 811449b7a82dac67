"""The smallest of each family that still answers the tests' questions."""

import msgspec

from mavex.method.config import Config

SMALL = {"models": {"writing_reader": "google/flan-t5-base", "matcher": "facebook/dinov2-small"}}
CONFIG = msgspec.convert(SMALL, Config)


def write_config(folder, **sections):
    (path := folder / "small.yaml").write_bytes(msgspec.yaml.encode(SMALL | sections))
    return path
