"""The page in headless Chromium at a phone's size and a desk's, served by `mavex ui` before a stand-in for Triton."""

import io
import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import grpc
import pillow_heif
import pytest
import requests
from commands import mavex, showing_page
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect
from stand_in import StatusError, serving

from mavex.api.answers import Answer, Evidence, Illustrated, Item, ScoredCandidate
from mavex.core.photos import as_jpeg
from mavex.core.sample_photos import starter_photo
from mavex.data.team_questions import read_team_questions
from mavex.storage.home import Home

COFFEE, UPRIGHT = starter_photo("coffee.png"), starter_photo("astronaut.png")
MARKUP = "<img src=x onerror=\"document.title='run'\">"
JPEG = as_jpeg(Image.new("RGB", (70, 99)), 99)
PHOTOS = {"Kettle K2": JPEG, "Kettle K3": b"", MARKUP: JPEG}
PASSAGE = Evidence("documents", f"It holds 1.7 litres. {MARKUP}", "catalogue/Kettle K2/manual.pdf#page=4", 5)
ARTICLE = Evidence("wikipedia", "A spoon is used for stirring.", "https://simple.wikipedia.org/wiki/Spoon", 0.8)
SEEN = [
    Evidence("images", f"{name} in the photo", f"#xywh=percent:{at},{at},30,60", 1 - at / 100)
    for at, name in enumerate(["metal spoon", "plastic spoon", "red cup", "saucer", "table", "wooden chair"])
]


def respond(question, image, candidates):
    """The question's first word says what kind of answer it gets."""
    if question.startswith("Busy"):
        raise StatusError(grpc.StatusCode.UNAVAILABLE, "Exceeds maximum queue size")
    if question.startswith("Open") or candidates:
        cited = (ARTICLE, Evidence("documents", MARKUP, "javascript:alert(1)", 0.7)) * 3
        texts = candidates or ["stirring", "eating", "tasting", "digging", "drumming"]
        scored = tuple(ScoredCandidate(text, -1, 0.5, 0.2, cited) for text in texts)
        return Illustrated(Answer(texts[0], 0.71, True, "3", scored, tuple(SEEN)), {}, {})
    items = Item("Kettle K2", 0.98, "#xywh=percent:40,16,30,66"), Item("Kettle K3", 0.01)
    read = (ScoredCandidate("1.7 litres", -1, 0.9, 1, (PASSAGE,), "documents"),)
    answer = Answer("1.7 litres", 0.9, True, "3", read, (PASSAGE,), item=items[0], items=items)
    if (doubt := question.split()[0].lower()) in ("unknown_item", "not_in_documents", "unsure"):
        answer = replace(answer, confident=False, doubt=doubt)
    pages = {PASSAGE.reference: JPEG} if answer.doubt in (None, "unsure") else {}
    return Illustrated(answer, {item.name: PHOTOS[item.name] for item in items}, pages)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    data, go = tmp_path_factory.mktemp("data"), threading.Event()
    with ExitStack() as backend:
        made = SimpleNamespace(data=data, go=go, stop=backend.close)

        def serve(address="127.0.0.1:0"):
            made.server = backend.enter_context(
                serving(lambda *asked: go.wait(60) and respond(*asked), address=address)
            )
            made.server.photos = PHOTOS

        made.serve = serve
        serve()
        with showing_page(Home(data / "home"), made.server.url, "--data", data) as made.address:
            yield made


@pytest.fixture(params=[(390, 720), (1280, 800)], ids=["phone", "desk"])
def page(browser, site, request):
    site.go.set()
    with browser.new_page(viewport=dict(zip(("width", "height"), request.param, strict=True))) as opened:
        requested, errors = [], []
        opened.on("request", lambda request: requested.append(request.url.removeprefix("blob:")))
        opened.on("pageerror", lambda error: errors.append(error))
        opened.goto(site.address)
        choose(opened, UPRIGHT)
        yield opened
        assert (opened.title(), errors) == ("mavex", [])
        assert opened.evaluate("document.documentElement.scrollWidth") <= request.param[0]
    assert all(url.startswith(site.address) for url in requested)


