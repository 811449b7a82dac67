"""The real front, before a stand-in for Triton. The end-to-end tests put it before the real one."""

import gc
import gzip
import io
import threading
import time
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from types import SimpleNamespace

import grpc
import pytest
import urllib3
from hyperframe.frame import GoAwayFrame
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from stand_in import StatusError, echo, serving
from tritonclient.grpc.service_pb2 import ModelStreamInferResponse
from waiting import until
from wire import INFER, Caller, framed, http_request, message, post

from loopback.ports import free_ports
from mavex import Client, InvalidInputError, MavexError, OverloadedError, TimedOutError, UnavailableError
from mavex.api.limits import MAX_PHOTO_BYTES
from mavex.supervisor.channel import CALL
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.front import admission, http2
from mavex.supervisor.front.sizes import grpc_sizes, http_sizes
from mavex.supervisor.front.thread import GRPC_SOCKET, running_front

Image.new("RGB", (3, 2)).save(_file := io.BytesIO(), "PNG")
PHOTO = _file.getvalue()
GOOD = {"IMAGE": PHOTO, "QUESTION": b"Is it black?"}
LARGE = 40 * 2**20
OVERSIZED = [
    ("IMAGE", MAX_PHOTO_BYTES + 1, "the photo has 33,554,433 bytes"),
    ("IMAGE", LARGE, "the photo has 41,943,040 bytes"),
    ("QUESTION", 10**6, "the question has 1,000,000 bytes"),
    ("CANDIDATES", LARGE, "the candidates have 41,943,040 bytes"),
    ("OTHER", LARGE, "the request has more than 33,685,504 bytes"),
]


@pytest.fixture
def front(tmp_path_factory, caplog):
    """The stand-in answers only while `go` is set."""
    folder, (port, http), go = tmp_path_factory.mktemp("front"), free_ports(2), threading.Event()
    go.set()
    (up := threading.Event()).set()
    with (
        serving(lambda *asked: go.wait(60) and echo(*asked), socket=folder / GRPC_SOCKET) as triton,
        running_front(folder, Exposure(), port, http, up.is_set) as running,
        grpc.insecure_channel(url := f"127.0.0.1:{port}") as channel,
        Client(url, tls=False) as client,
    ):
        yield SimpleNamespace(
            port=port,
            http=http,
            go=go,
            up=up,
            triton=triton,
            running=running,
            before=counted(running),
            marks=folder / CALL,
            channel=channel,
            infer=channel.unary_unary(INFER),
            client=client,
        )
        go.set()
    assert [record.getMessage() for record in caplog.get_records("call") if record.name == "asyncio"] == []


def counted(running):
    (metric,) = running.admission.refusals.collect()
    return Counter({one.labels["reason"]: one.value for one in metric.samples if one.name.endswith("total")})


def refusals(front):
    """Once Feast has been imported, Prometheus shares the values of a name among a process's counters."""
    return counted(front.running) - front.before


