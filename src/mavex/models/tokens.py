"""Tokenizers, set up so that users' text stays text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from mavex.api.errors import MavexError
from mavex.core.records import Array


def load_tokenizer(folder: Path, max_length: int | None = None) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # "[SEP]" or "<image>" in a question is spelt out, not read as a control token.
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if max_length:
        tokenizer.enable_truncation(max_length)
    return tokenizer


def token_id(tokenizer: Tokenizer, token: str) -> int:
    if (found := tokenizer.token_to_id(token)) is None:
        raise MavexError(f"a pretrained model's tokenizer has no {token}; check the config's `models`")
    return found


def pad(rows: Sequence[Sequence[int]], value: int, length: int | None = None) -> Array:
    padded = np.full((len(rows), length or max(map(len, rows))), value, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded
