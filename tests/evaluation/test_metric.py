import gzip
import json

import numpy as np
import pytest

from mavex.core.records import Question
from mavex.evaluation.metric import benchmark_score, interval, vqa_accuracy
from mavex.evaluation.report import calibration_error


@pytest.mark.parametrize(("votes", "score"), [(0, 0), (1, 0.3), (2, 0.6), (3, 0.9), (4, 1), (10, 1)])
def test_votes_give_the_benchmarks_soft_score(votes, score):
    assert vqa_accuracy("cat", ["cat"] * votes + ["dog"] * (10 - votes)) == pytest.approx(score)


@pytest.mark.parametrize(
    ("prediction", "label", "raw", "score"),
    [
        ("Riding.", "ride", "ride", 1),
        ("The two dogs", "2 dog", "2 dog", 1),
        ("knives", "knife", "knives", 1),
        ("baked", "bake", "bake", 0),
        ("computer", "compute", "computing", 0),
        ("2.5", "25", "25", 0),
        ("", "cat", "cat", 0),
    ],
)
def test_predictions_are_stemmed_as_the_labels_were(prediction, label, raw, score):
    assert vqa_accuracy(prediction, [label] * 10, [raw] * 10) == score


def test_aokvqa_is_scored_by_exact_matches_out_of_three():
    question = Question("1", "?", "", "", "calibration", "aokvqa/val", ("dog",) * 2 + ("cat",) * 8)
    assert benchmark_score("dog", question) == pytest.approx(2 / 3)
    assert benchmark_score("cats", question) == 0


def test_the_papers_candidates_score_what_the_paper_reports(real_data):
    def read(name):
        with gzip.open(real_data / "text-only" / f"{name}.jsonl.gz") as file:
            return {row["question_id"]: row for row in map(json.loads, file)}

    labels, proposed = read("okvqa-val"), read("okvqa-val-paper-candidates")

    def first_and_best(**options):
        scores = np.array(
            [
                [
                    vqa_accuracy(text, row["answers"], row["raw_answers"], **options)
                    for text in proposed[key]["candidates"]
                ]
                for key, row in labels.items()
            ]
        )
        return 100 * scores[:, 0].mean(), 100 * scores.max(axis=1).mean()

    # The paper's candidates come from the stemmed labels. Stemming them again finds a few more plurals.
    assert np.round(first_and_best(stemmed=True), 1).tolist() == [35.2, 59.7]
    assert first_and_best() == pytest.approx((35.2, 59.7), abs=0.2)


@pytest.mark.parametrize(
    ("prediction", "label", "team", "benchmark"),
    [("1.7 L", "1.7 litres", 1, 0), ("18 °C", "-18 °C", 0, 1), ("vitamin", "Vitamin A", 0, 1), ("Cats.", "cat", 1, 1)],
)
def test_a_teams_questions_are_scored_as_a_person_would_and_okvqa_by_its_rule(prediction, label, team, benchmark):
    asked = [Question("1", "?", "", "", "test", dataset, (label,)) for dataset in ("own/test", "okvqa/val")]
    assert [benchmark_score(prediction, question) for question in asked] == [team, benchmark]


def test_the_interval_is_close_to_the_normal_one():
    assert interval([0, 1] * 200) == pytest.approx((0.451, 0.549), abs=0.006)


def test_calibration_error_is_the_mean_gap_of_equal_bins():
    estimates = np.repeat([0.2, 0.9], 10)
    assert calibration_error(estimates, np.repeat([0.3, 0.6], 10)) == pytest.approx((0.1 + 0.3) / 2)
