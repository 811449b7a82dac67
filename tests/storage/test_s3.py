"""Where S3's keys come from, and what a conditional write makes of each reply, against a stand-in on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from mavex.storage.bucket import Bucket

NAMES = ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY")
ROLE = {"AccessKeyId": "role", "SecretAccessKey": "s", "Token": "session", "Expiration": "2100-01-01T00:00:00Z"}


@pytest.fixture
def amazon(monkeypatch):
    """It is S3, a container's credentials endpoint and an instance's metadata service in one."""
    seen = SimpleNamespace(keys=[], statuses=[])

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, body = 200, "name" if self.path.endswith("/") else json.dumps(ROLE | {"Code": "Success"})
            if self.path.startswith("/latest/api/token"):
                body = "token"
            elif self.path.startswith("/bucket"):
                key = re.search(r"Credential=(\w+)", self.headers["Authorization"] or "")
                seen.keys.append((key and key[1], self.headers["X-Amz-Security-Token"]))
                status = 412 if ".probe" in self.path else seen.statuses.pop(0) if seen.statuses else 200
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_PUT = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seen.url = f"http://127.0.0.1:{server.server_port}"
        for name in ("AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"):
            monkeypatch.setenv(name, seen.url)
        monkeypatch.setenv("AWS_REGION", "us-east-1")
        yield seen
        server.shutdown()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, (None, None)),
        ({"AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "s", "AWS_SESSION_TOKEN": "t"}, ("own", "t")),
        ({"AWS_SHARED_CREDENTIALS_FILE": "{folder}/credentials", "AWS_PROFILE": "team"}, ("profile", None)),
        ({"AWS_CONTAINER_CREDENTIALS_FULL_URI": "{url}/container"}, ("role", "session")),
        ({"AWS_EC2_METADATA_DISABLED": "false"}, ("role", "session")),
        (
            {f"{prefix}AWS_{name}": key for prefix, key in (("", "launcher"), ("MAVEX_", "task")) for name in NAMES},
            ("task", None),
        ),
    ],
)
def test_keys_come_from_the_standard_chain_and_ours_come_first(amazon, monkeypatch, tmp_path, variables, expected):
    (tmp_path / "credentials").write_text("[team]\naws_access_key_id = profile\naws_secret_access_key = s\n")
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(folder=tmp_path, url=amazon.url))
    Bucket("s3://bucket", tmp_path).read(tmp_path / "file")
    assert amazon.keys == [expected]


@pytest.mark.parametrize(("statuses", "created"), [([409, 409, 200], True), ([409, 412], False)])
def test_a_conflict_is_tried_again_and_only_a_failed_precondition_is_a_lost_race(
    amazon, monkeypatch, tmp_path, statuses, created
):
    for name in NAMES:
        monkeypatch.setenv(f"AWS_{name}", "own")
    amazon.statuses += statuses
    assert (Bucket("s3://bucket", tmp_path).create(tmp_path / "file", b"ours"), amazon.statuses) == (created, [])
