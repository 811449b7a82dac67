"""Looks into a Triton through its HTTP port, which is on loopback and so needs no certificate."""

import struct
from typing import Any

import msgspec
import urllib3

from mavex.data.starter import starter_photo
from mavex.errors import MavexError
from mavex.server.address import HOST
from mavex.server.channel import TRIAL

TIMEOUT_SECONDS = 120
# A Triton that is stopping waits for idle connections, in the time that it has to finish its calls.
CLOSE = {"Connection": "close"}


class Probe:
    def __init__(self, port: int, timeout: float = TIMEOUT_SECONDS) -> None:
        self._pool = urllib3.HTTPConnectionPool(HOST, port, timeout=timeout, headers=CLOSE, retries=False)

    def is_ready(self, name: str) -> bool:
        """Raises if the model failed to load."""
        for model in self._call("POST", "/v2/repository/index"):
            if model["name"] == name and model.get("state") == "UNAVAILABLE":
                raise MavexError(f"Triton could not load {name}: {cause_in(model['reason']) or model['reason'][:300]}")
            if model["name"] == name and model.get("state") == "READY":
                return True
        return False

    def members_of(self, ensemble: str) -> set[str]:
        steps = self._call("GET", f"/v2/models/{ensemble}/config")["ensemble_scheduling"]["step"]
        return {step["model_name"] for step in steps}

    def ask(self, ensemble: str) -> None:
        """A real question. Triton's own readiness does not prove that it can answer one."""
        values = {"IMAGE": starter_photo("coffee.png").read_bytes(), "QUESTION": b"What is in this cup?"}
        tensors = {name: struct.pack("<I", len(value)) + value for name, value in values.items()}
        inputs = [
            {"name": name, "shape": [1, 1], "datatype": "BYTES", "parameters": {"binary_data_size": len(tensor)}}
            for name, tensor in tensors.items()
        ]
        header = msgspec.json.encode({"id": TRIAL, "inputs": inputs})
        length = CLOSE | {"Inference-Header-Content-Length": str(len(header))}
        self._call("POST", f"/v2/models/{ensemble}/infer", body=header + b"".join(tensors.values()), headers=length)

    def _call(self, method: str, path: str, **request: Any) -> Any:
        try:
            reply = self._pool.request(method, path, **request)
        except urllib3.exceptions.HTTPError as error:
            raise MavexError(f"Triton does not answer: {error}") from None
        if reply.status != 200:
            raise MavexError(f"Triton failed: {reply.data[:300].decode(errors='replace')}")
        return reply.json()


def cause_in(text: str) -> str:
    """The message of an expected failure, out of a member's traceback."""
    return text.partition("MavexError: ")[2].partition("\n")[0].strip(" |")
