"""Asks a running server over gRPC."""

import asyncio
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import grpc
import msgspec
import numpy as np
import tritonclient.grpc as triton
import tritonclient.grpc.aio as async_triton
from tritonclient.utils import InferenceServerException

from mavex.api.address import DEFAULT_URL
from mavex.api.answers import Answer, Illustrated
from mavex.api.errors import (
    ENDPOINT,
    OVERLOADED,
    RESTARTING,
    EndpointError,
    InvalidInputError,
    MavexError,
    OverloadedError,
    RestartingError,
    TimedOutError,
    UnavailableError,
)
from mavex.api.limits import (
    MAX_REQUEST_BYTES,
    TIMEOUT_SECONDS,
    check_photo_size,
    clean_candidates,
    clean_item,
    clean_question,
    read_photo,
)

if TYPE_CHECKING:
    from PIL.Image import Image

type PhotoSource = str | PathLike[str] | bytes | bytearray | Image
_RETRIES = {"maxAttempts": 5, "initialBackoff": "0.02s", "maxBackoff": "0.2s", "backoffMultiplier": 2}
_SPREAD = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [{"name": [{}], "retryPolicy": _RETRIES | {"retryableStatusCodes": ["UNAVAILABLE"]}}],
}
_CHANNEL = [
    ("grpc.enable_http_proxy", 0),  # photos go straight to the server that was named
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_reconnect_backoff_ms", 1000),  # or calls would fail for two minutes after the server is back
    # Calls go round all the addresses that a name has, and one that a stopping server refuses goes to the next.
    ("grpc.service_config", msgspec.json.encode(_SPREAD).decode()),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.per_rpc_retry_buffer_size", 2 * MAX_REQUEST_BYTES),
]


@dataclass(frozen=True)
class Tls:
    """PEM files: the authority that signed the server's certificate, and the caller's own certificate and key.

    Without `ca`, the public authorities are trusted.
    """

    ca: str | PathLike[str] | None = None
    certificate: str | PathLike[str] | None = None
    key: str | PathLike[str] | None = None

    @classmethod
    def from_environment(cls) -> Self | None:
        paths = [os.environ.get(f"MAVEX_TLS_{name}") for name in ("CA", "CERTIFICATE", "KEY")]
        return cls(*(Path(path) if path else None for path in paths)) if any(paths) else None


class Connection(triton.InferenceServerClient):  # type: ignore[misc]
    def __del__(self) -> None:
        """The base class closes again here, which prints a traceback when Python is shutting down."""


class Client:
    """A photo is a path, the bytes of an encoded file, or a PIL image. Threads may share a client.

    `item` is the name of the catalogue's item, for a caller who knows it.

    `tls` defaults to MAVEX_TLS_CA, MAVEX_TLS_CERTIFICATE and MAVEX_TLS_KEY. Without those, or if it is False, the
    connection is not encrypted.
    """

    def __init__(
        self, url: str = DEFAULT_URL, timeout: float = TIMEOUT_SECONDS, *, tls: Tls | Literal[False] | None = None
    ) -> None:
        self._url, self._timeout = url, timeout
        self._triton = Connection(_address(url), creds=_credentials(tls), channel_args=_CHANNEL)

    def ask(self, photo: PhotoSource, question: str, *, item: str | None = None) -> Answer:
        return _answer(self._infer("mavex", photo, question, item=item))

    def validate(
        self, photo: PhotoSource, question: str, candidates: Sequence[str], *, item: str | None = None
    ) -> Answer:
        """Choose among `candidates`, which may come from any model."""
        return _answer(self._infer("answer_validator", photo, question, clean_candidates(candidates), item))

    def propose(self, photo: PhotoSource, question: str) -> list[str]:
        """The readers' or the generators' candidates, best first and not validated."""
        return _candidates(self._infer("candidate_generator", photo, question))

    def illustrate(
        self, photo: PhotoSource, question: str, candidates: Sequence[str] = (), *, item: str | None = None
    ) -> Illustrated:
        """As `ask`, or as `validate` with `candidates`, with the items' photos and the PDF page that is cited."""
        given = clean_candidates(candidates) if candidates else ()
        return _output(self._infer("illustrated_answer", photo, question, given, item), "ILLUSTRATED", Illustrated)

    def find_items(self, text: str = "") -> dict[str, bytes]:
        """The items whose names fit the text best, each with a JPEG file of it, which is empty if it has none."""
        inputs = _tensors({"ITEM": clean_item(text.strip()).encode()})
        with _typed_errors(self._url):
            return _output(
                self._triton.infer("item_search", inputs, **_timeouts(self._timeout)), "ITEMS", dict[str, bytes]
            )

    def close(self) -> None:
        self._triton.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _infer(
        self, ensemble: str, photo: PhotoSource, question: str, candidates: Sequence[str] = (), item: str | None = None
    ) -> Any:
        with _typed_errors(self._url):
            return self._triton.infer(
                ensemble, to_inputs(photo, question, candidates, item), **_timeouts(self._timeout)
            )


