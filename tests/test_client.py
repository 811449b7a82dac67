import asyncio
import subprocess

import grpc
import pytest
from stand_in import serving

from mavex import AsyncClient, Client, MavexError, Tls, UnavailableError
from mavex.data.starter import starter_photo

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
