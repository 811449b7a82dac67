"""Times the champion over gRPC. The two sides of a ratio take turns, so that a noisy machine slows both."""

import io
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from served import Served, served
from subject import Asked, Subject
from timing import command_seconds, compare, gigabytes, row, seconds

from mavex import Client
from mavex.method.candidates.smolvlm import INSTRUCTION

REPEATS = 20
PEERS = ("optimum-intel", "optimum-intel-int8", "onnxruntime")
PEER_PYTHON = Path(__file__).parents[1] / ".venv-peers" / "bin" / "python"
# Each round takes every number of clients in turn, and the next round goes the other way.
CLIENTS, ROUNDS, REQUESTS = (1, 4, 16), 4, 24


def time_answers(subject: Subject) -> None:
    questions, times = subject.unseen(), defaultdict(list)
    with _serving(subject) as (server, client):
        with _peer(subject, Path(sys.executable), "stock", next(questions)) as stock:
            for _ in range(REPEATS):
                first, follow_up, other, given = islice(questions, 4)
                times["stock"].append(seconds(stock, first.photo, first.text))
                times["mavex"].append(seconds(client.ask, first.photo, first.text))
                times["second"].append(seconds(client.ask, first.photo, follow_up.text))
                times["candidate_generator"].append(seconds(client.propose, other.photo, other.text))
                candidates = list(dict.fromkeys(given.answers))[:5]
                times["answer_validator"].append(seconds(client.validate, given.photo, given.text, candidates))
        for ensemble in ("mavex", "candidate_generator", "answer_validator"):
            compare(f"`{ensemble}`, against stock candidate generation alone", times[ensemble], times["stock"])
        compare("A second question about a photo, against the first", times["second"], times["mavex"])
        _time_large_inputs(client, questions)
        _time_commands(subject, server, client, next(questions))
        row("Server memory after these", f"{gigabytes(server.pid, files=True):.1f} GB")


def time_peers(subject: Subject) -> None:
    questions = subject.unseen()
    with _serving(subject) as (_, client):
        for runtime in PEERS:
            with _peer(subject, PEER_PYTHON, runtime, next(questions)) as peer:
                pairs = [
                    (seconds(client.propose, one.photo, one.text), seconds(peer, one.photo, one.text))
                    for one in islice(questions, REPEATS)
                ]
            compare(f"`candidate_generator`, against {runtime}", *zip(*pairs, strict=True))


def time_load(subject: Subject) -> None:
    questions, spent, waits, memory = subject.unseen(), defaultdict(list), defaultdict(list), []
    with _serving(subject) as (server, client):

        def ask(clients: int) -> list[float]:
            with ThreadPoolExecutor(clients) as callers:
                return list(callers.map(lambda one: seconds(client.ask, one.photo, one.text), batch))

        batch = list(islice(questions, 8))
        ask(1)  # a new server is slower while it compiles kernels, which would count against whichever came first
        for turn in range(ROUNDS):
            for clients in CLIENTS[:: (-1) ** turn]:
                batch, start = list(islice(questions, REQUESTS)), time.perf_counter()
                waits[clients] += ask(clients)
                spent[clients].append(time.perf_counter() - start)
            memory.append(f"{gigabytes(server.pid, files=True):.2f}")
    for clients in CLIENTS:
        rates = REQUESTS / np.array(spent[clients])
        rate = f"{REQUESTS / np.mean(spent[clients]):.2f} answers/s (rounds: {rates.min():.2f} to {rates.max():.2f})"
        row(f"{clients} at once", f"{rate}; p99 {np.quantile(waits[clients], 0.99):.1f} s of {len(waits[clients])}")
    row(f"Server memory, every {len(CLIENTS) * REQUESTS} requests", f"{', '.join(memory)} GB")


def _time_large_inputs(client: Client, questions: Iterator[Asked]) -> None:
    calls = {"mavex": client.ask, "candidate_generator": client.propose, "answer_validator": client.validate}
    for ensemble, call in calls.items():
        photos, texts = [], []
        for _ in range(3):
            one, other, *more = islice(questions, 12)
            Image.open(one.photo).convert("RGB").resize((8160, 6120)).save(large := io.BytesIO(), "JPEG", quality=92)
            answers = list(dict.fromkeys(answer for asked in (one, *more) for answer in asked.answers))
            few, many = ([answers[:count]] if ensemble == "answer_validator" else [] for count in (5, 20))
            photos.append(seconds(call, large.getvalue(), one.text, *few))
            texts.append(seconds(call, other.photo, (f"{other.text} " * 99)[:1000], *many))
        row(f"`{ensemble}` on a 50-megapixel JPEG", f"{np.median(photos):.2f} s")
        row(f"`{ensemble}` on 1,000 characters{' and 20 candidates' * len(many)}", f"{np.median(texts):.2f} s")


def _time_commands(subject: Subject, server: Served, client: Client, asked: Asked) -> None:
    row("`mavex --help`", f"{np.median([command_seconds(subject.home, '--help') for _ in range(5)]):.2f} s")
    large = subject.home.reports / "large.jpg"
    Image.open(asked.photo).convert("RGB").resize((8160, 6120)).save(large, quality=92)
    for name, photo in (("a small photo", asked.photo), ("50 megapixels", large)):
        client.ask(photo, asked.text)
        beyond = [
            command_seconds(subject.home, "ask", photo, asked.text, "--url", server.url)
            - seconds(client.ask, photo, asked.text)
            for _ in range(5)
        ]
        row(f"`mavex ask` on {name}, beyond the server's time", f"{np.median(beyond):.2f} s")
    large.unlink()


@contextmanager
def _serving(subject: Subject) -> Iterator[tuple[Served, Client]]:
    start = time.perf_counter()
    with served(subject.home) as server, Client(server.url, tls=False) as client:
        row("Server start to first answer", f"{time.perf_counter() - start:.1f} s")
        yield server, client


@contextmanager
def _peer(subject: Subject, python: Path, runtime: str, warm_up: Asked) -> Iterator[Callable[[str, str], None]]:
    folders = [subject.models.folder(role) for role in ("blip", "smolvlm")]
    (cache := subject.home.cache / "peers").mkdir(exist_ok=True)
    command = [python, Path(__file__).with_name("peer.py"), runtime, *folders, INSTRUCTION, cache]
    environment, pipe = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}, subprocess.PIPE
    with (
        (subject.home.logs / f"{runtime}.log").open("wb") as log,
        subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=log, text=True) as process,
    ):

        def propose(photo: str, question: str) -> None:
            print(json.dumps([photo, question]), file=process.stdin, flush=True)
            if not process.stdout.readline():
                sys.exit(f"{runtime} failed; see {log.name}")

        for _ in range(2):
            propose(warm_up.photo, warm_up.text)
        yield propose
