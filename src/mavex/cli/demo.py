from argparse import Namespace

from mavex.api.client import Client
from mavex.cli.bars import showing_progress
from mavex.cli.printing import answer_lines, show
from mavex.core.sample_photos import starter_photo
from mavex.data.starter import QUESTIONS, starter_catalogue
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.method.config import load_config
from mavex.pipelines.local import run_pipeline
from mavex.storage.home import Home
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server
from mavex.supervisor.runtime import fetch_runtime


def main(options: Namespace) -> None:
    home, config = Home.from_environment(), load_config(options.config)
    with showing_progress():
        fetch_runtime(home)  # first, so that a machine that cannot serve is told before it indexes
        outcome = run_pipeline(home, data := starter_catalogue(home), config, starter=True)
        fetch_release(home, registry := Registry(home), outcome.release)
        release = registry.identify(outcome.release)
        with running_server(home, release, Ports()) as server, Client(server.url, tls=False) as client:
            answers = [client.ask(starter_photo(photo), question) for photo, question in QUESTIONS]
    lines = ["", f"The catalogue in {data} is made up, and has no labels. Answers come from Triton, over gRPC."]
    for (photo, question), answer in zip(QUESTIONS, answers, strict=True):
        lines += ["", f"Photo:    {starter_photo(photo)}", f"Question: {question}", "", *answer_lines(answer)]
    show(answers[0], lines, options.json)