def choose(page, photo):
    page.get_by_label("Photo", exact=True).set_input_files(photo)
    expect(page.get_by_alt_text("Your photo")).to_have_js_property("naturalWidth", Image.open(photo).width)


def drop(page, content):
    files = (
        "bytes => { const one = new DataTransfer(); one.items.add(new File([new Uint8Array(bytes)], 'a')); return one }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(files, list(content))})


def ask(page, question="How much does it hold?"):
    page.get_by_label("Question").fill(question)
    page.get_by_label("Question").press("Enter")
    return page.locator(f"article[data-question={question!r}]").first


def test_an_answer_comes_into_view_with_its_item_its_marked_passage_and_its_page(page, site):
    site.go.clear()
    card = ask(page)
    expect(page.locator("#waiting")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Asking…")).to_have_attribute("aria-busy", "true")
    page.get_by_label("Question").fill("Another question?")
    site.go.set()
    expect(card.locator(".asked")).to_have_text("How much does it hold?")
    for shown in (card.locator("h2"), card.locator("mark")):
        expect(shown).to_have_text("1.7 litres")
        expect(shown).to_be_in_viewport()
    expect(card.locator("blockquote")).to_contain_text(f"{MARKUP} Kettle K2/manual.pdf, page 4")
    for picture in ("Reference photo", "The cited page"):
        expect(card.get_by_alt_text(picture)).to_have_js_property("naturalWidth", 70)
    photo, box = (page.locator(part).bounding_box() for part in ("#frame img", "#boxes > span"))
    across = [(box["x"] - photo["x"]) / photo["width"], box["width"] / photo["width"]]
    down = [(box["y"] - photo["y"]) / photo["height"], box["height"] / photo["height"]]
    assert across + down == pytest.approx([0.4, 0.3, 0.16, 0.66], abs=0.015)


@pytest.mark.parametrize(
    ("doubt", "lead"),
    [
        ("not_in_documents", "Not in this item's documents"),
        ("unknown_item", "I don't recognise this item"),
        ("unsure", "I'm not sure"),
    ],
)
def test_doubt_leads_and_no_guess_looks_like_an_answer(page, doubt, lead):
    card = ask(page, f"{doubt} then?")
    expect(card.locator("h2")).to_have_text(lead)
    expect(card.locator(".candidate")).to_be_hidden()
    expect(card.locator("blockquote")).to_have_count(int(doubt == "unsure"))


def test_another_item_is_picked_or_searched_for_and_follow_ups_keep_it(page, site):
    card = ask(page)
    card.get_by_text("Not this item?").click()
    card.get_by_role("button", name="Kettle K3").click()
    expect(page.get_by_text("The item that is kept")).to_be_visible()
    assert site.server.items[-2:] == ["", "Kettle K3"]
    card.get_by_text("Not this item?").click()
    card.get_by_label("Search the catalogue").fill("onerror")
    with page.expect_response("**/answer"):
        card.get_by_role("button", name=MARKUP).click()
    assert site.server.items[-1] == MARKUP
    expect(card.get_by_label("Search the catalogue")).to_be_hidden()
    expect(ask(page, "And its weight?")).to_be_visible()
    assert (site.server.items[-1], page.locator("article").count()) == (
        "Kettle K2",
        2,
    )  # the stand-in's answer names it
    choose(page, COFFEE)
    expect(ask(page, "And this one?")).to_be_visible()
    assert (site.server.items[-1], page.locator("article").count()) == ("", 1)


def test_only_a_mark_saves_the_photo_and_a_row_that_a_run_reads(page, site):
    def saved():
        return [(row.answers, row.item) for row in read_team_questions(site.data) if row.question == question]

    card = ask(page, question := f"Is =A1 at {page.viewport_size['width']}?")
    card.get_by_role("button", name="Wrong: correct it").click()
    assert saved() == []
    for answer, unanswerable, expected in (("=2 litres", False, ("=2 litres",)), ("", True, ())):
        card.get_by_label("The right answer").fill(answer)
        card.get_by_label("The documents do not say").set_checked(unanswerable)
        with page.expect_response("**/label"):
            card.get_by_role("button", name="Save the correction").click()
        assert saved() == [(expected, "Kettle K2")]
    with page.expect_response("**/label"):
        card.get_by_role("button", name="Right: save it").click()
    assert saved() == [(("1.7 litres",), "Kettle K2")]
    (photo,) = [row.photo for row in read_team_questions(site.data) if row.question == question]
    assert Image.open(photo).tobytes() == Image.open(UPRIGHT).tobytes()


def test_an_open_answer_has_few_boxes_and_candidates_that_can_be_compared(page):
    card = ask(page, "Open question?")
    expect(card.locator("[data-box]")).to_have_text(["1 spoon", "2 cup", "3 saucer"])
    expect(card.locator(".candidate").last).to_be_in_viewport()
    card.locator(".candidate summary").first.click()
    expect(card.get_by_role("link").first).to_have_attribute("href", ARTICLE.reference)
    expect(card.get_by_text("Wikipedia's contributors, CC BY-SA").first).to_be_visible()
    expect(card.locator("img, [href^=javascript]")).to_have_count(0)


def test_candidates_count_only_while_they_are_in_sight(page):
    page.get_by_text("Choose among my own answers").click()
    page.get_by_label("Candidates").fill(f"{MARKUP}\n\ntea\n")
    expect(ask(page, "Which?").locator("h2")).to_have_text(MARKUP)
    page.get_by_text("Choose among my own answers").click()
    expect(ask(page).locator("h2")).to_have_text("1.7 litres")


def test_a_file_can_be_chosen_again_after_a_dropped_heic(page):
    pillow_heif.from_pillow(Image.new("RGB", (64, 48))).save(file := io.BytesIO())
    drop(page, file.getvalue())
    expect(page.get_by_alt_text("Your photo")).to_have_js_property("naturalWidth", 64)
    expect(page.get_by_label("Photo", exact=True)).to_have_value("")
    choose(page, UPRIGHT)


def test_bad_input_overload_and_a_restart_are_explained_in_plain_words(page, site, tmp_path):
    alert = page.get_by_role("alert")
    for question, words in (("?", "Write the question in words."), ("x" * 1001, "is 1,000"), ("Busy now?", "is busy")):
        ask(page, question)
        expect(alert).to_contain_text(words)
        expect(alert).to_be_in_viewport()
    site.stop()
    ask(page)
    expect(alert).to_have_text(
        "The server that answers is not running, or cannot be reached. Ask again once it is back."
    )
    site.serve(site.server.url)
    page.wait_for_timeout(1500)  # the client's longest pause between two tries to connect
    expect(ask(page).locator("h2")).to_have_text("1.7 litres")
    drop(page, b"no photo")
    expect(alert).to_contain_text("The photo is not a JPEG")
    expect(page.locator("h2, #boxes span")).to_have_count(0)
    (large := tmp_path / "large.jpg").write_bytes(bytes(33 * 2**20))
    page.get_by_label("Photo", exact=True).set_input_files(large)
    expect(alert).to_have_text("The photo is too large. The limit is 32 MB.")
    ask(page)
    expect(alert).to_have_text("Choose a photo first.")


def test_other_sites_cannot_use_the_page(site):
    site.go.set()
    with requests.Session() as session:
        session.trust_env = False
        asked = {"files": {"photo": COFFEE.read_bytes()}, "data": {"question": "What?", "answer": "tea"}}
        sent = [{"Origin": site.address}, {"Origin": "https://example.org"}, {"Host": "example.org"}]
        for path in ("answer", "label"):
            statuses = [session.post(f"{site.address}/{path}", headers=one, **asked).status_code for one in sent]
            assert statuses == [200, 403, 400]


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        said = mavex(Home(tmp_path), "ui", "--port", port, "--url", f"127.0.0.1:{port}", expect=1).stderr
    assert said == f"mavex: port {port} is in use or not allowed; choose another with --port\n"
