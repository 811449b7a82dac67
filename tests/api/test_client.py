import asyncio
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from PIL import Image
from stand_in import StatusError, echo, serving

from mavex import (
    AsyncClient,
    Client,
    InvalidInputError,
    MavexError,
    OverloadedError,
    TimedOutError,
    Tls,
    UnavailableError,
)
from mavex.core.sample_photos import starter_photo

CAT = starter_photo("chelsea.png")


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """One self-signed certificate, as authority, server and caller."""
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return Tls(folder / "certificate.pem", folder / "certificate.pem", folder / "key.pem")


@pytest.fixture(scope="module")
def guarded(tls):
    pair = (tls.key.read_bytes(), tls.certificate.read_bytes())
    with serving(credentials=grpc.ssl_server_credentials([pair], tls.ca.read_bytes(), True)) as server:
        yield server.url


def test_a_caller_with_a_certificate_is_answered_plain_and_async(guarded, tls):
    async def ask():
        async with AsyncClient(guarded, tls=tls) as client:
            return await client.ask(CAT, "Is it a cat?")

    with Client(guarded, tls=tls) as client:
        assert client.ask(CAT, "Is it a cat?").answer == asyncio.run(ask()).answer == "cat"


def test_an_async_client_made_outside_any_loop_works_in_one_loop_after_another_and_in_threads(guarded, tls):
    client = AsyncClient(guarded, tls=tls)

    def ask(_):
        return asyncio.run(client.ask(CAT, "Is it a cat?")).answer

    with ThreadPoolExecutor(3) as threads:
        assert [*map(ask, range(2)), *threads.map(ask, range(6))] == ["cat"] * 8
    asyncio.run(client.close())


def test_tls_defaults_from_the_environment_and_can_be_turned_off(guarded, tls, monkeypatch):
    for name, path in vars(tls).items():
        monkeypatch.setenv(f"MAVEX_TLS_{name.upper()}", str(path))
    with Client(guarded) as client, serving() as plain, Client(plain.url, tls=False) as unencrypted:
        assert client.ask(CAT, "Is it a cat?") == unencrypted.ask(CAT, "Is it a cat?")


def test_a_caller_without_a_certificate_is_not_answered(guarded, tls):
    for lacking in (False, Tls(tls.ca)):
        with Client(guarded, tls=lacking) as client, pytest.raises(UnavailableError):
            client.ask(CAT, "Is it a cat?")


def test_mistaken_tls_files_are_named(guarded, tls):
    for mistaken, message in (
        (Tls(tls.ca, tls.certificate), "give both or neither"),
        (Tls(tls.ca.with_name("none.pem")), "cannot read the TLS file .*none.pem"),
        (Tls(CAT), "chelsea.png is not in PEM format"),
    ):
        with pytest.raises(MavexError, match=message):
            Client(guarded, tls=mistaken)


def test_a_path_bytes_and_an_image_are_the_same_photo(tmp_path):
    exif, seen = Image.Exif(), []
    exif[0x0112] = 6
    Image.open(CAT).convert("CMYK").save(path := tmp_path / "turned.jpg", exif=exif)

    def note(question, image, candidates):
        seen.append((image.size, image.tobytes()))
        return echo(question, image, candidates)

    with serving(note) as server, Client(server.url) as client, Image.open(path) as image:
        for photo in (path, str(path), path.read_bytes(), bytearray(path.read_bytes()), image):
            client.ask(photo, "What?")
        assert (image.size, image.mode) == ((451, 300), "CMYK")
    assert (len(seen), len(set(seen)), seen[0][0]) == (5, 1, (300, 451))


@pytest.mark.parametrize(
    ("photo", "question", "candidates", "message"),
    [
        (None, "What?", ["a"], "the photo must be a path, bytes or a PIL image"),
        ("a\0.jpg", "What?", ["a"], "null"),
        (CAT.parent, "What?", ["a"], "cannot read the photo .*: Is a directory"),
        ("/dev/zero", "What?", ["a"], "the limit is 33,554,432"),
        (Image.new("1", (70_000, 1)), "What?", ["a"], "a side of more than"),
        (CAT, " \n", ["a"], "the question is empty"),
        (CAT, None, ["a"], "the question must be a string"),
        (CAT, "What?", "a", "the candidates must be a list"),
        (CAT, "What?", None, "the candidates must be a list"),
        (CAT, "What?", ["a"] * 21, "give 1 to 20"),
        (CAT, "What?", ["a", 7], "candidate 2 must be a string"),
    ],
)
def test_bad_input_is_refused_before_it_is_sent(photo, question, candidates, message):
    with serving() as server, Client(server.url) as client, pytest.raises(InvalidInputError, match=message):
        client.validate(photo, question, candidates)
    assert server.asked == []


def test_each_failure_of_the_server_has_its_type():
    released = threading.Event()

    def failing(question, *_):
        if question == "Slow?":
            released.wait(60)
        if question == "Stopping?":
            raise StatusError(grpc.StatusCode.UNAVAILABLE, "the server is stopping")
        raise StatusError(grpc.StatusCode.UNAVAILABLE, "Exceeds maximum queue size")

    with serving(failing) as server, Client(server.url) as client, Client(server.url, timeout=0.2) as hasty:
        with pytest.raises(InvalidInputError, match=r"^the photo is not a JPEG"):
            client.ask(b"text", "What?")
        with pytest.raises(UnavailableError, match="no answer from"):
            client.ask(CAT, "Stopping?")
        with pytest.raises(OverloadedError):
            client.ask(CAT, "What?")
        with pytest.raises(TimedOutError):
            hasty.ask(CAT, "Slow?")
        released.set()
        with pytest.raises(MavexError, match="as HOST:PORT"):
            Client(f"http://{server.url}")
