"""The page in headless Chromium, served by `mavex ui`."""

import io
import re
import shutil
import signal
import socket

import pillow_heif
import pytest
import requests
from commands import mavex, start
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from stand_in import serving

from mavex.api.answers import Answer, Evidence, ScoredCandidate
from mavex.core.sample_photos import starter_photo
from mavex.storage.home import Home

COFFEE = starter_photo("coffee.png")
MARKUP = "<img src=x onerror=\"document.title='run'\">"
EVIDENCE = (
    Evidence("wikipedia", "A spoon is used for stirring.", "https://simple.wikipedia.org/wiki/Spoon", 0.8),
    Evidence("documents", MARKUP, "javascript:alert(1)", 0.7),
)
SPOON = Evidence("images", "metal spoon in the photo", "#xywh=percent:40,16,30,66", 0.4)


def answer(question, image, candidates):
    first, second = candidates or ["stirring", "eating"]
    scored = (ScoredCandidate(first, -1, 0.83, 0.7, EVIDENCE), ScoredCandidate(second, -2, 0, 0.3, ()))
    return Answer(first, 0.71, True, "3", scored, (SPOON, SPOON), absent_sources=("conceptnet",))


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    with serving(answer) as server, start(home, "ui", "--url", server.url, "--port=0", "--no-browser") as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser, address):
    with browser.new_page() as opened:
        requested, errors = [], []
        opened.on("request", lambda request: requested.append(request.url.removeprefix("blob:")))
        opened.on("pageerror", lambda error: errors.append(error))
        opened.goto(address)
        yield opened
        assert (opened.title(), errors) == ("mavex", [])
    assert all(url.startswith(address) for url in requested)


def drop(page, content):
    files = (
        "bytes => { const one = new DataTransfer(); one.items.add(new File([new Uint8Array(bytes)], 'a')); return one }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(files, list(content))})


def ask(page, question="What is the spoon for?"):
    page.get_by_label("Question").fill(question)
    page.get_by_role("button", name="Ask").click()


def test_an_answer_shows_its_candidates_boxes_evidence_and_credit(page):
    page.get_by_label("Photo", exact=True).set_input_files(COFFEE)
    expect(page.get_by_alt_text("Your photo")).to_be_visible()
    ask(page)
    expect(page.locator("h2")).to_have_text("stirring")
    expect(page.locator("summary.row")).to_contain_text(["stirring 0.70 0.83", "eating 0.30 0.00"])
    expect(page.get_by_role("link")).to_have_attribute("href", EVIDENCE[0].reference)
    expect(page.get_by_text("Wikipedia's contributors, CC BY-SA")).to_be_visible()
    expect(page.locator("#absent")).to_contain_text("ConceptNet")
    expect(page.locator("#boxes text")).to_have_text(["metal spoon"])
    photo, box = (page.locator(part).bounding_box() for part in ("#frame img", "#boxes rect"))
    across = [(box["x"] - photo["x"]) / photo["width"], box["width"] / photo["width"]]
    down = [(box["y"] - photo["y"]) / photo["height"], box["height"] / photo["height"]]
    assert across + down == pytest.approx([0.4, 0.3, 0.16, 0.66], abs=0.015)


def test_a_dropped_heic_is_shown_and_markup_stays_text(page):
    pillow_heif.from_pillow(Image.new("RGB", (64, 48))).save(file := io.BytesIO())
    drop(page, file.getvalue())
    expect(page.get_by_alt_text("Your photo")).to_have_js_property("naturalWidth", 64)
    page.get_by_text("Validate my own candidates").click()
    page.get_by_label("Candidates").fill(f"{MARKUP}\n\ntea\n")
    ask(page)
    expect(page.locator("h2")).to_have_text(MARKUP)
    expect(page.locator("li").first).to_have_text(f"{MARKUP} javascript:alert(1)")
    expect(page.locator("#result img")).to_have_count(0)


def test_bad_input_is_explained_and_clears_the_last_answer(page, tmp_path):
    alert = page.get_by_role("alert")
    ask(page)
    expect(alert).to_have_text("Choose a photo first")
    page.get_by_label("Photo", exact=True).set_input_files(COFFEE)
    ask(page, "x" * 1001)
    expect(alert).to_contain_text("the limit is 1,000")
    ask(page)
    expect(page.locator("#boxes rect")).to_have_count(1)
    drop(page, b"no photo")
    expect(alert).to_contain_text("The photo is not a JPEG")
    expect(page.locator("h2, #boxes rect")).to_have_count(0)
    (large := tmp_path / "large.jpg").write_bytes(bytes(33 * 2**20))
    page.get_by_label("Photo", exact=True).set_input_files(large)
    expect(alert).to_contain_text("The photo is too large")


def test_other_sites_cannot_use_the_page(address):
    with requests.Session() as session:
        session.trust_env = False
        asked = {"files": {"photo": COFFEE.read_bytes()}, "data": {"question": "What?"}}
        sent = [{"Origin": address}, {"Origin": "https://example.org"}, {"Host": "example.org"}]
        assert [session.post(f"{address}/answer", headers=one, **asked).status_code for one in sent] == [200, 403, 400]


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        said = mavex(Home(tmp_path), "ui", "--port", port, "--url", f"127.0.0.1:{port}", expect=1).stderr
    assert said == f"mavex: port {port} is in use or not allowed; choose another with --port\n"
