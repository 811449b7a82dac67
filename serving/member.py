"""What the members share: finding their release, and turning tensors into values and back."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as backend

from mavex.errors import InvalidInputError
from mavex.heap import trim_now_and_then
from mavex.server.channel import seconds_waited
from mavex.server.deployment import RELEASE


def find_release(arguments: Mapping[str, str]) -> tuple[Path, str]:
    """The folder and version of the release that this member was built for."""
    version = json.loads(arguments["model_config"])["parameters"]["release"]["string_value"]
    return Path(arguments["model_repository"], "1", RELEASE), version


def read(request: Any, name: str) -> bytes:
    return bytes(backend.get_input_tensor_by_name(request, name).as_numpy().item())


def has(request: Any, name: str) -> bool:
    return backend.get_input_tensor_by_name(request, name) is not None


def response(**outputs: bytes | float) -> Any:
    arrays = {
        name: np.array([[value]], object if isinstance(value, bytes) else np.float32) for name, value in outputs.items()
    }
    return backend.InferenceResponse([backend.Tensor(name, array) for name, array in arrays.items()])


def respond(request: Any, handle: Callable[[Any], Any], timeout: float = 0) -> Any:
    """Bad input fails its own request as INVALID_ARGUMENT. An exception would fail the whole batch as INTERNAL."""
    trim_now_and_then()
    if (waited := seconds_waited(json.loads(request.parameters()))) is None:
        return _failure("the caller has gone", backend.TritonError.CANCELLED)
    if 0 < timeout < waited:
        return _failure("Request timeout expired", backend.TritonError.UNAVAILABLE)  # as Triton's own queues say it
    try:
        return handle(request)
    except InvalidInputError as error:
        return _failure(str(error), backend.TritonError.INVALID_ARG)


def _failure(message: str, code: object) -> Any:
    return backend.InferenceResponse(error=backend.TritonError(message, code))
