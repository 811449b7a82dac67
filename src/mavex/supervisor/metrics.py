"""The metrics port: what the answers were like, which release gave them, Triton's own metrics, and readiness."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from mavex.api.address import HOST
from mavex.api.answers import DOUBTS
from mavex.evaluation.observations import Observation

# A Triton that is stopping waits for idle connections.
CLOSE = {"Connection": "close"}


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        counter, gauge = partial(Counter, registry=self.registry), partial(Gauge, registry=self.registry)
        histogram = partial(Histogram, registry=self.registry, buckets=[tenth / 10 for tenth in range(1, 10)])
        self._answers = counter("mavex_answers", "Validated answers", ["release"])
        self._abstentions = counter("mavex_abstentions", "Answers that were not confident", ["release"])
        self._doubts = counter("mavex_doubts", "Answers that were not confident, by why", ["release", "doubt"])
        self._misses = counter("mavex_misses", "Answers with no evidence from a source", ["release", "source"])
        self._confidence = histogram("mavex_confidence", "Confidence of answers", ["release"])
        self._live = gauge("mavex_live_release", "1 for the release that answers", ["release"])
        self.restarts = counter("mavex_restarts", "Times that Triton was started again after a process died")
        self.behind = gauge("mavex_behind_record", "1 while the record is unreadable, or names another release")

    def serve(self, version: str, sources: Iterable[str]) -> None:
        """Counters start at 0, so that a rate sees their first step."""
        self._live.clear()
        self._live.labels(version).set(1)
        self._answers.labels(version)
        self._abstentions.labels(version)
        for doubt in DOUBTS:
            self._doubts.labels(version, doubt)
        for source in sources:
            self._misses.labels(version, source)

    def count(self, observation: Observation) -> None:
        if observation.doubt:
            self._doubts.labels(observation.release, observation.doubt).inc()
        self._answers.labels(observation.release).inc()
        self._abstentions.labels(observation.release).inc(not observation.confident)
        self._confidence.labels(observation.release).observe(observation.confidence)
        for source in observation.empty:
            self._misses.labels(observation.release, source).inc()


@contextmanager
def exposing(metrics: Metrics, address: tuple[str, int], triton_port: int, is_up: Callable[[], bool]) -> Iterator[None]:
    """`/metrics` and `/ready`. The second fails while Triton is not whole, or does not answer."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path not in ("/metrics", "/ready"):
                return self.send_error(HTTPStatus.NOT_FOUND)
            try:
                url = f"http://{HOST}:{triton_port}/metrics"
                triton = urllib3.request("GET", url, headers=CLOSE, timeout=5, retries=False).data
            except urllib3.exceptions.HTTPError:
                triton = b""
            if path == "/ready" and not (triton and is_up()):
                return self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.end_headers()
            self.wfile.write(generate_latest(metrics.registry) + triton if path == "/metrics" else b"ready\n")
            return None

        def log_message(self, *_: object) -> None:
            """Probes would fill the log."""

    with ThreadingHTTPServer(address, Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
