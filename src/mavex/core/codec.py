"""Records as MessagePack bytes, arrays included. Decoding is typed and runs no stored code."""

from typing import Any

import msgspec
import numpy as np


def _encode_array(array: Any) -> object:
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, stored: Any) -> object:
    dtype, shape, content = stored
    return np.frombuffer(content, dtype).reshape(shape)


def pack(record: object) -> bytes:
    return msgspec.msgpack.encode(record, enc_hook=_encode_array)


def unpack[T](content: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_decode_array)
