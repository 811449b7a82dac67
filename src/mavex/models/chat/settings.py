import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from mavex.core.settings import Settings


class Endpoint(Settings, frozen=True):
    """An OpenAI-compatible server. `url` ends before `/chat/completions`."""

    url: str
    model: str
    remote: bool = False
    """Whether photos and text may leave this machine for it."""
    timeout: Annotated[float, Meta(gt=0, le=600)] = 30.0
    """In seconds, for all tries of one question."""
    log_probabilities: bool = True
    """Whether to ask for them. A server that gives none still works."""

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the url must look like http://127.0.0.1:8080/v1")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("a release stores the url, so it may hold no password or query; the key has a variable")
        if not (self.remote or _is_loopback(parts.hostname)):
            raise ValueError(f"{parts.hostname} is another machine; set `remote: true` to send it photos and text")


class Endpoints(Settings, frozen=True):
    generator: Endpoint | None = None
    """For the generator `endpoint`."""
    reader: Endpoint | None = None
    """It takes the place of `models.writing_reader`."""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
