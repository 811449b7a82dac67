"""Deployed releases, and the record of which one is live. Servers read these alone, never the registry."""

from pathlib import Path

import msgspec

from mavex.atomic import write_file
from mavex.errors import MavexError
from mavex.home import Home

FORMAT = 1
RELEASE, MODELS = "release", "models"


class Live(msgspec.Struct, frozen=True):
    format: int
    version: str


def deployment_folder(home: Home, version: str) -> Path:
    """Holds the release, and Triton's model repository for it."""
    return home.deployments / version


def write_live(home: Home, version: str) -> None:
    write_file(home.deployments / "live.json", msgspec.json.encode(Live(FORMAT, version)))


def live_version(home: Home) -> str:
    path = home.deployments / "live.json"
    try:
        live = msgspec.json.decode(path.read_bytes(), type=Live)
    except FileNotFoundError:
        raise MavexError(f"{home.root} has no champion yet; make one with `mavex run` or `mavex demo`") from None
    except msgspec.MsgspecError as error:
        raise MavexError(f"{path} is damaged ({error}); write it again with `mavex models promote champion`") from None
    if live.format != FORMAT:
        raise MavexError(f"{path} has format {live.format}, and this mavex reads {FORMAT}; upgrade mavex")
    return live.version
