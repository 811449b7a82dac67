"""The HTTP port, which has no TLS and so stays on loopback."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from io import BytesIO
from pathlib import Path

import aiohttp
from aiohttp import web

from mavex.api.address import HOST
from mavex.api.errors import RESTARTING, InvalidInputError, MavexError, RestartingError, TimedOutError
from mavex.supervisor.front.admission import CHUNK_BYTES, Admission, Body
from mavex.supervisor.front.sizes import http_sizes

# The JSON's length, where tensors follow it as binary data.
JSON_BYTES = "Inference-Header-Content-Length"
CODES: dict[type, int] = {
    InvalidInputError: HTTPStatus.BAD_REQUEST,
    TimedOutError: HTTPStatus.REQUEST_TIMEOUT,
    MavexError: HTTPStatus.INTERNAL_SERVER_ERROR,
}


@asynccontextmanager
async def http_port(admission: Admission, port: int, triton_socket: Path) -> AsyncIterator[None]:
    # A Triton that is stopping waits for idle connections.
    connector = aiohttp.UnixConnector(str(triton_socket), force_close=True)
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as triton:
        application = web.Application()
        application.router.add_route("*", "/{path:.*}", partial(_answer, admission, triton))
        runner = web.AppRunner(application, handler_cancellation=True, auto_decompress=False, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, port).start()
            yield
        finally:
            await runner.cleanup()


async def _answer(admission: Admission, triton: aiohttp.ClientSession, request: web.Request) -> web.Response:
    async def ask_triton(content: bytes, headers: dict[str, str]) -> web.Response:
        url, headers = f"http://triton{request.rel_url}", _passed(request.headers) | headers
        try:
            async with triton.request(request.method, url, data=BytesIO(content), headers=headers) as reply:
                if reply.status == HTTPStatus.INTERNAL_SERVER_ERROR:
                    return _failure(admission.failure(await reply.text()))
                return web.Response(status=reply.status, body=await reply.read(), headers=_passed(reply.headers))
        except aiohttp.ClientError:
            return _failure(RestartingError(RESTARTING))

    try:
        return await admission.pass_on(_body(request), ask_triton)
    except MavexError as error:
        return _failure(error)


def _failure(error: Exception) -> web.Response:
    return web.json_response({"error": str(error)}, status=CODES.get(type(error), HTTPStatus.SERVICE_UNAVAILABLE))


def _body(request: web.Request) -> Body:
    length = request.headers.get(JSON_BYTES, "0")
    if not (length.isdecimal() and len(length) < 10 and int(length) <= CHUNK_BYTES):
        raise InvalidInputError(f"{JSON_BYTES} must be a number up to {CHUNK_BYTES:,}; send tensors as binary data")
    compressed = request.headers.get("Content-Encoding", "identity") != "identity"
    is_question = request.path.endswith(("/infer", "/generate", "/generate_stream"))
    return Body(request.content.read, request.content_length, compressed, partial(http_sizes, int(length)), is_question)


def _passed(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in ("Content-Type", JSON_BYTES) if name in headers}
