"""Each member's `model.py`. It runs in Triton's own Python 3.12, which has only NumPy and msgspec.

It starts `member.py` in the product's Python, and passes requests and replies over a socket, as MessagePack.
"""

import json
import os
import socket
import subprocess
import threading
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import triton_python_backend_utils as backend
from msgspec import msgpack


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        parameters = json.loads(arguments["model_config"])["parameters"]
        values = [parameters[name]["string_value"] for name in ("member", "release", "workers")]
        ours, theirs = socket.socketpair()
        with theirs:
            command = [*json.loads(os.environ["MAVEX_MEMBER"]), f"{arguments['model_repository']}/1", *values]
            self._member = subprocess.Popen([*command, str(theirs.fileno())], pass_fds=[theirs.fileno()])
        self._line = Connection(ours.detach())
        if failure := self._line.recv_bytes().decode():
            self._member.wait()
            raise RuntimeError(failure)
        threading.Thread(target=self._end_with_member, daemon=True).start()

    def execute(self, requests: list[Any]) -> list[Any]:
        self._line.send_bytes(msgpack.encode([_describe(request) for request in requests]))
        return [_response(**reply) for reply in msgpack.decode(self._line.recv_bytes())]

    def finalize(self) -> None:
        self._line.close()
        self._member.wait()

    def _end_with_member(self) -> None:
        self._member.wait()
        if not self._line.closed:
            os._exit(1)


def _describe(request: Any) -> dict[str, Any]:
    return {
        "id": request.request_id(),
        "parameters": json.loads(request.parameters()),
        "timeout": request.timeout() / 1e6,
        "inputs": {tensor.name(): bytes(tensor.as_numpy().item()) for tensor in request.inputs()},
        "outputs": list(request.requested_output_names()),
    }


def _response(outputs: dict[str, bytes | float], code: str, message: str) -> Any:
    if code:
        return backend.InferenceResponse(error=backend.TritonError(message, getattr(backend.TritonError, code)))
    arrays = {
        name: np.array([[one]], object if isinstance(one, bytes) else np.float32) for name, one in outputs.items()
    }
    return backend.InferenceResponse([backend.Tensor(name, array) for name, array in arrays.items()])