@pytest.mark.parametrize("compression", [None, grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_the_largest_photo_passes_whole(front, compression):
    asked = message(**GOOD | {"IMAGE": PHOTO.ljust(MAX_PHOTO_BYTES, b"\0")})
    assert b'"3x2"' in front.infer(asked, compression=compression)


@pytest.mark.parametrize("way", ["raw", "inline", "gzip"])
@pytest.mark.parametrize(("name", "size", "refusal"), OVERSIZED)
def test_an_oversized_field_is_named_and_never_reaches_triton(front, way, name, size, refusal):
    asked = message(**GOOD | {"IMAGE": bytes(10**6)} | {name: bytes(size)}, inline=way == "inline")
    with pytest.raises(grpc.RpcError, match=refusal) as raised:
        front.infer(asked, compression=grpc.Compression.Gzip if way == "gzip" else None)
    assert (raised.value.code(), front.triton.asked) == (grpc.StatusCode.INVALID_ARGUMENT, [])
    assert refusals(front) == {"invalid": 1}


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(("name", "size", "refusal"), OVERSIZED)
def test_it_is_named_over_http_too(front, compressed, name, size, refusal):
    body, headers = http_request(**GOOD | {name: bytes(size)})
    if compressed:
        body, headers = gzip.compress(body, 1), headers | {"Content-Encoding": "gzip"}
    reply = post(front.http, body, headers)
    assert (reply.status, reply.json()["error"][: len(refusal)]) == (400, refusal)


@pytest.mark.parametrize(
    ("headers", "refusal"),
    [({"Content-Encoding": "br"}, "gzip or deflate"), ({"Inference-Header-Content-Length": "-1"}, "must be a number")],
)
def test_http_headers_that_cannot_be_followed_are_named(front, headers, refusal):
    reply = post(front.http, b"anything", headers)
    assert (reply.status, refusal in reply.json()["error"]) == (400, True)


def test_the_refusal_does_not_wait_for_the_rest_of_the_message(front):
    caller = Caller(front.port)
    with closing(caller.socket):
        number = caller.begin(framed(message(**GOOD | {"IMAGE": bytes(LARGE)}))[:200])
        assert caller.ending(number)[:2] == (3, "the photo has 41,943,040 bytes; the limit is 33,554,432")


def test_refusals_harm_no_other_call_on_their_connection(front):
    bad, good = message(**GOOD | {"IMAGE": bytes(LARGE)}), message(**GOOD | {"IMAGE": PHOTO + bytes(3 * 10**6)})
    calls = [front.infer.future(asked) for asked in (bad, good) * 8]
    assert [call.code().name for call in calls] == ["INVALID_ARGUMENT", "OK"] * 8


def test_a_stream_goes_on_after_a_refusal(front):
    asked = [message(**GOOD), message(**GOOD | {"IMAGE": bytes(LARGE)}), message(**GOOD)]
    call = front.channel.stream_stream(INFER.replace("ModelInfer", "ModelStreamInfer"))
    replies = [ModelStreamInferResponse.FromString(reply) for reply in call(iter(asked), timeout=60)]
    assert [reply.infer_response.model_name or reply.error_message[:13] for reply in replies] == [
        "mavex",
        "the photo has",
        "mavex",
    ]


def test_past_the_bound_callers_are_refused_at_once_and_health_checks_are_not(front):
    front.go.clear()
    calls = [front.infer.future(message(**GOOD)) for _ in range(admission.MAX_REQUESTS)]
    until(lambda: len(front.triton.asked) == len(calls))
    with pytest.raises(OverloadedError):
        front.client.ask(PHOTO, "Now?")
    assert post(front.http, *http_request(**GOOD)).status == 503
    assert front.channel.unary_unary(INFER.replace("ModelInfer", "ServerLive"))(b"")
    front.go.set()
    assert {call.code().name for call in calls} == {"OK"}
    assert (front.client.ask(PHOTO, "Now?").answer, refusals(front)) == ("Now", {"overload": 2})


def test_large_requests_meet_a_bound_on_bytes(front, monkeypatch):
    monkeypatch.setattr(admission, "MAX_HELD_BYTES", 10 * 2**20)
    front.go.clear()
    calls = [front.infer.future(message(**GOOD | {"IMAGE": PHOTO + bytes(3 * 2**20)})) for _ in range(10)]
    until(lambda: sum(call.done() for call in calls) == 7)
    calls.append(front.infer.future(message(**GOOD)))
    until(lambda: len(front.triton.asked) == 4)
    front.go.set()
    assert sorted(call.code().name for call in calls) == ["OK"] * 4 + ["UNAVAILABLE"] * 7


@pytest.mark.parametrize("how", ["reset", "hang up"])
def test_a_caller_who_goes_loses_its_mark_and_keeps_its_place_until_triton_is_done(front, how):
    front.go.clear()
    caller = Caller(front.port)
    with closing(caller.socket):
        numbers = [caller.begin(framed(message(**GOOD)), end_stream=True) for _ in range(admission.MAX_REQUESTS)]
        caller.flush()
        until(lambda: len(front.triton.asked) == len(numbers))
        assert len([*front.marks.iterdir()]) == len(numbers)
        for number in numbers:
            caller.h2.reset_stream(number)
        caller.flush() if how == "reset" else caller.socket.close()
        until(lambda: not any(front.marks.iterdir()))
    with pytest.raises(OverloadedError):
        front.client.ask(PHOTO, "Now?")
    front.go.set()
    until(lambda: front.infer.future(message(**GOOD)).code().name == "OK")


def test_no_caller_waits_for_ever(front, monkeypatch):
    monkeypatch.setattr(admission, "WAIT_SECONDS", 0.1)
    front.go.clear()
    with pytest.raises(TimedOutError):
        front.client.ask(PHOTO, "Now?")
    assert [*front.marks.iterdir()] == []


def test_a_mark_that_cannot_be_written_fails_no_answer(front):
    front.marks.symlink_to("nowhere")
    assert front.client.ask(PHOTO, "Now?").answer == "Now"


def test_calls_that_are_reset_as_they_begin_leave_the_connection_working(front):
    caller = Caller(front.port)
    with closing(caller.socket):
        for _ in range(300):
            caller.h2.reset_stream(caller.begin(b"\0"))
        assert caller.ending(caller.begin(framed(message(**GOOD)), end_stream=True, pad_length=200))[0] == 0


def test_a_stalled_upload_loses_its_place(front, monkeypatch):
    monkeypatch.setattr(admission, "STALL_SECONDS", 0.1)
    caller = Caller(front.port)
    with closing(caller.socket):
        assert caller.ending(caller.begin(framed(message(**GOOD))[:-1]))[0] == 4
    assert refusals(front) == {"timeout": 1}


def test_a_reply_longer_than_the_callers_window_arrives_whole(front):
    front.triton.answer = lambda question, image, _: echo(question, image, ["a" * 10**5])
    caller = Caller(front.port)
    with closing(caller.socket):
        status, _, reply = caller.ending(caller.begin(framed(message(**GOOD)), end_stream=True))
    assert (status, reply) == (0, front.infer(message(**GOOD)))


def test_what_is_no_grpc_call_is_refused(front):
    caller = Caller(front.port)
    with closing(caller.socket):
        assert caller.ending(caller.begin(b"", "/", end_stream=True))[:2] == (12, "this port speaks gRPC")
        assert caller.ending(caller.begin(b"\0\0", end_stream=True))[:2] == (3, "the call holds no request")
        assert caller.ending(caller.begin(framed(b""), "/no.Such/Call", end_stream=True))[0] == 12
    with pytest.raises(urllib3.exceptions.ProtocolError):
        post(front.port, *http_request(**GOOD))
    assert front.client.ask(PHOTO, "Now?").answer == "Now"


def test_tritons_refusals_pass_through_and_its_faults_stay_in_the_log(front):
    def fail(question, *_):
        if question == "Refused?":
            raise StatusError(grpc.StatusCode.NOT_FOUND, "100% absent:\r\n🐈")
        raise StatusError(grpc.StatusCode.INTERNAL, 'Traceback: File "/srv/mavex/member.py"')

    front.triton.answer = fail
    with pytest.raises(MavexError, match="failed: 100% absent:\r\n🐈"):
        front.client.ask(PHOTO, "Refused?")
    with pytest.raises(MavexError, match=r"failed: it could not answer this request; its log says why$"):
        front.client.ask(PHOTO, "Why?")


def test_while_triton_is_down_callers_and_health_checks_are_told_so(front):
    front.up.clear()
    with pytest.raises(UnavailableError, match="is restarting"):
        front.client.ask(PHOTO, "Now?")
    assert urllib3.request("GET", f"http://127.0.0.1:{front.http}/v2/health/ready").status == 503
    front.up.set()
    assert front.client.ask(PHOTO, "Now?").answer == "Now"


@pytest.mark.parametrize(("size", "uploads"), [(MAX_PHOTO_BYTES - 1000, 16), (10**5, admission.MAX_REQUESTS)])
def test_uploads_that_trickle_give_way_to_another_caller(front, monkeypatch, size, uploads):
    monkeypatch.setattr(admission, "STEP_SECONDS", 0.2)
    caller, start = Caller(front.port), framed(message(**GOOD | {"IMAGE": bytes(size)}))[:200]
    with closing(caller.socket):
        numbers = [caller.begin(start) for _ in range(uploads)]
        for _ in range(10):
            for number in numbers:
                caller.h2.send_data(number, b"\0")
            caller.flush()
            time.sleep(0.05)
        assert front.client.ask(PHOTO + bytes(10**6), "Now?").answer == "Now"
        assert caller.ending(numbers[0])[:2] == (14, "Exceeds maximum queue size")


def test_a_callers_graceful_goaway_lets_its_calls_finish(front):
    front.go.clear()
    caller = Caller(front.port)
    with closing(caller.socket):
        number = caller.begin(framed(message(**GOOD)), end_stream=True)
        caller.flush()
        until(lambda: front.triton.asked)
        caller.socket.sendall(GoAwayFrame().serialize())
        post(front.http, b"", {})  # by its end, the front has read the frame
        front.go.set()
        assert caller.ending(number)[0] == 0


def test_an_old_connection_is_renewed_and_no_call_fails(front, monkeypatch):
    monkeypatch.setattr(http2, "MAX_AGE_SECONDS", 0.05)
    seen, made = [], http2.Connection.connection_made
    monkeypatch.setattr(http2.Connection, "connection_made", lambda *both: seen.append(1) or made(*both))
    front.triton.answer = lambda *asked: time.sleep(0.03) or echo(*asked)
    assert {front.client.ask(PHOTO, "Now?").answer for _ in range(20)} == {"Now"}
    assert len(seen) > 3


def test_a_request_is_freed_when_it_ends_without_waiting_for_the_collector(front):
    asked = [message(**GOOD | {"IMAGE": start + bytes(8 * 2**20)}) for start in (PHOTO, b"no photo")]
    gc.disable()
    tracemalloc.start()
    try:
        for timeout in (None, 0.01, 0.03, 0.1):
            for one in asked * 3:
                with suppress(grpc.RpcError):
                    front.infer(one, timeout=timeout)
        ours = [tracemalloc.Filter(True, "*/mavex/supervisor/*"), tracemalloc.Filter(True, "*/asyncio/*")]
        until(lambda: sum(one.size for one in tracemalloc.take_snapshot().filter_traces(ours).traces) < 2**20, 30)
    finally:
        tracemalloc.stop()
        gc.enable()


def test_draining_finishes_calls_in_flight_and_refuses_new_ones(front):
    front.go.clear()
    call = front.infer.future(message(**GOOD))
    until(lambda: front.triton.asked)
    with ThreadPoolExecutor() as threads:
        drained = threads.submit(front.running.drain)
        until(lambda: post(front.http, b"", {}).json()["error"] == "the server is stopping")
        with pytest.raises(UnavailableError):
            front.client.ask(PHOTO, "Now?")
        assert not drained.done()
        front.go.set()
    assert call.code().name == "OK"


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.text(min_size=1).filter("inline".__ne__), st.integers(0, 20_000), max_size=4), st.data())
def test_any_start_of_a_request_gives_a_start_of_its_sizes(sizes, data):
    values = {name: bytes(size) for name, size in sizes.items()}
    body, headers = http_request(**values)
    for whole, read in (
        (message(**values), grpc_sizes),
        (message(**values, inline=True), grpc_sizes),
        (body, lambda start: http_sizes(int(*headers.values()), start)),
    ):
        assert [*read(whole)] == [*sizes.items()]
        found = [*read(whole[: data.draw(st.integers(0, len(whole)))])]
        assert found == [*sizes.items()][: len(found)]


@settings(derandomize=True, deadline=None)
@given(st.binary())
def test_malformed_requests_are_refused_or_left_to_triton(content):
    with suppress(InvalidInputError):
        assert all(isinstance(size, int) for _, size in (*http_sizes(len(content), content), *grpc_sizes(content)))


def test_a_request_of_many_tensors_is_refused():
    with pytest.raises(InvalidInputError, match="one question"):
        list(grpc_sizes(message(**{f"IMAGE{place}": b"" for place in range(64)})))
