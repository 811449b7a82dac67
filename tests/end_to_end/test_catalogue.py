"""A catalogue with no labels, through the real pipeline and a real Triton."""

import csv
import json
import re
import shutil
from types import SimpleNamespace

import pytest
import urllib3
from commands import mavex, serving_first_release
from small_models import write_config
from waiting import until

from mavex import Client, InvalidInputError
from mavex.core.sample_photos import starter_photo
from mavex.data.starter import MANUAL, MOTORCYCLE, write_manual, write_starter

BIKE, CAT, CUP = map(starter_photo, ("motorcycle_right.png", "chelsea.png", "coffee.png"))
FUEL = "How much fuel does the tank hold?"


@pytest.fixture(scope="module")
def shop(new_home, tmp_path_factory):
    home, data = new_home("catalogue"), tmp_path_factory.mktemp("shop")
    write_starter(data)
    config = write_config(home.root, candidates={"extra_generators": []}, release={"promotion": "automatic"})

    def run(folder=data):
        return json.loads(mavex(home, "run", "--data", folder, "--config", config, "--json").stdout)

    outcome = run()
    with serving_first_release(home) as server, Client(server.url) as client:
        yield SimpleNamespace(home=home, data=data, run=run, outcome=outcome, client=client, **vars(server))


def test_a_run_with_no_questions_passes_both_gates_and_goes_live(shop):
    assert (shop.outcome["alias"], shop.outcome["report"]) == ("champion", None)
    checks = {check["name"]: check for verdict in shop.outcome["verdicts"] for check in verdict["reasons"]}
    assert {check["result"] for check in checks.values()} == {"pass"}
    assert checks["documents"]["detail"].startswith("all 4 were read")
    assert checks["answers"]["detail"] == "5 of 5 equal the offline ones"
    assert len(shop.outcome["reading"]["unchecked"]) == 3
    assert list((shop.home.features / "offline" / "reading").glob("*.parquet"))


def test_an_answer_that_only_the_pdf_holds_cites_its_page(shop):
    answer = shop.client.ask(BIKE, FUEL)
    assert (answer.answer, answer.confident, answer.doubt) == ("14.5 litres", True, None)
    assert answer.item.name == answer.items[0].name == MOTORCYCLE
    best = answer.candidates[0]
    assert (best.origin, best.evidence[0].reference) == ("documents", f"catalogue/{MOTORCYCLE}/manual.pdf#page=2")
    assert shop.client.propose(BIKE, FUEL)[0] == "14.5 litres"


@pytest.mark.parametrize(
    ("photo", "question", "expected", "origin"),
    [
        (BIKE, "What is this?", MOTORCYCLE, "photo"),
        (BIKE, "What colour is it?", "red", "photo"),
        (BIKE, "How long is the warranty?", "3 years", "documents"),
        (CUP, "What is its capacity?", "90 ml", "documents"),
        (CUP, "Is it safe in a dishwasher?", "yes", "documents"),
        (CUP, "Can I put it in a microwave oven?", "no", "documents"),
    ],
)
def test_each_kind_of_question_is_answered_from_its_place(shop, photo, question, expected, origin):
    answer = shop.client.ask(photo, question)
    assert (answer.answer, answer.candidates[0].origin) == (expected, origin)


def test_doubt_says_why_in_the_json_the_command_and_the_metrics(shop):
    unstated, unknown = shop.client.ask(BIKE, "Who designed it?"), shop.client.ask(CAT, "How much does it weigh?")
    assert [(one.confident, one.doubt) for one in (unstated, unknown)] == [
        (False, "not_in_documents"),
        (False, "unknown_item"),
    ]
    assert unknown.item is None
    assert all(one.answer and one.candidates for one in (unstated, unknown))
    assert mavex(shop.home, "ask", BIKE, "Who designed it?", "--url", shop.url).stdout.startswith("I don't know: ")
    counted = r'mavex_doubts_total{doubt="unknown_item",release="\d+"} [1-9]'
    until(lambda: re.search(counted, urllib3.request("GET", f"127.0.0.1:{shop.metrics}/metrics").data.decode()))


