"""Reads the names and sizes of a request's tensors from as much of it as has arrived.

What is malformed has no sizes here, and is left for Triton to refuse.
"""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from tritonclient.grpc.service_pb2 import InferTensorContents, ModelInferRequest

from mavex.api.errors import InvalidInputError

_NAME, _CONTENTS = (
    getattr(ModelInferRequest.InferInputTensor, f"{name}_FIELD_NUMBER") for name in ("NAME", "CONTENTS")
)
# A BYTES tensor starts with its element's length.
_LENGTH_BYTES = 4
# Far more than a question has. Millions of empty ones fit in a message, and would cost Triton seconds.
_MAX_FIELDS = 64


class _Parameters(msgspec.Struct):
    binary_data_size: int = 0


class _Input(msgspec.Struct):
    name: str
    parameters: _Parameters = msgspec.field(default_factory=_Parameters)


class _Header(msgspec.Struct):
    inputs: list[_Input]


def http_sizes(json_bytes: int, start: bytes) -> Iterator[tuple[str, int]]:
    with suppress(msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        for tensor in msgspec.json.decode(start[:json_bytes], type=_Header).inputs:
            yield tensor.name, tensor.parameters.binary_data_size - _LENGTH_BYTES


def grpc_sizes(start: bytes) -> Iterator[tuple[str, int]]:
    """Contents are either raw, after all the inputs and in their order, or inside each input."""
    names = []
    for number, size, content in _fields(memoryview(start)):
        if number == ModelInferRequest.INPUTS_FIELD_NUMBER:
            parts = {part: value for part, _, value in _fields(content)}
            names.append(name := bytes(parts.get(_NAME, b"")).decode(errors="replace"))
            for part, length, _ in _fields(parts.get(_CONTENTS, memoryview(b""))):
                if part == InferTensorContents.BYTES_CONTENTS_FIELD_NUMBER:
                    yield name, length
        elif number == ModelInferRequest.RAW_INPUT_CONTENTS_FIELD_NUMBER and names:
            yield names.pop(0), size - _LENGTH_BYTES


def _fields(message: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    """The number, declared length and bytes so far of each field. Protobuf's own parser needs the whole message."""
    with suppress(EOFError):
        for _ in range(_MAX_FIELDS):
            key, message = _varint(message)
            size, message = _varint(message)
            if key % 8 == 2:  # the one other type in a question is a number, which has now been passed
                yield key // 8, size, message[:size]
                message = message[size:]
        raise InvalidInputError(f"the request has {_MAX_FIELDS} fields or elements, or more; it may hold one question")


def _varint(content: memoryview) -> tuple[int, memoryview]:
    value = 0
    for place, byte in enumerate(content[:10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, content[place + 1 :]
    raise EOFError
