"""Decides which requests come in, over either protocol, and so bounds the memory that callers can take."""

import asyncio
import logging
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import Counter

from mavex.api.errors import (
    FAULT,
    OVERLOADED,
    RESTARTING,
    InvalidInputError,
    MavexError,
    OverloadedError,
    RestartingError,
    TimedOutError,
    UnavailableError,
)
from mavex.api.limits import MAX_REQUEST_BYTES, check_size
from mavex.core.heap import trim_now_and_then
from mavex.supervisor.channel import waiting

# Sends Triton a request and headers, and returns its reply, good or bad.
type Ask[T] = Callable[[bytes, dict[str, str]], Coroutine[None, None, T]]
MAX_REQUESTS, MAX_HELD_BYTES = 40, 512 * 2**20
CHUNK_BYTES = 2**17
STALL_SECONDS, WAIT_SECONDS, DRAIN_SECONDS = 30, 600, 20
# An upload that is slower than this trickles.
STEP_BYTES, STEP_SECONDS = 2**20, 2
REASONS = {InvalidInputError: "invalid", OverloadedError: "overload", TimedOutError: "timeout"}


@dataclass(frozen=True, eq=False)
class Body:
    """A request that is still arriving. `size` is what the caller declared, and `sizes` finds its tensors' sizes."""

    read: Callable[[int], Awaitable[bytes]]
    size: int | None
    compressed: bool
    sizes: Callable[[bytes], Iterable[tuple[str, int]]]
    is_question: bool


class Admission:
    """`is_up` says whether all of Triton's processes are running."""

    def __init__(self, folder: Path, is_up: Callable[[], bool]) -> None:
        self.refusals = Counter("mavex_refusals", "Requests that the front ended", ["reason"], registry=None)
        for reason in REASONS.values():
            self.refusals.labels(reason)
        self._folder, self._is_up, self.stopping = folder, is_up, asyncio.Event()
        self._held: dict[Body, int] = {}
        self._uploads: dict[Body, _Upload] = {}

    async def pass_on[T](self, body: Body, ask_triton: Ask[T]) -> T:
        if self.stopping.is_set():
            raise UnavailableError("the server is stopping")
        if not self._is_up():
            raise RestartingError(RESTARTING)
        try:
            if not body.is_question:  # a health check, say, which is answered however full the queue is
                return await ask_triton(await _receive(body, b"", _chunks(body), CHUNK_BYTES), {})
            return await self._ask(body, ask_triton, await self._admit(body))
        except tuple(REASONS) as error:
            self.refusals.labels(REASONS[type(error)]).inc()
            raise

    def failure(self, message: str) -> MavexError:
        """What a caller is told of a fault in Triton, whose own words may hold a traceback and the server's paths."""
        if not self._is_up():
            return RestartingError(RESTARTING)
        logging.getLogger(__name__).warning("a request failed: %s", message)
        return MavexError(FAULT)

    async def drain(self) -> None:
        """Refuse new calls, and wait for those in flight, which Triton's own stop would fail between two members."""
        self.stopping.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                while self._held:
                    await asyncio.sleep(0.05)

    async def _admit(self, body: Body) -> bytes:
        """Most oversized fields are declared in the first chunk, and so take no place from another request."""
        _check(body, start := await anext(chunks := _chunks(body), b""))
        self._hold(
            body, MAX_REQUEST_BYTES if body.size is None or body.compressed else min(body.size, MAX_REQUEST_BYTES)
        )
        try:
            async with asyncio.timeout(None) as deadline:
                upload = self._uploads[body] = _Upload(deadline, time.monotonic())
                return await _receive(body, start, upload.watch(chunks), MAX_REQUEST_BYTES)
        except TimeoutError:
            raise OverloadedError(OVERLOADED) from None
        except BaseException:
            self._release(body)
            raise
        finally:
            self._uploads.pop(body, None)

    def _hold(self, body: Body, size: int) -> None:
        """An upload that trickles keeps its place only until another request needs it."""
        trickling = [other for other, upload in self._uploads.items() if upload.trickles]
        while len(self._held) >= MAX_REQUESTS or sum(self._held.values()) + size > MAX_HELD_BYTES:
            if not trickling:
                raise OverloadedError(OVERLOADED)
            self._uploads.pop(other := trickling.pop(0)).deadline.reschedule(0)
            self._release(other)
        self._held[body] = size

    async def _ask[T](self, body: Body, ask_triton: Ask[T], content: bytes) -> T:
        """A request whose caller goes keeps its place until a member has dropped it, as Triton holds it until then."""
        self._held[body] = len(content)
        with waiting(self._folder) as headers:
            asked = asyncio.create_task(ask_triton(content, headers))
            asked.add_done_callback(lambda _: self._release(body))
            await asyncio.wait([asked], timeout=WAIT_SECONDS)  # which never cancels it
            if not asked.done():
                raise TimedOutError(f"there was no answer in {WAIT_SECONDS} seconds")
            return asked.result()

    def _release(self, body: Body) -> None:
        self._held.pop(body, None)
        trim_now_and_then()


@dataclass
class _Upload:
    """`stepped` is when another `STEP_BYTES` had last arrived."""

    deadline: asyncio.Timeout
    stepped: float

    @property
    def trickles(self) -> bool:
        return time.monotonic() - self.stepped > STEP_SECONDS

    async def watch(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in chunks:
            if (size := size + len(chunk)) >= STEP_BYTES:
                self.stepped, size = time.monotonic(), 0
            yield chunk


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