def test_a_caller_may_name_the_item_and_is_told_of_a_wrong_name(shop):
    answer = shop.client.ask(CAT, "How much does it weigh?", item="espresso CUP e2")
    assert (answer.answer, answer.item.name, answer.item.confidence) == ("120 g", "Espresso cup E2", 1)
    with pytest.raises(InvalidInputError, match="no item 'Espresso cup E3'; the nearest: Espresso cup E2"):
        shop.client.ask(CAT, FUEL, item="Espresso cup E3")
    with pytest.raises(InvalidInputError, match="not a JPEG"):
        shop.client.ask(b"text", FUEL, item=MOTORCYCLE)


def test_support_is_high_for_what_the_manual_says_and_low_for_anything_else(shop):
    question = "What pressure does the rear tyre need?"
    judged = shop.client.validate(BIKE, question, ["2.2 bar", "3.1 bar", "2.6 bar"])
    support = {one.answer: one.support for one in judged.candidates}
    assert (judged.answer, judged.candidates[0].origin) == ("2.6 bar", "caller")
    assert support["2.6 bar"] > 0.5 > support["2.2 bar"] > support["3.1 bar"]
    assert not shop.client.validate(BIKE, question, ["3.1 bar"]).confident


def test_predict_uses_candidates_and_takes_the_item_only_when_asked(shop, tmp_path):
    rows = [
        {"image": str(CAT), "question": "How much does it weigh?", "item": "Espresso cup E2", "candidates": ""},
        {"image": str(BIKE), "question": FUEL, "item": "", "candidates": "9 litres | 14.5 L"},
    ]
    (table := tmp_path / "asked.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def predict(name, *options):
        mavex(shop.home, "predict", table, "--output", tmp_path / name, "--url", shop.url, *options)
        return list(csv.DictReader((tmp_path / name).read_text().splitlines()))

    unknown, chosen = predict("plain.csv")
    assert (unknown["doubt"], chosen["answer"], chosen["item"]) == ("unknown_item", "14.5 L", MOTORCYCLE)
    assert predict("named.csv", "--item-column", "item")[0]["answer"] == "120 g"


def test_evaluate_shows_recognition_retrieval_and_reading_apart(shop, tmp_path):
    rows = [
        (BIKE, FUEL, "14.5 L", MOTORCYCLE),
        (BIKE, "Who designed it?", "[]", MOTORCYCLE),
        (BIKE, "What is the seat made of?", "leather", MOTORCYCLE),
        (CUP, "What is its capacity?", "90 ml", "Model rocket M9"),
    ]
    with (tmp_path / "questions.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("image", "question", "answer", "item"), *rows])
    said = mavex(shop.home, "evaluate", "1", "--data", tmp_path, "--split", "all", "--json").stdout
    report = json.loads(said)["reading"]
    figures = {name: (one["score"]["mean"], one["questions"]) for name, one in report["figures"].items()}
    assert [figures[name] for name in ("item", "retrieval", "reading")] == [(75, 4), (50, 2), (100, 1)]
    assert figures["confident_without_an_answer"] == (0, 1)
    assert report["confused"] == [{"item": "Model rocket M9", "taken_for": "Espresso cup E2", "photos": 1}]


def test_editing_one_value_in_the_manual_changes_the_answer(shop, tmp_path):
    edited = shutil.copytree(shop.data, tmp_path / "shop")
    pages = {heading: [line.replace("14.5", "17.8") for line in lines] for heading, lines in MANUAL.items()}
    write_manual(edited / "catalogue" / MOTORCYCLE / "manual.pdf", pages)
    try:
        assert shop.run(edited)["alias"] == "champion"
        until(lambda: shop.client.ask(BIKE, FUEL).answer == "17.8 litres")
        judged = shop.client.validate(BIKE, FUEL, ["14.5 litres", "17.8 litres"]).candidates
        assert [(one.answer, one.support > 0.5) for one in judged] == [("17.8 litres", True), ("14.5 litres", False)]
    finally:
        mavex(shop.home, "models", "rollback", "--reason", "the test is over")
        until(lambda: shop.client.ask(BIKE, FUEL).answer == "14.5 litres")
