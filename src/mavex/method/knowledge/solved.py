"""The fourth source: solved examples, which are training questions with the answers that people gave.

An example counts for a candidate if it has that answer, and counts the more the closer its question is. The photo
takes part through the candidates, which were proposed from it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from mavex.api.answers import Evidence
from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.codec import pack, unpack
from mavex.core.records import SOLVED, SOLVED_FEATURES, Array, Case, Finding
from mavex.core.sameness import answer_key
from mavex.core.vqa_spelling import normalise
from mavex.data.table import read_json_lines
from mavex.method.knowledge.source import index_folder
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.storage.home import Home

FOLDER = "text-only"
# An example's weight falls by a factor of e for this much less cosine between the questions.
TEMPERATURE = 0.03
EXAMPLES_SHOWN = 3
QUESTIONS_AT_ONCE = 256
NOTHING = Finding(np.zeros((0, SOLVED_FEATURES), np.float32), ())


class _Line(msgspec.Struct):
    question: str
    image_id: int | None = None
    answers: tuple[str, ...] = ()
    raw_answers: tuple[str, ...] = ()
    direct_answers: tuple[str, ...] = ()
    reference: str = ""


class _Example(msgspec.Struct, frozen=True, array_like=True):
    """`answers` maps the key of each answer to its commonest spelling and its VQA score."""

    question: str
    reference: str
    image_id: int | None
    answers: dict[str, tuple[str, float]]


def solved_files(data: Path) -> list[Path]:
    """Only files named as training data, so that test labels kept beside them are never read."""
    return sorted(path for end in ("jsonl", "jsonl.gz") for path in (data / FOLDER).glob(f"[!.]*-train.{end}"))


def read_examples(files: Sequence[Path]) -> list[_Example]:
    key_of, examples = cache(answer_key), []
    for path in files:
        for number, line in read_json_lines(path, _Line):
            if not (given := line.raw_answers or line.direct_answers or line.answers):
                raise MavexError(f"{path} line {number}: give `answers`, `raw_answers` or `direct_answers`")
            counts = Counter(map(key_of, given))
            spellings = {key_of(text): text for text, _ in reversed(Counter(given).most_common())}
            answers = {key: (spellings[key], min(1.0, 3 * count / len(given))) for key, count in counts.items()}
            reference = line.reference or f"{FOLDER}/{path.name}#line={number}"
            examples.append(_Example(" ".join(line.question.split()), reference, line.image_id, answers))
    if not examples:
        raise MavexError(f"no solved example was found in {', '.join(map(str, files))}")
    return examples


def build_solved(folder: Path, files: Sequence[Path], encoder: SentenceEncoder) -> None:
    examples = read_examples(files)
    vectors = [
        embedding.sentence
        for start in progress.track("Indexing solved examples", range(0, len(examples), QUESTIONS_AT_ONCE))
        for embedding in encoder.embed([one.question for one in examples[start : start + QUESTIONS_AT_ONCE]])
    ]
    np.save(folder / "questions.npy", np.stack(vectors))
    (folder / "examples.msgpack").write_bytes(pack(examples))


class SolvedExamples:
    def __init__(self, folder: Path) -> None:
        # An index may outlive the rule that made its keys, so they are made again from the spellings.
        key_of = cache(answer_key)
        self._examples = [
            replace(example, answers={key_of(text): (text, score) for text, score in example.answers.values()})
            for example in unpack((folder / "examples.msgpack").read_bytes(), list[_Example])
        ]
        self._vectors = np.load(folder / "questions.npy").astype(np.float32)
        self._about: dict[int | str, list[int]] = defaultdict(list)
        giving: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, example in enumerate(self._examples):
            self._about[normalise(example.question) if example.image_id is None else example.image_id].append(row)
            for key, (_, score) in example.answers.items():
                giving[key].append((row, score))
        self._giving = {key: np.array(scored, [("row", int), ("score", np.float32)]) for key, scored in giving.items()}

    def consult(self, cases: Sequence[Case], image_ids: Sequence[int | None]) -> list[Case]:
        """The cases with this source's findings. A labelled case has an image id, and must not read its own label.

        So examples about that photo are left out, and so are those that name no photo and ask the same question.
        """
        consulted = []
        for start in range(0, len(cases), QUESTIONS_AT_ONCE):
            part = slice(start, start + QUESTIONS_AT_ONCE)
            asked = np.stack([case.knowledge.question_vector for case in cases[part]], dtype=np.float32)
            for case, image_id, cosines in zip(cases[part], image_ids[part], asked @ self._vectors.T, strict=True):
                for mark in () if image_id is None else (image_id, normalise(case.proposal.question)):
                    cosines[self._about.get(mark, [])] = -np.inf
                consulted.append(self._with_findings(case, cosines))
        return consulted

    def _with_findings(self, case: Case, cosines: Array) -> Case:
        weights = np.exp((cosines - cosines.max(initial=-1)) / TEMPERATURE)
        weights /= max(weights.sum(), 1)
        candidates = tuple(
            replace(known, findings=known.findings | {SOLVED: self._find(answer_key(one.text), cosines, weights)})
            for one, known in zip(case.proposal.candidates, case.knowledge.candidates, strict=True)
        )
        return Case(case.proposal, replace(case.knowledge, candidates=candidates))

    def _find(self, key: str, cosines: Array, weights: Array) -> Finding:
        """One slot: the answer's weighted vote, its best single example, and how common it is."""
        if key not in self._giving:
            return NOTHING
        giving = self._giving[key]
        giving = giving[np.isfinite(cosines[giving["row"]])]
        rows, scores = giving["row"], giving["score"]
        features = [np.sqrt(weights[rows] @ scores), np.max(cosines[rows] * scores, initial=0), np.log1p(scores.sum())]
        heaviest = rows[np.argsort(-weights[rows] * scores, kind="stable")[:EXAMPLES_SHOWN]]
        evidence = tuple(self._evidence(self._examples[row], key, float(cosines[row])) for row in heaviest)
        return Finding(np.array([features], np.float32), evidence) if evidence else NOTHING

    @staticmethod
    def _evidence(example: _Example, key: str, cosine: float) -> Evidence:
        return Evidence(SOLVED, f"{example.question} Answer: {example.answers[key][0]}", example.reference, cosine)


def open_solved(home: Home, snapshot: dict[str, str]) -> SolvedExamples | None:
    return SolvedExamples(index_folder(home, snapshot, SOLVED)) if SOLVED in snapshot else None
