"""The gRPC port. Messages pass through as bytes, so every call of Triton's protocol works."""

import asyncio
import re
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from ssl import SSLContext
from urllib.parse import quote

import grpc
from tritonclient.grpc.service_pb2 import ModelStreamInferResponse

from mavex.api.errors import (
    ENDPOINT,
    OVERLOADED,
    RESTARTING,
    InvalidInputError,
    MavexError,
    RestartingError,
    TimedOutError,
)
from mavex.supervisor.front.admission import CHUNK_BYTES, Admission, Body
from mavex.supervisor.front.http2 import Connection, Stream
from mavex.supervisor.front.sizes import grpc_sizes

INFER, STREAM_INFER = (f"/inference.GRPCInferenceService/Model{name}" for name in ("Infer", "StreamInfer"))
PREFIX = struct.Struct(">?I")  # of each message: whether it is compressed, and its length
HEADERS = {":status": "200", "content-type": "application/grpc", "grpc-accept-encoding": "identity,deflate,gzip"}
CODES = {
    InvalidInputError: grpc.StatusCode.INVALID_ARGUMENT,
    TimedOutError: grpc.StatusCode.DEADLINE_EXCEEDED,
    MavexError: grpc.StatusCode.INTERNAL,
}
# With these words, UNAVAILABLE is Triton's own reply. Any other means that it has gone.
REFUSALS = f"timeout expired|restricted|not allowed|{ENDPOINT}"
# To Triton. It has its own pool, or it would share the pauses of other channels to a Triton that is restarting.
CHANNEL = {
    "grpc.max_receive_message_length": -1,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 100,
}


@asynccontextmanager
async def grpc_port(
    admission: Admission, address: tuple[str, int], tls: SSLContext | None, triton_url: str
) -> AsyncIterator[None]:
    opened: set[Connection] = set()
    with grpc.insecure_channel(triton_url, [*CHANNEL.items()]) as triton:
        connect = partial(Connection, lambda stream: _Call(stream, admission, triton).answer(), opened)
        server = await asyncio.get_running_loop().create_server(connect, *address, ssl=tls, backlog=1024)

        async def send_callers_away() -> None:
            await admission.stopping.wait()
            server.close()
            for connection in opened:
                connection.retire()

        draining = asyncio.create_task(send_callers_away())
        try:
            yield
        finally:
            draining.cancel()
            server.close()
            await asyncio.gather(*(connection.close() for connection in opened))


class _TritonError(Exception):
    """A gRPC status code and its message."""


class _Call:
    def __init__(self, stream: Stream, admission: Admission, triton: grpc.Channel) -> None:
        self._stream, self._admission, self._triton = stream, admission, triton
        self._method, self._unread, self._replied = stream.headers.get(":path", ""), 0, False

    async def answer(self) -> None:
        code, message = grpc.StatusCode.OK, ""
        try:
            if not re.fullmatch(r"/[\w.]+/\w+", self._method, re.ASCII):
                code, message = grpc.StatusCode.UNIMPLEMENTED, "this port speaks gRPC"
            elif self._method == STREAM_INFER:
                await self._answer_each()
            elif body := await self._next_message():
                await self._pass_on(body)
            else:
                raise InvalidInputError("the call holds no request")
        except MavexError as error:
            code, message = CODES.get(type(error), grpc.StatusCode.UNAVAILABLE), str(error)
        except _TritonError as error:
            code, message = error.args
        status = {"grpc-status": str(code.value[0]), "grpc-message": quote(message[:1000], safe=" ,:;'")}
        if re.search(f"{OVERLOADED}|{REFUSALS}", message):
            status["grpc-retry-pushback-ms"] = "-1"  # trying again at once would add to the load
        self._stream.send_headers(status if self._replied else HEADERS | status, end=True)

    async def _answer_each(self) -> None:
        """As in Triton, a request that fails gets a reply that says so, and the stream goes on."""
        while body := await self._next_message():
            try:
                await self._pass_on(body)
            except MavexError as error:
                await self._reply(ModelStreamInferResponse(error_message=str(error)).SerializeToString())
            while await self._read(CHUNK_BYTES):
                pass

    async def _next_message(self) -> Body | None:
        prefix = b""
        while len(prefix) < PREFIX.size:
            if not (more := await self._stream.read(PREFIX.size - len(prefix))):
                return None
            prefix += more
        compressed, self._unread = PREFIX.unpack(prefix)
        return Body(self._read, self._unread, compressed, grpc_sizes, self._method in (INFER, STREAM_INFER))

    async def _read(self, size: int) -> bytes:
        content = await self._stream.read(min(size, self._unread))
        self._unread -= len(content)
        return content

    async def _pass_on(self, body: Body) -> None:
        ended = await self._admission.pass_on(body, self._ask_triton)
        code, message = ended.code(), ended.details() or ""
        # Raising the call itself would keep the photo in a reference cycle.
        if code in (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN):
            raise self._admission.failure(message)
        if code == grpc.StatusCode.UNAVAILABLE and not re.search(REFUSALS, message):
            raise RestartingError(RESTARTING)
        if code != grpc.StatusCode.OK:
            raise _TritonError(code, message)
        reply = ended.result()
        said = ModelStreamInferResponse.FromString(reply).error_message if self._method == STREAM_INFER else ""
        if "Failed to process" in said:  # a stream's errors have no code, and this is how Triton words a member's crash
            raise self._admission.failure(said)
        await self._reply(reply)

    async def _ask_triton(self, content: bytes, headers: dict[str, str]) -> grpc.Future:
        """Not with grpc.aio, which serves one loop a process, and a caller here may have an `AsyncClient`."""
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        call = self._triton.stream_unary(self._method).future(iter([content]), metadata=[*headers.items()])
        call.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
        await done.wait()
        return call

    async def _reply(self, message: bytes) -> None:
        if not self._replied:
            self._stream.send_headers(HEADERS)
            self._replied = True
        await self._stream.send(PREFIX.pack(False, len(message)) + message)
