"""A catalogue with no labels, through the real pipeline and a real Triton."""

import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import tritonclient.grpc as triton
import urllib3
from commands import mavex, serving_release, showing_page
from PIL import Image
from playwright.sync_api import expect
from shop import BIKE, CAT, CUP, FUEL, PDF, open_shop, with_tank
from waiting import until

from mavex import Client, InvalidInputError
from mavex.data.starter import MOTORCYCLE
from mavex.data.team_questions import read_team_questions
from mavex.method.recognition.printed import read_printed
from mavex.training.drift import measure_drift


@pytest.fixture(scope="module")
def shop(new_home, tmp_path_factory):
    made = open_shop(
        new_home("catalogue"), tmp_path_factory.mktemp("shop") / "data", questions=4, inference={"callers": 3}
    )
    with serving_release(made.home, "--log-requests") as server, Client(server.url) as client:
        yield SimpleNamespace(client=client, **vars(made), **vars(server))


def test_a_run_with_no_questions_passes_both_gates_and_goes_live(shop):
    assert (shop.outcome["alias"], shop.outcome["report"]) == ("champion", None)
    checks = {check["name"]: check for verdict in shop.outcome["verdicts"] for check in verdict["reasons"]}
    assert {check["result"] for check in checks.values()} == {"pass"}
    assert checks["documents"]["detail"].startswith("all 4 were read")
    assert checks["answers"]["detail"] == "4 of 4 equal the offline ones"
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
    until(lambda: re.search(counted, urllib3.request("GET", f"http://127.0.0.1:{shop.metrics}/metrics").data.decode()))
    until(
        lambda: any(
            min(one.doubts[name] for name in ("unknown_item", "not_in_documents"))
            for one in measure_drift(shop.home, [])
        ),
        60,
    )
    assert "were about an unknown item" in "".join(measure_drift(shop.home, [])[0].lines())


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


def test_a_batch_gives_the_answers_of_single_requests_and_a_bad_one_fails_alone(shop):
    asked = [
        (BIKE, FUEL),
        (CUP, "What is its capacity?"),
        (CUP.read_bytes()[:5000], FUEL),
        (BIKE, "What colour is it?"),
    ]

    def ask(pair):
        try:
            return shop.client.ask(*pair)
        except InvalidInputError as error:
            return str(error)

    with ThreadPoolExecutor(8) as callers:
        together = list(callers.map(ask, asked * 2))
    assert together == list(map(ask, asked)) * 2
    assert together[2].startswith("the photo cannot be decoded")
    with triton.InferenceServerClient(shop.url) as plain:
        members = [one for one in plain.get_inference_statistics().model_stats if one.name.startswith("read")]
    assert max(batch.batch_size for one in members for batch in one.batch_stats) > 1


def test_a_caller_gets_the_items_photos_and_only_the_page_that_is_cited(shop):
    found = shop.client.illustrate(BIKE, FUEL)
    assert (found.answer, list(found.pages)) == (shop.client.ask(BIKE, FUEL), [f"{PDF}#page=2"])
    page = " ".join(line.text for line in read_printed(Image.open(io.BytesIO(*found.pages.values()))))
    assert ("14.5" in page, "helmet" in page) == (True, False)
    assert Image.open(io.BytesIO(found.photos[MOTORCYCLE])).size == (240, 162)
    assert shop.client.illustrate(BIKE, "Who designed it?").pages == {}
    assert [list(shop.client.find_items(text)) for text in ("CUP esp", "../manual.pdf")] == [["Espresso cup E2"], []]


def test_an_agent_sees_the_page_changes_the_item_and_saves_a_label(shop, browser, tmp_path):
    with showing_page(shop.home, shop.url, "--data", tmp_path) as address, browser.new_page() as page:
        page.goto(address)
        for photo, question in ((BIKE, FUEL), (CAT, "How much does it weigh?")):
            page.get_by_label("Photo", exact=True).set_input_files(photo)
            page.get_by_label("Question").fill(question)
            page.get_by_role("button", name="Ask").click()
            if photo == BIKE:
                expect(page.locator("mark")).to_have_text("14.5 litres")
                expect(page.get_by_alt_text("The cited page")).to_have_js_property("naturalHeight", 1400)
        expect(page.locator("h2")).to_have_text("I don't recognise this item")
        page.get_by_role("button", name="Espresso cup E2").click()
        expect(page.locator("h2")).to_have_text("120 g")
        page.get_by_role("button", name="Right: save it").click()
        expect(page.get_by_role("status")).to_contain_text("Saved")
    assert [(row.answers, row.item) for row in read_team_questions(tmp_path)] == [(("120 g",), "Espresso cup E2")]


def test_a_must_pass_question_keeps_a_bad_edit_out(shop, tmp_path):
    data = with_tank(shop.data, tmp_path / "shop", "145")
    (data / "questions.csv").write_text(f"image,question,answer,Must pass\n{BIKE},{FUEL},14.5 L,yes\n")
    outcome = shop.run(data)
    assert outcome["alias"] is None
    assert f"must pass: 1 of 1 failed: {FUEL!r} got '145 litres'" in outcome["decision"]
