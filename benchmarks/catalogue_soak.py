"""Asks a catalogue's questions from four callers, while processes are killed and two releases take turns.

    python benchmarks/catalogue_soak.py FOLDER [--minutes 6]

The champion and the previous release must be of FOLDER, which has `labelled/questions.jsonl`. It fails on an answer
that is not the one that its release gives when all is quiet, on any error but an outage, on an outage or a call of more
than a minute, and on memory that keeps growing. The last two fifths have no kills, as a restart would hide growth.
"""

import argparse
import json
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from timing import gigabytes, row

from mavex import Client, InvalidInputError, TimedOutError, UnavailableError
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import Registry
from mavex.release.deployment import require_current
from mavex.storage.home import Home

CALLERS, LIMIT_SECONDS, GROWTH_GIGABYTES = 4, 60, 0.1


def promote(home, version):
    Reconciler(home, Registry(home)).promote(version, "soak", "for the soak", override=True)


def said(answer):
    return answer.answer, answer.doubt, answer.item and answer.item.name, answer.candidates[0].evidence[:1]


def soak(home, server, client, asked, seconds):
    record, expected, counts, answered, memory = require_current(home), {}, Counter(), [], []
    versions, chance = [record.previous.version, record.live.version], random.Random(0)
    for version in versions:
        promote(home, version)
        while client.ask(*asked[0]).release != version:
            time.sleep(0.5)
        expected[version] = {call: said(client.ask(*call)) for call in asked}
    start = time.monotonic()

    def call(_):
        while time.monotonic() < start + seconds:
            photo, question = one = chance.choice(asked)
            try:
                answer = client.ask(photo.read_bytes()[:999] if (bad := chance.random() < 0.1) else photo, question)
                assert not bad and said(answer) == expected[answer.release][one], (one, answer)
                answered.append(time.monotonic())
                counts["answered"] += 1
            except InvalidInputError:
                assert bad
                counts["refused as bad input"] += 1
            except UnavailableError as error:
                assert not isinstance(error, TimedOutError)
                counts["unavailable"] += 1
                time.sleep(1)

    with ThreadPoolExecutor(CALLERS) as threads:
        callers = threads.map(call, range(CALLERS))
        while time.monotonic() < start + 0.6 * seconds - LIMIT_SECONDS / 2:
            promote(home, versions[counts["promotions"] % 2])
            time.sleep(chance.uniform(2, 25))
            chance.choice(server.children(recursive=True)).kill()
            counts.update(["promotions", "kills"])
            killed = time.monotonic()
            while not answered or answered[-1] < killed + 5:
                assert time.monotonic() < killed + LIMIT_SECONDS + 5
                time.sleep(0.5)
        while time.monotonic() < start + seconds:
            memory.append(gigabytes(server.pid, files=False))
            time.sleep(2)
        list(callers)
    differing = sum(len({expected[version][one] for version in versions}) > 1 for one in asked)
    row("Questions that the two releases answer differently", f"{differing} of {len(asked)}")
    for name, count in counts.items():
        row(name.capitalize(), count)
    outage, quarters = np.diff(answered).max(), list(map(np.median, np.array_split(memory, 4)))
    row("The longest time without an answer", f"{outage:.0f} s")
    row("Memory after the last kill, by quarter", ", ".join(f"{one:.2f} GB" for one in quarters))
    assert outage < LIMIT_SECONDS and quarters[3] - quarters[2] < GROWTH_GIGABYTES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=6)
    parser.add_argument("--questions", type=int, default=12)
    options = parser.parse_args()
    labelled = options.folder / "labelled"
    rows = map(json.loads, (labelled / "questions.jsonl").read_text().splitlines()[: options.questions])
    asked, ports = [(labelled / one["image"], one["question"]) for one in rows], ("grpc", "http", "metrics")
    command = [Path(sys.executable).with_name("mavex"), "serve", *(f"--{name}-port=0" for name in ports)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with Client(
                re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0], LIMIT_SECONDS, tls=False
            ) as client:
                soak(Home.from_environment(), psutil.Process(process.pid), client, asked, 60 * options.minutes)
        finally:
            process.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
