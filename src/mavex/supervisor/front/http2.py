"""An HTTP/2 server whose handlers read a request as it arrives.

gRPC's own servers hand over whole messages. They refuse a long one as RESOURCE_EXHAUSTED, without naming its field.
"""

import asyncio
import random
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from typing import cast

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError, StreamClosedError
from h2.settings import SettingCodes
from hyperframe.frame import Frame, GoAwayFrame

# What a caller may send ahead of its handler. The connection's window is kept open, so that no stream stalls another.
STREAM_WINDOW, CONNECTION_WINDOW, FRAME_BYTES = 2**20, 2**28, 2**17
# A caller looks for new replicas only when it connects, so each is asked to connect anew after about this long.
MAX_AGE_SECONDS = 60


class _H2(H2Connection):
    def _receive_goaway_frame(self, frame: GoAwayFrame) -> tuple[list[Frame], list[events.Event]]:
        """Without an error, it only says that no new calls will come. h2 would end those in flight."""
        return super()._receive_goaway_frame(frame) if frame.error_code else ([], [])


class Stream:
    def __init__(self, connection: Connection, number: int, headers: dict[str, str]) -> None:
        self.headers, self.body = headers, asyncio.StreamReader()
        self._connection, self._h2, self._number, self._taken = connection, connection.h2, number, 0

    async def read(self, size: int) -> bytes:
        """Up to `size` bytes; none at the end."""
        content = await self.body.read(size)
        self.make_room(len(content))
        return content

    def make_room(self, size: int) -> None:
        self._taken += size
        if self._taken > STREAM_WINDOW // 4:
            with suppress(StreamClosedError, KeyError):  # padding can arrive along with the stream's reset
                self._h2.increment_flow_control_window(self._taken, self._number)
            self._taken = 0
            self._connection.flush()

    def send_headers(self, headers: Mapping[str, str], *, end: bool = False) -> None:
        self._h2.send_headers(self._number, list(headers.items()), end_stream=end)

    async def send(self, content: bytes) -> None:
        while content:
            room = min(self._h2.local_flow_control_window(self._number), self._h2.max_outbound_frame_size)
            if room > 0:
                self._h2.send_data(self._number, content[:room])
                self._connection.flush()
                content = content[room:]
            else:
                await self._connection.heard.wait()


class Connection(asyncio.Protocol):
    """Runs `handle` on each stream, and cancels it if the caller goes."""

    def __init__(self, handle: Callable[[Stream], Coroutine[None, None, None]], opened: set[Connection]) -> None:
        self.h2 = _H2(H2Configuration(client_side=False, header_encoding="latin-1"))
        self.heard, self.lost = asyncio.Event(), asyncio.Event()
        self._handle, self._opened, self._leaving = handle, opened, False
        self._streams: dict[int, tuple[Stream, asyncio.Task[None]]] = {}

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._opened.add(self)
        self.h2.initiate_connection()
        self.h2.update_settings(
            {SettingCodes.INITIAL_WINDOW_SIZE: STREAM_WINDOW, SettingCodes.MAX_FRAME_SIZE: FRAME_BYTES}
        )
        self.h2.max_inbound_frame_size = FRAME_BYTES  # long frames may come in one read with the caller's agreement
        self.flush()
        self._ageing = asyncio.get_running_loop().call_later(MAX_AGE_SECONDS * random.uniform(0.9, 1.1), self.retire)

    def retire(self) -> None:
        """Asks the caller to take new calls elsewhere. Those in flight go on, and so do any that are on their way."""
        self.flush()
        if not self._transport.is_closing():  # past h2, which would send nothing after it
            self._transport.write(GoAwayFrame(last_stream_id=2**31 - 1).serialize())

    def data_received(self, data: bytes) -> None:
        if self._leaving:
            return
        try:
            for event in self.h2.receive_data(data):
                self._take(event)
            if (window := self.h2.inbound_flow_control_window) < CONNECTION_WINDOW // 2:
                self.h2.increment_flow_control_window(CONNECTION_WINDOW - window)
            self.flush()
        except ProtocolError, ConnectionError:
            self._leave()
            self._transport.close()
        self.heard.set()
        self.heard.clear()

    def connection_lost(self, _: Exception | None) -> None:
        self._leave()
        self._ageing.cancel()
        self._opened.discard(self)
        self.lost.set()

    def pause_writing(self) -> None:
        """A caller that does not read is not heard either, or its replies would pile up."""
        self._transport.pause_reading()

    def resume_writing(self) -> None:
        self._transport.resume_reading()

    def flush(self) -> None:
        if (content := self.h2.data_to_send()) and not self._transport.is_closing():
            self._transport.write(content)

    async def close(self) -> None:
        """The caller gets a second to hang up first: closing on bytes that it is still sending can cost it a reply."""
        self.h2.close_connection()
        self._leave()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.lost.wait(), 1)
        self._transport.abort()

    def _leave(self) -> None:
        self._leaving = True
        self.flush()
        for _, task in self._streams.values():
            task.cancel()

    def _take(self, event: events.Event) -> None:
        match event:
            case events.RequestReceived(stream_id=number, headers=headers):
                stream = Stream(self, number, dict(cast(list[tuple[str, str]], headers)))
                task = asyncio.create_task(self._handle(stream))
                task.add_done_callback(partial(self._finish, number))
                self._streams[number] = stream, task
            case events.DataReceived(stream_id=number) if number in self._streams:
                stream = self._streams[number][0]
                stream.body.feed_data(event.data)
                stream.make_room(event.flow_controlled_length - len(event.data))
            case events.StreamEnded(stream_id=number) if number in self._streams:
                self._streams[number][0].body.feed_eof()
            case events.StreamReset(stream_id=number) if number in self._streams:
                self._streams[number][1].cancel()
            case events.ConnectionTerminated():
                raise ConnectionError

    def _finish(self, number: int, task: asyncio.Task[None]) -> None:
        del self._streams[number]
        if not self._leaving:
            with suppress(StreamClosedError):
                self.h2.reset_stream(number)  # which stops an upload that was refused
            self.flush()
        with suppress(asyncio.CancelledError):
            task.result()  # until this is asked, a cancelled task keeps its request in a reference cycle
