from html.parser import HTMLParser

import numpy as np
import pytest
from synthetic import make_case

from mavex.core.records import Question
from mavex.core.sample_photos import starter_photo
from mavex.data.ingest import read_rows
from mavex.evaluation.report import build_report
from mavex.evaluation.report_page import render_page
from mavex.method.config import Config
from mavex.method.recipe import Recipe
from mavex.method.validator.decision import Calibration
from mavex.method.validator.signals import validated_signals

MARKUP = '"><script>alert(1)</script>{{ 7 * 7 }}'
# The right candidate, the one that the release chooses, its confidence, and the category. The generators choose 0.
ROWS = [(0, 0, 0.9, "Food"), (1, 1, 0.8, "Food"), (2, 2, 0.7, MARKUP), (0, 1, 0.4, MARKUP), (2, 0, 0.2, "")]


@pytest.fixture(scope="module")
def built():
    return build([0, -1, -2])


def build(baseline):
    random, photo, questions, signals = np.random.default_rng(0), str(starter_photo("coins.png")), [], []
    for number, (right, chosen, confidence, category) in enumerate(ROWS):
        labels = (f"answer {right}",)
        questions.append(
            Question(f"{number}{MARKUP}", MARKUP, photo, "0", "test", "okvqa/val", labels, category=category)
        )
        logit = np.full(3, np.log(confidence / (1 - confidence)))
        validated = validated_signals(np.eye(3)[chosen], np.zeros((3, 3)))
        signals.append(validated | {"generators": np.array(baseline), "cue/logit": logit})
    # It ranks by P alone, and its confidence is the one cue.
    calibration = Calibration("fusion", {"cue/logit": 0}, {"p": 1}, {"cue/logit": 1, "p": 0}, threshold=0.75)
    return build_report(questions, [make_case(random) for _ in ROWS], signals, calibration, Recipe(Config(), "p", {}))


def test_the_figures_of_a_worked_case(built):
    report, changes = built
    assert (report.accuracy.mean, report.generators.mean, report.gain.mean) == (60, 40, 20)
    assert [score.mean for score in report.best_of] == [40, 60, 100, 100, 100]
    assert (report.fixed, report.broken) == (2, 1)
    assert [(one.before.answer, one.after.answer, one.gain) for one in changes[1:]] == [
        ("answer 0", "answer 2", 1),
        ("answer 0", "answer 1", -1),
    ]
    assert [(one.name, one.questions, one.accuracy.mean, one.gain.mean) for one in report.categories] == [
        (MARKUP, 2, 50, 0),
        ("Food", 2, 100, 50),
    ]
    assert report.reliability == [(0.2, 0), (0.4, 0), (0.7, 1), (0.8, 1), (0.9, 1)]
    assert report.risk_coverage == [(0.2, 0), (0.4, 0), (0.6, 0), (0.8, 0.25), (1, 0.4)]
    assert (report.confident_share, report.confident_accuracy, report.coverage_at_risk) == (0.4, 100, 0.6)


def test_the_baseline_is_a_signal_and_not_the_first_candidate_and_each_signal_is_scored_by_name():
    report, _ = build([-2, 0, -1])
    assert [score.mean for score in report.best_of[:3]] == [20, 60, 100]
    assert (report.generators.mean, report.signals["p"].mean, report.signals["cue/logit"].mean) == (20, 60, 20)


def test_the_page_loads_nothing_and_keeps_text_as_text(built):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(render_page("7", *built))
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in tags}
    sources = [attributes["src"].partition(";")[0] for _, attributes in tags if "src" in attributes]
    assert sources == ["data:image/svg+xml"] * 2 + ["data:image/jpeg"] * 3
    assert texts.count(MARKUP) == 4
    assert {"Answers that validation fixed (2)", "Answers that validation broke (1)"} <= set(texts)


def test_the_page_fits_a_phone_and_gives_no_interval_for_few_questions(built, browser):
    with browser.new_page(viewport={"width": 390, "height": 720}) as page:
        page.set_content(render_page("1", *built))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert "These questions cannot show whether validation helps." in page.inner_text("body")


def test_rows_carry_their_category_and_photo_group(starter):
    annotations = starter / "okvqa" / "mscoco_val2014_annotations.json"
    annotations.write_text(annotations.read_text().replace('"answers"', '"question_type": "eight", "answers"', 1))
    first = read_rows(starter)[0]
    (starter / "okvqa" / "images.jsonl").write_text(f'{{"image_id": {first.image_id}, "selection": "pets"}}\n')
    assert [(row.category, row.photo_group) for row in read_rows(starter) if row.split == "test"] == [
        ("Plants and animals", "pets"),
        ("", "pets"),
        ("", ""),
    ]
