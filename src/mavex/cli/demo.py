from argparse import Namespace

from mavex.api.client import Client
from mavex.cli.bars import showing_progress
from mavex.cli.printing import answer_lines, show
from mavex.core.sample_photos import starter_photo
from mavex.data.starter import DEMO_PHOTO, DEMO_QUESTION, starter_folder
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.method.config import Config
from mavex.pipelines.local import run_pipeline
from mavex.storage.home import Home
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server
from mavex.supervisor.runtime import fetch_runtime


def main(options: Namespace) -> None:
    home, photo = Home.from_environment(), starter_photo(DEMO_PHOTO)
    with showing_progress():
        fetch_runtime(home)  # first, so that a machine that cannot serve is told before it trains
        outcome = run_pipeline(home, starter_folder(home), Config(shards=1), starter=True)
        fetch_release(home, registry := Registry(home), outcome.release)
        release = registry.identify(outcome.release)
        with running_server(home, release, Ports()) as server, Client(server.url, tls=False) as client:
            answer = client.ask(photo, DEMO_QUESTION)
    lines = [
        "",
        "The starter set is tiny and model-labelled: it shows the product, and measures nothing.",
        f"Photo:    {photo}",
        f"Question: {DEMO_QUESTION}",
        f"Answer, from Triton over gRPC at {server.url}:",
        "",
        *answer_lines(answer),
    ]
    show(answer, lines, options.json)
