"""Fits the default weights of recognition and reading, and cross-validates them by item.

    python benchmarks/catalogue_fit.py RULE.py FOLDER... [--write]

Each folder is a data folder with `labelled/questions.jsonl`. RULE.py scores an answer: it has `right(answer, row)` and
`figures(rows, answers)`. `--write` replaces the package's `defaults.json`. The models' outputs are kept in the home.
"""

import argparse
import runpy
import time
from collections import ChainMap, defaultdict
from pathlib import Path

import msgspec
import numpy as np

from mavex.api.limits import clean_question
from mavex.core.code_digest import digest_code
from mavex.core.codec import pack, unpack
from mavex.core.digests import digest
from mavex.core.photos import Photo
from mavex.core.probability import log_softmax
from mavex.core.records import Array, Reading, Recognition
from mavex.method import defaults
from mavex.method.conclusion import conclude
from mavex.method.config import Config
from mavex.method.inquiry import Inquiry
from mavex.method.reading.decision import fit_reading
from mavex.method.reading.reader import Reader
from mavex.method.reading.signals import SPAN, WRITER
from mavex.method.recipe import Parts
from mavex.method.recognition.ranking import CORNERS_ALONE, as_recognition, of_best, settle
from mavex.method.recognition.recogniser import Recogniser
from mavex.method.recognition.trials import LeftOut, adapt_ranking, leave_out
from mavex.method.stages import Resources
from mavex.method.weights import fit_logistic, fit_ranking, weigh
from mavex.storage.atomic import write_file
from mavex.storage.home import Home
from mavex.training.prepare import fetch_models, index_knowledge

FOLDS, RIDGE, RESAMPLES = 5, 2.0, 1000
# Where fitting starts. One catalogue leaves some signals idle, and those must keep a fair weight for another.
FOR_AN_ITEM = {"name": 2, "likeness_gap": 1, "unpictured": 0, "corners": 2, "distinct_corners": 4, "printed_name": 2}
FOR_AN_ITEM |= {"question_meaning": 1, "question_words": 0.5, "name_usually": 0}
CERTAINTY = {"constant": -2, "share": 3, "name": 1, "distinct_corners": 1, "printed_name": 0.5, "likeness": 0}
CERTAINTY |= {CORNERS_ALONE: 2}
# Answers are ranked by few signals. With all of them, the weights learn how long one catalogue's labels are.
FOR_AN_ANSWER = {WRITER: 1.5, SPAN: 0.5, "writer_inside": 0, "span_inside": 0, "sentence_gap": 0.5, "passages": 0}
FOR_AN_ANSWER |= {"cell": 0.5, "row_named": 1, "column_named": 0.5, "placed": 1.5, "several_lines": -2}
FOR_AN_ANSWER |= dict.fromkeys(("repeats_question", "amount_missing", "several_numbers", "too_long"), -0.5)
THRESHOLD = 0.62
# Another item's documents are read for one question in this many. That lead is wide, and each reading takes seconds.
SWAPPED = 3


def read_rows(folder):
    return list(map(msgspec.json.decode, (folder / "labelled/questions.jsonl").read_text().splitlines()))


def open_catalogue(home, folder, config):
    recipe = index_knowledge(home, fetch_models(home, config, Parts(True, True, False)), folder)
    resources = Resources(home, recipe, None)
    engine, models, index = resources.engine, resources.models, resources.catalogue
    return resources, Recogniser(engine, models, index), Reader(engine, models, [index.search], config)