class AsyncClient:
    """`Client` for asyncio. It may be made anywhere, and used in any number of event loops."""

    def __init__(
        self, url: str = DEFAULT_URL, timeout: float = TIMEOUT_SECONDS, *, tls: Tls | Literal[False] | None = None
    ) -> None:
        self._url, self._timeout, self._credentials = _address(url), timeout, _credentials(tls)
        self._connections: dict[asyncio.AbstractEventLoop, Any] = {}

    async def ask(self, photo: PhotoSource, question: str, *, item: str | None = None) -> Answer:
        return _answer(await self._infer("mavex", photo, question, item=item))

    async def validate(
        self, photo: PhotoSource, question: str, candidates: Sequence[str], *, item: str | None = None
    ) -> Answer:
        return _answer(await self._infer("answer_validator", photo, question, clean_candidates(candidates), item))

    async def propose(self, photo: PhotoSource, question: str) -> list[str]:
        return _candidates(await self._infer("candidate_generator", photo, question))

    async def close(self) -> None:
        """Closes the running loop's connection. A later call opens a new one."""
        if connection := self._connections.pop(asyncio.get_running_loop(), None):
            await connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _infer(
        self, ensemble: str, photo: PhotoSource, question: str, candidates: Sequence[str] = (), item: str | None = None
    ) -> Any:
        inputs = await asyncio.to_thread(to_inputs, photo, question, candidates, item)
        with _typed_errors(self._url):
            return await self._connect().infer(ensemble, inputs, **_timeouts(self._timeout))

    def _connect(self) -> Any:
        """A gRPC channel works only in the event loop that it was made in."""
        if (loop := asyncio.get_running_loop()) not in self._connections:
            for ended in [other for other in list(self._connections) if other.is_closed()]:
                self._connections.pop(ended, None)
            self._connections[loop] = async_triton.InferenceServerClient(
                self._url, creds=self._credentials, channel_args=_CHANNEL
            )
        return self._connections[loop]


def _address(url: str) -> str:
    if url.startswith(("http://", "https://", "grpc://")):
        raise MavexError(f"give the server as HOST:PORT, with its gRPC port, not as {url}")
    return url


def _timeouts(seconds: float) -> dict[str, float]:
    """The server is told too, in case the network loses the word that this caller has gone."""
    return {"client_timeout": seconds, "timeout": max(round(seconds * 1e6), 1)}


def _credentials(tls: Tls | Literal[False] | None) -> Any:
    if not (tls := Tls.from_environment() if tls is None else tls):
        return None
    if bool(tls.certificate) != bool(tls.key):
        raise MavexError("a TLS certificate and its key go together; give both or neither")
    return grpc.ssl_channel_credentials(
        *(_read_pem(path) if path else None for path in (tls.ca, tls.key, tls.certificate))
    )


def _read_pem(path: str | PathLike[str]) -> bytes:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise MavexError(f"cannot read the TLS file {path}: {error.strerror}") from None
    if b"-----BEGIN " not in content:
        raise MavexError(f"the TLS file {path} is not in PEM format")
    return content


def to_inputs(photo: PhotoSource, question: str, candidates: Sequence[str] = (), item: str | None = None) -> list[Any]:
    values = {"QUESTION": clean_question(question).encode(), "IMAGE": _read(photo)}
    if candidates:
        values["CANDIDATES"] = msgspec.json.encode(candidates)
    if named := clean_item(item):
        values["ITEM"] = named.encode()
    return _tensors(values)


def _tensors(values: dict[str, bytes]) -> list[Any]:
    # Object arrays: fixed-width bytes would lose a photo's trailing zeros.
    return [
        triton.InferInput(name, [1, 1], "BYTES").set_data_from_numpy(np.array([[value]], object))
        for name, value in values.items()
    ]


def _read(photo: PhotoSource) -> bytes:
    if isinstance(photo, str | PathLike):
        return read_photo(photo)
    if not isinstance(photo, bytes | bytearray):
        # Whoever has an image has imported Pillow, and others need not have it installed.
        if not isinstance(photo, getattr(sys.modules.get("PIL.Image"), "Image", ())):
            raise InvalidInputError(f"the photo must be a path, bytes or a PIL image, not {type(photo).__name__}")
        from mavex.api.images import encode

        photo = encode(photo)
    check_photo_size(len(photo))
    return bytes(photo)


def _output[T](result: Any, name: str, kind: type[T]) -> T:
    return msgspec.json.decode(result.as_numpy(name).item(), type=kind)


def _answer(result: Any) -> Answer:
    return _output(result, "DETAILS", Answer)


def _candidates(result: Any) -> list[str]:
    return _output(result, "CANDIDATES", list[str])


@contextmanager
def _typed_errors(url: str) -> Iterator[None]:
    try:
        yield
    except InferenceServerException as error:
        status, message = error.status().removeprefix("StatusCode."), error.message()
        message = message.split("', ", 1)[-1] if message.startswith("in ensemble") else message
        if status == "INVALID_ARGUMENT":
            raise InvalidInputError(message) from None
        if status == "UNAVAILABLE" and ENDPOINT in message:
            raise EndpointError(message) from None
        if status == "DEADLINE_EXCEEDED" or "timeout expired" in message:
            raise TimedOutError(f"no answer from {url} in time; ask again, or allow a longer timeout") from None
        if status == "UNAVAILABLE" and OVERLOADED in message:
            raise OverloadedError(f"the server at {url} is overloaded; ask again later") from None
        if status == "UNAVAILABLE" and RESTARTING in message:
            raise RestartingError(f"the server at {url} is restarting; ask again in a minute") from None
        if status == "UNAVAILABLE":
            advice = "start `mavex serve`, or check the address and MAVEX_TLS_*"
            raise UnavailableError(f"no answer from {url}; {advice} ({message})") from None
        raise MavexError(f"the server at {url} failed: {message}") from None
