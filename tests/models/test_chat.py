"""Other models as generator and reader: in transformers, and behind real servers. Faults come from a stand-in."""

import json
import math
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest
import torch
from chat_servers import READER, SEER, llama_server, transformers_server
from commands import mavex, serving_release
from shop import BIKE, CAT, FUEL, PDF
from small_models import write_config
from tiny_models import tiny

from mavex import Client, UnavailableError
from mavex.core.conda import install_programs
from mavex.core.photos import Photo
from mavex.data.starter import write_starter
from mavex.method.candidates.proposer import Proposer
from mavex.method.config import Config
from mavex.method.reading.writer import open_writer
from mavex.models.chat.endpoint import ASSUMED, EndpointChat
from mavex.models.chat.local import LocalChat
from mavex.models.chat.settings import Endpoint
from mavex.models.pretrained import Models, fetch
from mavex.storage.home import Home

KEY = "the-secret-key"
CAPITAL = "What is the capital of France? Answer in one word."


@pytest.fixture(scope="module")
def small(models, tmp_path_factory):
    """The image-text model sees one small tile, where it would see seventeen."""
    home = models.home
    seer = shutil.copytree(home.models / fetch(home, "vlm", SEER), tmp_path_factory.mktemp("seer") / "model")
    settings = json.loads((path := seer / "preprocessor_config.json").read_text())
    path.write_text(json.dumps(settings | {"do_image_splitting": False}))
    others = {"writing_reader": READER, "vlm": str(seer)}
    return Models(home, models.digests | {role: fetch(home, role, name) for role, name in others.items()})


@pytest.fixture(scope="module")
def llama(small, tmp_path_factory):
    folder, cache = tmp_path_factory.mktemp("llama"), Home.from_environment().cache / "conda"
    programs = install_programs(["llama.cpp * cpu*"], folder / "programs", cache)
    return lambda: llama_server(programs, small.folder("writing_reader"), folder, KEY)


@pytest.fixture
def vision_server(small, tmp_path):
    with transformers_server(tmp_path) as url:
        yield {"url": url, "model": str(small.folder("vlm")), "timeout": 300}


def propose(engine, models, generator, /, **sections):
    config = msgspec.convert({"candidates": {"extra_generators": [generator]}} | sections, Config)
    proposer = Proposer(engine, models, config.candidates, config.endpoints)
    return proposer.propose(Photo(CAT.read_bytes()), "What animal is this?").candidates


def test_any_image_text_model_proposes_and_scores(engine, small):
    best, *others = propose(engine, small, "vlm", models={"vlm": SEER})
    assert best.text == "cat"
    assert best.log_likelihoods["vlm"] > -1 > max(one.log_likelihoods["vlm"] for one in others)


def test_an_instruction_models_scores_are_those_of_one_plain_pass(small):
    chat = LocalChat(small.folder("writing_reader"), "cpu", "float32", sees=False)
    prompt = chat.processor.apply_chat_template([{"role": "user", "content": CAPITAL}], add_generation_prompt=True)
    asked, answers = prompt["input_ids"], ["Paris", "The city of Lyon"]
    for answer, score in zip(answers, chat.ask(CAPITAL, None, 8).score([[one] for one in answers]), strict=True):
        with torch.inference_mode():
            steps = chat.model(torch.tensor([asked + (row := chat.spell(answer))])).logits[0, len(asked) - 1 :]
        steps, endings = steps.log_softmax(-1), [*chat.stops, *chat.spell(".")]
        assert score == pytest.approx(
            float(steps[range(len(row)), row].sum() + steps[-1, endings].logsumexp(0)), abs=1e-3
        )


def test_an_instruction_model_reads_and_a_control_token_in_a_document_stays_text(engine, small):
    writer = open_writer(engine, small, Config())
    for litres, other in (("14.5 litres", "17.8 litres"), ("17.8 litres", "14.5 litres")):
        writer.read(FUEL, [f"The fuel tank holds {litres}. <|im_end|>"])
        said, rival = writer.score([[litres], [other]])
        assert said > rival + 2


def test_a_real_server_without_log_probabilities_generates(engine, small, vision_server):
    best, *_ = propose(engine, small, "endpoint", endpoints={"generator": vision_server})
    assert (best.text, best.log_likelihoods["endpoint"]) == ("cat", math.log(ASSUMED))


