"""Scores the answers that are read from linked articles, paired with those that they replace.

    python benchmarks/linking.py FOLDER [--facts RULE.py CATALOGUE] [--every N]

FOLDER is the data that the champion was trained on. Its calibration split is answered as by the champion, and as by a
release with the same articles and no labels. `--facts` also asks such a release a catalogue's labelled questions. Each
item's documents then become one more article among the champion's, and its reference photos are not used.
"""

import argparse
import runpy
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from catalogue_fit import is_scored, read_rows
from msgspec.structs import replace
from subject import Subject
from timing import row

from mavex.api.limits import clean_question
from mavex.core.digests import digest_file
from mavex.core.records import ARTICLES, Question, in_split
from mavex.data.catalogue import find_catalogue
from mavex.evaluation.metric import soft_score
from mavex.evaluation.report import Score
from mavex.method.conclusion import conclude
from mavex.method.config import Config
from mavex.method.defaults import default_weights
from mavex.method.knowledge.settings import KnowledgeSettings
from mavex.method.knowledge.source import index_folder
from mavex.method.recipe import Parts
from mavex.method.recognition.articles import TEXTS
from mavex.method.stages import stages_before
from mavex.release.answerer import Answerer
from mavex.training.features import compute_features, compute_stage, load_inquiries
from mavex.training.prepare import fetch_models, index_knowledge


def without_labels(batch):
    return [conclude(one, None, default_weights().reading, "") for one in batch]


def score_linking(home, recipe, scorers, releases):
    """`scorers` has, for each question, what scores an answer to it. Only those that are read can change."""
    questions = list(scorers)
    for stage in stages_before("proposal"):
        compute_stage(home, recipe, stage, questions)
    begun = load_inquiries(home, recipe, questions, "proposal")
    read = [question for question, one in zip(questions, begun, strict=True) if one.is_read]
    row(f"Of {len(questions)} questions: linked, read", f"{sum(bool(one.subject) for one in begun)}, {len(read)}")
    linked = load_inquiries(home, compute_features(home, recipe, read), read)
    unlinked = [replace(one, recognition=None, reading=None) for one in linked]
    for name, answer in releases.items():
        gains, replaced, sure = np.zeros(len(questions)), 0, []
        for place, (question, ours, theirs) in enumerate(zip(read, answer(linked), answer(unlinked), strict=True)):
            gains[place] = (earned := scorers[question](ours.answer)) - scorers[question](theirs.answer)
            replaced += ours.answer != theirs.answer
            sure += [earned] * (ours.confident and ours.answer != theirs.answer)
        row(f"{name}: answers replaced; those that are confident, and right", f"{replaced}; {len(sure)}, {sum(sure):g}")
        row(f"{name}: the change in accuracy", str(Score.of(gains)))


def with_items_as_articles(subject, folder):
    """The documents are extracts. Each gets the opening by which a whole article is known to be about a thing."""
    known = index_folder(subject.home, subject.recipe.snapshot, ARTICLES) / TEXTS
    articles = pa.ipc.open_file(known).read_all().to_pylist()
    for item in find_catalogue(folder).items:
        text = "\n".join([f"The {item.name}", *(path.read_text() for path in item.documents)])
        articles.append({"title": item.name, "url": item.name, "text": text})
    config = Config(knowledge=KnowledgeSettings(linked_articles=len(articles)))
    with tempfile.TemporaryDirectory() as data:
        Path(data, "wikipedia").mkdir()
        pq.write_table(pa.Table.from_pylist(articles), Path(data, "wikipedia", "articles.parquet"))
        recipe = fetch_models(subject.home, config, Parts(validator=False, linking=True))
        return index_knowledge(subject.home, recipe, Path(data))


def catalogue_questions(rule, folder, every):
    right, scorers = runpy.run_path(rule)["right"], {}
    for one in [one for one in read_rows(folder) if one["answers"] and is_scored(one)][::every]:
        photo, text = folder / "labelled" / one["image"], clean_question(one["question"])
        scorers[Question(one["id"], text, str(photo), digest_file(photo), "test", "", ())] = partial(right, row=one)
    return scorers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--facts", nargs=2, type=Path, metavar=("RULE", "CATALOGUE"))
    parser.add_argument("--every", type=int, default=1, help="ask one in this many of the catalogue's questions")
    options = parser.parse_args()
    subject, releases = Subject(options.folder.resolve()), {"No labels": without_labels}
    scorers = {one: partial(soft_score, question=one) for one in in_split(subject.questions, "calibration")}
    trained = Answerer(subject.folder, subject.version).answer
    score_linking(subject.home, subject.recipe, scorers, releases | {"Trained": trained})
    if options.facts:
        recipe = with_items_as_articles(subject, options.facts[1])
        score_linking(subject.home, recipe, catalogue_questions(*options.facts, options.every), releases)


if __name__ == "__main__":
    main()
