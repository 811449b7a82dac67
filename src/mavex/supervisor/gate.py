"""Runs the serving gate: a Triton of its own must give the release's offline answers, and in time."""

import time
from collections.abc import Iterator, Sequence

from msgspec import structs

from mavex.api.client import Client
from mavex.core import progress
from mavex.core.records import Question, in_split
from mavex.data.ingest import cap
from mavex.evaluation.gates import serving
from mavex.evaluation.gates.verdict import Check, Verdict
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server
from mavex.training.features import answer_questions
from mavex.training.gates import record_verdict
from mavex.training.photos import photo_of


def check_serving(home: Home, registry: Registry, version: str, questions: Sequence[Question]) -> Verdict:
    release, folder = registry.identify(version), fetch_release(home, registry, version)
    settings = read_release(folder).recipe.config.release.serving
    asked = cap(in_split(questions, "calibration"), settings.questions)

    def checks() -> Iterator[Check]:
        # A server knows neither a question's data set nor its photo's id, which keep a generator or an example out.
        anonymous = [structs.replace(question, dataset="", image_id=None) for question in asked]
        offline, served, seconds = answer_questions(home, folder, version, anonymous), [], []
        with running_server(home, release, Ports(), on_trial=True) as server, Client(server.url, tls=False) as client:
            for question in progress.track("Serving gate", asked):
                photo, start = photo_of(home, question), time.perf_counter()
                served.append(client.ask(photo, question.text))
                seconds.append(time.perf_counter() - start)
        # The first answer warms the networks up, as a live server's own question does.
        yield from serving.judge(offline, served, seconds[1:] or seconds, settings)

    return record_verdict(home, registry, "serving", release, None, asked, structs.asdict(settings), checks())