class Catalogue:
    def __init__(self, home, folder):
        self.name, self.folder, self.home, self.rows = folder.name, folder, home, read_rows(folder)
        resources, self.recogniser, self.reader = open_catalogue(home, folder, Config())
        recipe, index = resources.recipe, resources.catalogue
        self.names = [item.name for item in index.listing.items]
        self.key = digest(recipe.models, recipe.precision, index.listing.items, index.listing.documents)
        self.seen, self.rankings = {}, {}
        self.tried = self.kept("recognition", list[LeftOut], "", lambda: leave_out(index.gallery, index.listing.items))
        for row in sorted(self.rows, key=lambda row: row["image"]):
            self.seen[row["id"]] = self.kept(
                "recognition",
                list[dict[str, Array]],
                row["id"],
                lambda row=row: [*self.recogniser.looks(*self.asked(row))],
            )

    def asked(self, row):
        return Photo((self.folder / "labelled" / row["image"]).read_bytes()), clean_question(row["question"])

    def kept(self, package, kind, inputs, compute):
        module = {"recognition": "recogniser", "reading": "reader"}[package]
        key = digest(digest_code(f"mavex.method.{package}.{module}"), self.key, inputs)
        if not (path := self.home.cache / "benchmark" / key).exists():
            write_file(path, pack(compute()))
        return unpack(path.read_bytes(), kind)

    def read(self, row, item, given=()):
        def compute():
            photo, question = self.asked(row)
            return self.reader.read(question, self.recogniser.recognise(photo, question, item), given)

        return self.kept("reading", Reading, (row["id"], item, given), compute)

    def ranking(self, default):
        if (key := digest(default)) not in self.rankings:
            self.rankings[key] = adapt_ranking(default, self.tried)
        return self.rankings[key]

    def recognise(self, row, weights) -> Recognition:
        _, confidences = settle(self.seen[row["id"]], self.ranking(weights.ranking), weights.certainty)
        return as_recognition(self.names, confidences)

    def answer(self, row, weights, given=(), item=None):
        """With `item`, its documents are read in place of the recognised one's."""
        recognition = self.recognise(row, weights)
        reading = self.read(row, item or recognition.items[0].name, given)
        inquiry = Inquiry(self.asked(row)[1], given=given, recognition=recognition, reading=reading)
        return conclude(inquiry, None, weights.reading, ""), reading


def fold_of(row):
    return int(digest(row["item"] or row["image"]), 16) % FOLDS


def fit(examples, right):
    """`examples` are pairs of a catalogue and a row."""
    known = [
        (dict(ChainMap(*reversed(one.seen[row["id"]]))), np.equal(one.names, row["item"] or ""))
        for one, row in examples
    ]
    ranking = fit_ranking(*zip(*known, strict=True), FOR_AN_ITEM, 5 * RIDGE)
    best, labels, random = [], [], np.random.default_rng(0)
    for place, ((one, row), (signals, truth)) in enumerate(zip(examples, known, strict=True)):
        # Some questions are also asked of a catalogue that lacks their item, or that has only a few items.
        few = np.isin(np.arange(len(truth)), random.choice(len(truth), 4))
        first = dict.fromkeys(signals, np.zeros(len(truth))) | one.seen[row["id"]][0]
        for kept in (True, *[~truth, few & ~truth, few | truth][place % 10 : place % 10 + 1]):
            for seen in (signals, first) if first[CORNERS_ALONE].any() else (signals,):
                scores = np.where(kept, weigh(seen, one.ranking(ranking)), -1e9)
                best.append(of_best(seen, log_softmax(scores)))
                labels.append(truth[scores.argmax(keepdims=True)] * 1.0)
    certainty = fit_logistic(best, labels, CERTAINTY, RIDGE)
    judged = [(row, one.read(row, row["item"])) for one, row in examples if row["item"] and is_scored(row)]
    signals = [reading.signals for _, reading in judged]
    labels = [
        np.array([bool(row["answers"]) and right(one.text, row) for one in reading.answers], float)
        for row, reading in judged
    ]
    start = {name: 0.5 * (name in (WRITER, SPAN)) for name in signals[0]}
    reading = fit_reading(signals, labels, defaults.ReadingWeights(FOR_AN_ANSWER, start, THRESHOLD), RIDGE)
    return defaults.Defaults(ranking, certainty, reading)


def is_scored(row):
    return row["category"] != "not-stated"


