"""Sends the champion's server mixed good and bad requests, and prints how it answered and what memory it held.

    python benchmarks/soak.py --data DIR [--requests 2000]

It fails if a request ends otherwise than it should, or if memory is still growing in the second half.
"""

import argparse
import io
import json
import random
import struct
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np
import tritonclient.grpc as triton
from PIL import Image
from served import served
from subject import Asked, Subject
from timing import gigabytes, row
from tritonclient.utils import InferenceServerException

from mavex.api.limits import MAX_CANDIDATES, MAX_PHOTO_BYTES, MAX_QUESTION_CHARACTERS, TIMEOUT_SECONDS
from mavex.core.photos import FORMATS, decode
from mavex.core.records import in_split

CALLERS, ROUND = 4, 100
# Of the memory that is not mapped files, from the third quarter of the requests to the fourth.
FLAT_GIGABYTES = 0.05
OK, REFUSED, GONE = "OK", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED"


@dataclass(frozen=True)
class Request:
    tensors: dict[str, bytes]
    expected: str = OK
    ensemble: str = "mavex"
    timeout: float = TIMEOUT_SECONDS


def requests(subject: Subject) -> Iterator[Request]:
    """A quarter are good, each with a photo that no cache holds. Of the rest, one in five has a caller who leaves."""
    chance = random.Random(0)
    training = [Asked(one.photo, one.text, one.answers) for one in in_split(subject.questions, "train")]
    # A network's buffers keep the size of its longest input. If that came late, the step would read as growth.
    longest = {
        "IMAGE": Path(training[0].photo).read_bytes(),
        "QUESTION": (b"Is it a cat? " * 99)[:MAX_QUESTION_CHARACTERS],
        "CANDIDATES": json.dumps([f"a tabby cat of {years} years" for years in range(MAX_CANDIDATES)]).encode(),
    }
    yield Request(longest, ensemble="answer_validator")
    for asked in chain(subject.paired(backwards=False), cycle(training)):
        good = {"IMAGE": _photo(asked, chance), "QUESTION": asked.text.encode()}
        yield _good(good, asked, chance)
        for _ in range(3):
            yield Request(good, GONE, timeout=0.05) if chance.random() < 0.2 else _bad(good, chance)


def _photo(asked: Asked, chance: random.Random) -> bytes:
    image, large = decode(Path(asked.photo).read_bytes()), chance.random() < 0.02
    size = (8160, 6120) if large else (chance.randint(200, 900), chance.randint(200, 900))
    image.resize(size, Image.Resampling.BILINEAR).save(
        file := io.BytesIO(), "JPEG" if large else chance.choice(FORMATS)
    )
    return file.getvalue()


def _good(tensors: dict[str, bytes], asked: Asked, chance: random.Random) -> Request:
    odd = [asked.text.upper(), f'title:"{asked.text}" AND ¿é? 🐈', (f"{asked.text} " * 99)[: chance.randint(1, 1000)]]
    kinds = [
        Request(tensors),
        Request(tensors | {"QUESTION": chance.choice(odd).encode()}),
        Request(tensors, ensemble="candidate_generator"),
        Request(
            tensors | {"CANDIDATES": json.dumps([text for text in asked.answers if text.strip()][:20]).encode()},
            ensemble="answer_validator",
        ),
    ]
    return chance.choices(kinds, weights=[7, 1, 1, 1])[0]


def _bad(tensors: dict[str, bytes], chance: random.Random) -> Request:
    header = b"IHDR" + struct.pack(">II5B", 60_000, 60_000, 8, 2, 0, 0, 0)
    bomb = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    name, spoiled = chance.choice(
        [
            *(("IMAGE", one) for one in (b"", b"text", tensors["IMAGE"][:60], bomb)),
            *(("IMAGE", bytes(size)) for size in (MAX_PHOTO_BYTES, MAX_PHOTO_BYTES + 1, 10**8)),
            *(("QUESTION", one) for one in (b" ", b"caf\xe9?", b"a" * 1001, b"a" * 10**7)),
            *(("CANDIDATES", one) for one in (b"cat, dog", b"[]", b"[1]", json.dumps(["a"] * 21).encode())),
        ]
    )
    return Request(tensors | {name: spoiled}, REFUSED, "answer_validator" if name == "CANDIDATES" else "mavex")


def send(client: triton.InferenceServerClient, request: Request) -> tuple[str, str]:
    """With plain tritonclient, as `mavex.Client` would refuse most bad input itself."""
    inputs = [
        triton.InferInput(name, [1, 1], "BYTES").set_data_from_numpy(np.array([[value]], object))
        for name, value in request.tensors.items()
    ]
    try:
        client.infer(request.ensemble, inputs, client_timeout=request.timeout)
    except InferenceServerException as error:
        if (ending := error.status().removeprefix("StatusCode.")) != request.expected:
            row(f"Unexpected, for {request.tensors['QUESTION'][:60]!r}", error.message())
        return request.expected, ending
    return request.expected, OK


def soak(subject: Subject, count: int = 2000) -> None:
    waiting, endings, memory = requests(subject), Counter(), []
    with (
        served(subject.home) as server,
        triton.InferenceServerClient(server.url) as client,
        ThreadPoolExecutor(CALLERS) as callers,
    ):
        for _ in range(count // ROUND):
            # Single readings differ by 0.2 GB, with the requests in flight and the time since the heap was trimmed.
            for ending in callers.map(lambda request: send(client, request), islice(waiting, ROUND)):
                endings[ending] += 1
                memory.append([gigabytes(server.pid, files=files) for files in (False, True)])
            medians = "{:.2f} GB; {:.2f} with mapped files".format(*np.median(memory[-ROUND:], axis=0))
            row(f"Memory in the {ROUND} requests up to {endings.total():,}", medians)
        endings.update([send(client, next(request for request in waiting if request.expected == OK))])
    for (expected, ending), times in sorted(endings.items()):
        row(f"Should be {expected}", f"{times:,} were {ending}")
    third, fourth = (np.median(quarter) for quarter in np.split(np.array(memory)[:, 0], 4)[2:])
    row("Growth from the third quarter to the fourth", f"{fourth - third:+.2f} GB")
    if any(expected != ending for expected, ending in endings) or fourth - third > FLAT_GIGABYTES:
        sys.exit("the soak failed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the data folder that the champion was trained on")
    parser.add_argument("--requests", type=int, default=2000)
    options = parser.parse_args()
    soak(Subject(options.data.resolve()), options.requests)