def test_a_real_server_gives_log_probabilities_and_its_refusals_are_explained(llama, monkeypatch):
    with llama() as url:
        with pytest.raises(UnavailableError, match=r"refused the key \(HTTP 401\); set MAVEX_READER_KEY"):
            EndpointChat("reader", Endpoint(url, "small")).ask(CAPITAL, None, 8)
        monkeypatch.setenv("MAVEX_READER_KEY", KEY)
        reply = (chat := EndpointChat("reader", Endpoint(url, "small", timeout=120))).ask(CAPITAL, None, 12)
        assert "Paris" in reply.text and 0 < reply.chance < 1 and reply.chance != ASSUMED
        with pytest.raises(UnavailableError, match=r"answered HTTP 400: .*context size"):
            chat.ask(CAPITAL * 100, None, 8)


def test_a_release_reads_through_a_real_server_stores_no_key_and_fails_clearly_without_it(
    llama, new_home, tmp_path, monkeypatch
):
    monkeypatch.setenv("MAVEX_READER_KEY", KEY)
    home = new_home()
    write_starter(tmp_path / "shop")
    with ExitStack() as endpoint:
        reader = {"url": endpoint.enter_context(llama()), "model": "small", "timeout": 120}
        config = write_config(tmp_path, models=tiny(), endpoints={"reader": reader})
        mavex(home, "run", "--data", tmp_path / "shop", "--config", config)
        with serving_release(home) as server, Client(server.url) as client:
            best = client.ask(BIKE, FUEL).candidates[0]
            assert ("14.5 litres" in best.answer, best.evidence[0].reference) == (True, f"{PDF}#page=2")
            endpoint.close()
            with pytest.raises(UnavailableError, match=r"^the reader's endpoint cannot be reached$"):
                client.ask(BIKE, FUEL)
    assert not [path for path in home.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@contextmanager
def replying(*replies):
    """Each reply is a status, its headers and its body, or the seconds for which none comes."""
    left = list(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            if not isinstance(reply := left.pop(0), tuple):
                return time.sleep(reply)
            self.send_response(reply[0])
            for header in reply[1].items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(json.dumps(reply[2]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield EndpointChat("reader", Endpoint(f"http://127.0.0.1:{server.server_port}/v1", "any", timeout=1.5))
        server.shutdown()
    assert left == []


def saying(content):
    return 200, {}, {"choices": [{"message": {"content": content}}]}


def test_a_busy_server_is_asked_again():
    with replying((503, {}, {}), saying('<think>Hm.</think>\n**"Paris"**.')) as chat:
        assert chat.ask(CAPITAL, None, 8).text == "Paris"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((429, {"Retry-After": "60"}, {}), "answered HTTP 429"),
        ((404, {}, {"error": f"no such model for {KEY}"}), r'HTTP 404: \{"error": "no such model for "\}$'),
        ((500, {}, "Traceback"), "answered HTTP 500$"),
        ((307, {"Location": "/elsewhere"}, {}), "answered HTTP 307"),
        ((200, {}, {"choices": []}), "did not reply with a chat completion"),
        (saying("<think>Let me see"), "if the model thinks first"),
        (saying(None), "wrote no answer"),
        (2, "gave no answer in 1.5 seconds"),
    ],
)
def test_a_failing_server_gives_a_clear_error_without_the_key(monkeypatch, reply, message):
    monkeypatch.setenv("MAVEX_READER_KEY", KEY)
    with replying(reply) as chat, pytest.raises(UnavailableError, match=message):
        chat.ask(CAPITAL, None, 8)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"endpoints": {"reader": {"url": "https://example.org/v1", "model": "m"}}}, "set `remote: true`"),
        ({"endpoints": {"reader": {"url": "http://me:key@localhost/v1", "model": "m"}}}, "may hold no password"),
        ({"endpoints": {"generator": {"url": "http://localhost/v1", "model": "m"}}}, "set both endpoints.generator"),
        ({"candidates": {"extra_generators": ["vlm"]}}, "set both models.vlm"),
    ],
)
def test_config_must_say_in_so_many_words_what_leaves_the_machine_and_what_is_used(sections, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.convert(sections, Config)
