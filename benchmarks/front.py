"""What the front costs and what it prevents, beside the same Triton reached through its own socket."""

import socket
import time
from collections import Counter
from pathlib import Path

import grpc
import numpy as np
import psutil
from served import Served, served
from subject import Subject
from timing import gigabytes, row, seconds
from tritonclient.grpc.service_pb2 import ModelInferRequest

from mavex.api.address import HOST
from mavex.api.limits import MAX_PHOTO_BYTES, TIMEOUT_SECONDS
from mavex.core.sample_photos import starter_photo
from mavex.supervisor.front.grpc_port import INFER
from mavex.supervisor.front.thread import GRPC_SOCKET

Call = grpc.UnaryUnaryMultiCallable
REPEATS, CALLERS = 20, 100
# What the front and Triton may each allocate while they are sent input past the limit.
CAP_BYTES = 200 * 10**6


def time_front(subject: Subject) -> None:
    with served(subject.home) as server, socket.socket() as closed:
        closed.bind((HOST, 0))
        (triton,) = (one for one in psutil.Process(server.pid).children(recursive=True) if one.name() == "tritonserver")
        urls = (server.url, f"unix:/proc/{triton.pid}/cwd/{GRPC_SOCKET}", f"{HOST}:{closed.getsockname()[1]}")
        front, bare, nobody = (grpc.insecure_channel(url).unary_unary(INFER) for url in urls)
        for size in (250_000, 5_000_000, MAX_PHOTO_BYTES):
            asked = _message(bytes(size))  # no photo, so the first member refuses it at once
            times = np.median([[seconds(_send, call, asked) for call in (front, bare)] for _ in range(REPEATS)], axis=0)
            row(f"{size / 1e6:.2f} MB to the first member and back", "{:.3f} s; Triton alone {:.3f} s".format(*times))
        _time_refusals([psutil.Process(server.pid), triton], front, nobody)
        _burst("The front", server, front)
        _burst("Triton alone", server, bare)
        row("Triton alone refuses 400 MB", f"{seconds(_send, bare, _message(bytes(400 * 10**6))):.2f} s")


def _time_refusals(capped: list[psutil.Process], front: Call, nobody: Call) -> None:
    limits = {process: process.rlimit(psutil.RLIMIT_DATA) for process in capped}
    for process, (_, hard) in limits.items():
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + CAP_BYTES, hard))
    for size in (MAX_PHOTO_BYTES + 1, 400 * 10**6, 1500 * 10**6):
        asked = _message(bytes(size))
        ending = _send(front, asked)
        times = np.median([[seconds(_send, call, asked) for call in (front, nobody)] for _ in range(5)], axis=0)
        row(f"{size / 1e6:,.0f} MB, under the cap", "{:.3f} s; to a closed port {:.3f} s; {}".format(*times, ending))
    for process, limit in limits.items():
        process.rlimit(psutil.RLIMIT_DATA, limit)


def _burst(name: str, server: Served, call: Call) -> None:
    asked = _message(starter_photo("chelsea.png").read_bytes().ljust(MAX_PHOTO_BYTES, b"\0"))
    peak = before = _memory(server)
    calls = [call.future(asked, timeout=TIMEOUT_SECONDS) for _ in range(CALLERS)]
    while not all(one.done() for one in calls):
        peak = max(peak, _memory(server))
        time.sleep(0.02)
    endings = ", ".join(f"{count} {code.name}" for code, count in Counter(one.code() for one in calls).items())
    row(f"{name}, sent {CALLERS} photos of 32 MiB at once", f"{endings}; memory rose by {peak - before:.2f} GB at most")


def _memory(server: Served) -> float:
    return gigabytes(server.pid, files=False) + sum(one.stat().st_blocks for one in Path("/dev/shm").iterdir()) * 512e-9


def _message(photo: bytes) -> bytes:
    request = ModelInferRequest(model_name="candidate_generator")
    for name, value in (("IMAGE", photo), ("QUESTION", b"What is this?")):
        request.inputs.add(name=name, datatype="BYTES", shape=[1, 1])
        request.raw_input_contents.append(len(value).to_bytes(4, "little") + value)
    return request.SerializeToString()


def _send(call: Call, message: bytes) -> str:
    ended = call.future(message, timeout=TIMEOUT_SECONDS)
    return f"{ended.code().name}: {ended.details()}"