def interval(rows, scores):
    """The mean in points, with its 95% interval from a bootstrap of the items."""
    by_item = defaultdict(list)
    for row, score in zip(rows, scores, strict=True):
        by_item[row["item"] or row["image"]].append(score)
    sums, counts = (np.array([measure(one) for one in by_item.values()], float) for measure in (sum, len))
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = 100 * np.quantile(sums[drawn].sum(1) / counts[drawn].sum(1), [0.025, 0.975])
    return f"{100 * sums.sum() / counts.sum():.1f} ({low:.1f} to {high:.1f})"


def report(catalogue, weights_of, rule, controls):
    right, answers, scores = rule["right"], {}, defaultdict(list)
    for row in catalogue.rows:
        weights, found = weights_of(row), {}
        item = catalogue.recognise(row, weights).item
        answers[row["id"]] = {"item": msgspec.to_builtins(item)}
        if row["item"]:
            found["item"] = bool(item) and item.name == row["item"]
        if is_scored(row):
            answer, reading = catalogue.answer(row, weights)
            answers[row["id"]] = msgspec.to_builtins(answer)
            earned = bool(row["answers"]) and right(answer.answer, row)
            found |= {"right when confident": earned} if answer.confident else {}
            found |= {} if row["answers"] else {"confident without an answer": answer.confident}
        if is_scored(row) and row["answers"]:
            found |= {"accuracy": earned, "confident": answer.confident}
            for name in (WRITER, SPAN):
                found[f"lead over the {name} reader"] = earned - right(
                    reading.answers[reading.signals[name].argmax()].text, row
                )
            if controls and row.get("choices"):
                chosen = catalogue.answer(row, weights, tuple(row["choices"]))[0]
                found["choices"] = right(chosen.answer, row)
                wrong = [one.support for one in chosen.candidates if not right(one.answer, row)]
                found["wrong choices with support enough"] = np.mean(np.array(wrong or [0]) >= THRESHOLD)
            if controls and int(digest(row["id"]), 16) % SWAPPED == 0:
                other = catalogue.names[
                    (catalogue.names.index(row["item"]) + len(catalogue.names) // 2) % len(catalogue.names)
                ]
                found["lead over another item's documents"] = earned - right(
                    catalogue.answer(row, weights, item=other)[0].answer, row
                )
        for name, score in found.items():
            scores[name].append((row, score))
    print(f"  {catalogue.name}: {rule['figures'](catalogue.rows, answers)}", flush=True)
    judged = [(answers[row["id"]], row) for row in catalogue.rows if is_scored(row)]
    for threshold in (0.5, 0.55, 0.6, 0.65, 0.7) * controls:
        moved = {row["id"]: answer | {"confident": answer["confidence"] >= threshold} for answer, row in judged}
        print(f"    at {threshold}:", *list(rule["figures"](catalogue.rows, moved).values())[2:])
    for name, pairs in scores.items():
        print(f"    {name}: {interval(*zip(*pairs, strict=True))}, of {len(pairs)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rule")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--controls", action="store_true", help="also give each row's choices, and swap the documents")
    parser.add_argument("--write", action="store_true")
    options, began = parser.parse_args(), time.monotonic()
    rule, home = runpy.run_path(options.rule), Home.from_environment()
    catalogues = [Catalogue(home, folder.resolve()) for folder in options.folders]
    examples = [(catalogue, row) for catalogue in catalogues for row in catalogue.rows]
    folds = [fit([pair for pair in examples if fold_of(pair[1]) != fold], rule["right"]) for fold in range(FOLDS)]
    print("Cross-validated by item")
    for catalogue in catalogues:
        report(catalogue, lambda row: folds[fold_of(row)], rule, options.controls)
    print("With weights fitted on the other catalogues alone")
    for catalogue in catalogues if catalogues[1:] else ():
        others = fit([pair for pair in examples if pair[0] is not catalogue], rule["right"])
        report(catalogue, lambda _, others=others: others, rule, controls=False)
    if options.write:
        rounded = msgspec.json.Decoder(float_hook=lambda text: round(float(text), 3))
        fitted = rounded.decode(msgspec.json.encode(fit(examples, rule["right"])))
        write_file(
            Path(defaults.__file__).with_suffix(".json"), msgspec.json.format(msgspec.json.encode(fitted)) + b"\n"
        )
    print(f"{time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
