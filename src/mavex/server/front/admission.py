"""Decides which requests come in, over either protocol, and so bounds the memory that callers can take."""

import asyncio
import itertools
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import Counter

from mavex.errors import InvalidInputError, OverloadedError, TimedOutError, UnavailableError
from mavex.heap import trim_now_and_then
from mavex.limits import MAX_REQUEST_BYTES, check_size
from mavex.server.channel import waiting

# The first member's queue of 32, and room for those in later steps.
MAX_REQUESTS, MAX_HELD_BYTES = 40, 512 * 2**20
CHUNK_BYTES, STALL_SECONDS, DRAIN_SECONDS = 2**17, 30, 20
REASONS = {InvalidInputError: "invalid", OverloadedError: "overload", TimedOutError: "stalled"}


@dataclass(frozen=True)
class Body:
    """A request that is still arriving. `size` is what the caller declared, and `sizes` finds its tensors' sizes."""

    read: Callable[[int], Awaitable[bytes]]
    size: int | None
    compressed: bool
    sizes: Callable[[bytes], Iterable[tuple[str, int]]]
    is_question: bool


@dataclass(frozen=True)
class Admitted:
    content: bytes
    headers: dict[str, str]


class Admission:
    def __init__(self, folder: Path) -> None:
        self.refusals = Counter("mavex_refusals", "Requests kept from Triton", ["reason"], registry=None)
        for reason in REASONS.values():
            self.refusals.labels(reason)
        self._folder, self._numbers, self._stopping = folder, itertools.count(), False
        self._held: dict[str, int] = {}

    @asynccontextmanager
    async def admit(self, body: Body) -> AsyncIterator[Admitted]:
        """The request has its place until the block ends. Members drop it from then on."""
        if self._stopping:
            raise UnavailableError("the server is stopping")
        name, chunks = str(next(self._numbers)), _chunks(body)
        try:
            if not body.is_question:  # a health check, say, which is answered however full the queue is
                yield Admitted(await _receive(body, b"", chunks, CHUNK_BYTES), {})
                return
            _check(body, start := await anext(chunks, b""))
            self._reserve(name, body)
            content = await _receive(body, start, chunks, MAX_REQUEST_BYTES)
            with waiting(self._folder, name) as headers:
                yield Admitted(content, headers)
        except tuple(REASONS) as error:
            self.refusals.labels(REASONS[type(error)]).inc()
            raise
        finally:
            self._held.pop(name, None)
            trim_now_and_then()

    async def drain(self) -> None:
        """Refuse new calls, and wait for those in flight, which Triton's own stop would fail between two members."""
        self._stopping = True
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                while self._held:
                    await asyncio.sleep(0.05)

    def _reserve(self, name: str, body: Body) -> None:
        size = MAX_REQUEST_BYTES if body.size is None or body.compressed else min(body.size, MAX_REQUEST_BYTES)
        if len(self._held) >= MAX_REQUESTS or sum(self._held.values()) + size > MAX_HELD_BYTES:
            raise OverloadedError("Exceeds maximum queue size")  # Triton's words, by which clients know overload
        self._held[name] = size


async def _receive(body: Body, start: bytes, rest: AsyncIterator[bytes], limit: int) -> bytes:
    chunks, size = [start], len(start)
    while size <= limit and (chunk := await anext(rest, None)) is not None:
        chunks.append(chunk)
        size += len(chunk)
    content = b"".join(chunks)
    if body.is_question:
        _check(body, content)
    if size > limit:
        raise InvalidInputError(f"the request has more than {limit:,} bytes, which is the limit")
    return content


def _check(body: Body, start: bytes) -> None:
    for tensor, size in body.sizes(start):
        check_size(tensor, size)


async def _chunks(body: Body) -> AsyncIterator[bytes]:
    inflater = zlib.decompressobj(zlib.MAX_WBITS + 32)  # gzip or deflate
    try:
        while not inflater.eof:
            async with asyncio.timeout(STALL_SECONDS):
                if not (chunk := inflater.unconsumed_tail or await body.read(CHUNK_BYTES)):
                    break
            yield inflater.decompress(chunk, CHUNK_BYTES) if body.compressed else chunk
    except TimeoutError:
        raise TimedOutError(f"nothing more of the request came for {STALL_SECONDS} seconds") from None
    except zlib.error as error:
        raise InvalidInputError(f"a compressed request must be gzip or deflate: {error}") from None
