"""A model behind an OpenAI-compatible endpoint, such as vLLM's, Ollama's or llama.cpp's."""

import base64
import math
import os
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

import msgspec
import urllib3
from msgspec import Struct
from PIL import Image

from mavex.api.errors import ENDPOINT, EndpointError
from mavex.core.photos import as_jpeg
from mavex.core.sameness import answer_key
from mavex.models.chat.conversation import as_answer
from mavex.models.chat.settings import Endpoint

PHOTO_SIDE, MAX_REPLY_BYTES = 1024, 2**20
# With these, a server says that it is busy or still loading.
PASSING, PAUSES = (408, 429, 502, 503, 504), (0.5, 2.0)
# The chance that is taken for an answer with no log-probabilities, and the share of the rest that another answer gets.
ASSUMED, RIVAL = 0.6, 0.05


class _Token(Struct):
    logprob: float


class _Tokens(Struct):
    content: list[_Token] | None = None


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    logprobs: _Tokens | None = None


class _Completion(Struct):
    choices: list[_Choice]


class _Reply(NamedTuple):
    text: str
    chance: float

    def score(self, answers: Sequence[Sequence[str]]) -> list[float]:
        """The protocol cannot score another's answer, so each gets a share of what its own leaves."""
        written, rest = answer_key(self.text), RIVAL * min(max(1 - self.chance, 1e-2), self.chance)
        return [math.log(self.chance if written in map(answer_key, texts) else rest) for texts in answers]


class EndpointChat:
    """It follows no redirect and uses no proxy, so a request goes only where config says."""

    def __init__(self, role: str, settings: Endpoint) -> None:
        self._role, self._settings, self._pool = role, settings, urllib3.PoolManager(retries=False)
        self._variable = f"MAVEX_{role.upper()}_KEY"
        self._key = os.environ.get(self._variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise self._failure(f"has a key in {self._variable} that no header can hold")

    def ask(self, prompt: str, image: Image.Image | None, max_tokens: int) -> _Reply:
        content: object = prompt
        if image:
            url = f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(image, PHOTO_SIDE)).decode()}"
            content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": prompt}]
        request = {"model": self._settings.model, "messages": [{"role": "user", "content": content}]}
        options = {"temperature": 0, "max_tokens": max_tokens}
        if self._settings.log_probabilities:
            options["logprobs"] = True
        reply = self._post(msgspec.json.encode(request | options))
        try:
            choice = msgspec.json.decode(reply, type=_Completion).choices[0]
        except msgspec.MsgspecError, UnicodeDecodeError, IndexError:
            raise self._failure("did not reply with a chat completion; check its url") from None
        written = choice.message.content or ""
        if not written.strip() or "<think>" in written.rpartition("</think>")[2]:
            raise self._failure(f"wrote no answer in {max_tokens} tokens; if the model thinks first, turn that off")
        tokens = choice.logprobs.content if choice.logprobs else None
        chance = math.exp(min(max(sum(token.logprob for token in tokens), -20), 0)) if tokens else ASSUMED
        return _Reply(as_answer(written), chance)

    def _post(self, body: bytes) -> bytes:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        url, deadline = f"{self._settings.url.rstrip('/')}/chat/completions", time.monotonic() + self._settings.timeout
        for pause in (*PAUSES, math.inf):
            try:
                timeout = urllib3.Timeout(total=max(deadline - time.monotonic(), 0.01))
                with self._pool.request(
                    "POST", url, body, headers=headers, timeout=timeout, preload_content=False
                ) as reply:
                    content = self._read(reply, deadline)
            except (
                urllib3.exceptions.NewConnectionError,
                urllib3.exceptions.ProtocolError,
                urllib3.exceptions.SSLError,
            ):
                fault = "cannot be reached"
            except urllib3.exceptions.TimeoutError:
                raise self._failure(f"gave no answer in {self._settings.timeout:g} seconds") from None
            else:
                if reply.status == HTTPStatus.OK:
                    return content
                fault, asked = self._explain(reply.status, content), reply.headers.get("Retry-After", "")
                pause = max(pause, int(asked) if asked.isdecimal() else 0) if reply.status in PASSING else math.inf
            if time.monotonic() + pause > deadline:
                break
            time.sleep(pause)
        raise self._failure(fault)

    def _read(self, reply: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
        content = b""
        while len(content) < MAX_REPLY_BYTES and (more := reply.read1(2**16)):
            if time.monotonic() > deadline:
                raise urllib3.exceptions.TimeoutError
            content += more
        return content

    def _explain(self, status: int, content: bytes) -> str:
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return f"refused the key (HTTP {status}); set {self._variable}"
        said = " ".join(content.decode(errors="replace").split())
        # A server's own fault may come with a traceback.
        return f"answered HTTP {status}" + f": {said.replace(self._key or chr(0), '')[:200]}" * (status < 500)

    def _failure(self, fault: str) -> EndpointError:
        return EndpointError(f"the {self._role}{ENDPOINT}{fault}")
