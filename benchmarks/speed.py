"""Times the champion through gRPC and the command line, beside stock libraries on the same cores.

It asks training questions that the feature store has never seen, each about a new photo, so the champion must come
from a run with `--limit`. The two sides of a ratio take turns, so that a noisy machine slows both.
"""

import argparse
import io
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from plain import PlainGenerators, plain_scorer
from timing import compare, row, seconds

from mavex import Client
from mavex.data.ingest import cap, read_rows
from mavex.data.validation import validate
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.inference.pretrained import Models
from mavex.knowledge.snapshot import index_folder
from mavex.knowledge.text_index import TextIndex
from mavex.recipe import Recipe
from mavex.records import Question, in_split
from mavex.release import read_release
from mavex.retrieval.bertscore import SentenceEncoder, bertscore
from mavex.server.deployment import RELEASE, deployment_folder, live_version
from mavex.server.process import Ports, Server, running_server
from mavex.shelf import KNOWLEDGE, Shelf

REPEATS = 20
LOAD = {1: 20, 4: 32, 16: 48}  # clients: requests
NEEDED = 250


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, home = parser.parse_args().data, Home.from_environment()
    version = live_version(home)
    recipe = read_release(deployment_folder(home, version) / RELEASE).recipe
    questions, models = unseen_questions(home, recipe, data), Models(home, recipe.models)

    print(f"| Release {version}, {choose_engine(home, recipe.config.inference).precision} | Result |\n|---|---|")
    start = time.perf_counter()
    with running_server(home, version, Ports()) as server, Client(server.url) as client:
        row("Server start to first answer", f"{time.perf_counter() - start:.1f} s")
        time_answers(client, PlainGenerators(models), questions)
        time_large_inputs(client, questions)
        time_load(client, questions)
        time_commands(server, client, next(questions))
        memory = [child.memory_full_info() for child in psutil.Process(server.process.pid).children(recursive=True)]
        resident, shared_once = (sum(getattr(one, kind) for one in memory) / 1e9 for kind in ("rss", "pss"))
        row("Server memory after all of these", f"{resident:.1f} GB resident, {shared_once:.1f} GB proportional")
    time_ranking(models, recipe)


def unseen_questions(home: Home, recipe: Recipe, data: Path) -> Iterator[Question]:
    training = in_split(cap(validate(read_rows(data), home.reports / "data-docs"), None), "train")
    unseen = Shelf(home.features, KNOWLEDGE).missing({recipe.knowledge_key(one): one for one in training})
    by_photo = {question.photo_digest: question for question in unseen.values()}
    if len(by_photo) < NEEDED:
        sys.exit(f"{NEEDED} unseen training photos are needed and {len(by_photo)} are left; train with a lower --limit")
    return iter(by_photo.values())


def time_answers(client: Client, plain: PlainGenerators, questions: Iterator[Question]) -> None:
    stock, whole, second, proposing, validating = [], [], [], [], []
    plain.propose(*_asked(next(questions)))
    for _ in range(REPEATS):
        first, follow_up, other, given = islice(questions, 4)
        stock.append(seconds(plain.propose, *_asked(first)))
        whole.append(seconds(client.ask, *_asked(first)))
        second.append(seconds(client.ask, first.photo, follow_up.text))
        proposing.append(seconds(client.propose, *_asked(other)))
        validating.append(seconds(client.validate, *_asked(given), list(dict.fromkeys(given.answers))[:5]))
    compare("`mavex`, against stock candidate generation alone", whole, stock)
    compare("`candidate_generator`, against the same", proposing, stock)
    compare("`answer_validator`, against the same", validating, stock)
    compare("A second question about a photo, against the first", second, whole)


def time_large_inputs(client: Client, questions: Iterator[Question]) -> None:
    photos, lists = [], []
    for question in islice(questions, 5):
        Image.open(question.photo).convert("RGB").resize((8160, 6120)).save(large := io.BytesIO(), "JPEG", quality=92)
        photos.append(seconds(client.ask, large.getvalue(), question.text))
        candidates = list(dict.fromkeys(answer for other in islice(questions, 10) for answer in other.answers))[:20]
        lists.append(seconds(client.validate, question.photo, (f"{question.text} " * 99)[:1000], candidates))
    row("`mavex` on a 50-megapixel JPEG", f"{np.median(photos):.2f} s")
    row("`answer_validator` on 1,000 characters and 20 candidates", f"{np.median(lists):.2f} s")


def time_load(client: Client, questions: Iterator[Question]) -> None:
    for clients, count in LOAD.items():
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as callers:
            waits = list(callers.map(lambda question: seconds(client.ask, *_asked(question)), islice(questions, count)))
        rate = count / (time.perf_counter() - start)
        row(f"{clients} at once", f"{rate:.2f} answers/s; p99 {np.quantile(waits, 0.99):.1f} s ({count} requests)")


def time_commands(server: Server, client: Client, question: Question) -> None:
    def command(*arguments: str) -> float:
        run = partial(
            subprocess.run, [Path(sys.executable).with_name("mavex"), *arguments], check=True, capture_output=True
        )
        return float(np.median([seconds(run) for _ in range(5)]))

    served = np.median([seconds(client.ask, *_asked(question)) for _ in range(5)])
    row("`mavex --help`", f"{command('--help'):.2f} s")
    row(
        "`mavex ask`, beyond the server's time",
        f"{command('ask', *_asked(question), '--url', server.url) - served:.2f} s",
    )


def time_ranking(models: Models, recipe: Recipe) -> None:
    index = TextIndex(index_folder(models.home, recipe.snapshot, "wikipedia"))
    encoder = SentenceEncoder(choose_engine(models.home, recipe.config.inference), models)
    scorer, stored, fresh, stock = plain_scorer(models.folder("minilm")), [], [], []

    def rank(sentences: list[str], statements: list[str]) -> None:
        bertscore(encoder.embed(sentences), encoder.embed(statements))

    for topic in ("sport", "animal", "food", "city", "vehicle"):
        sentences = [text for text, _ in index.search(topic, 300)]
        statements = [f"The {topic} in this photo is {word}." for word in ("old", "small", "common", "fast", "french")]
        pairs = [one for one in sentences for _ in statements], statements * len(sentences)
        stock.append(seconds(scorer.score, *pairs))
        fresh.append(seconds(rank, sentences, statements))
        stored.append(
            seconds(lambda known, new: bertscore(known, encoder.embed(new)), encoder.embed(sentences), statements)
        )
    compare("Ranking 300 stored sentences by 5 statements, against `bert-score`", stored, stock)
    compare("The same with no sentence stored", fresh, stock)


def _asked(question: Question) -> tuple[str, str]:
    return question.photo, question.text


if __name__ == "__main__":
    main()
