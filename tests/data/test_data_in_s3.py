"""`s3://` data folders, on a real MinIO."""

import io
import json
import uuid

import pytest
from commands import mavex

from mavex.api.errors import MavexError
from mavex.data.location import data_folder
from mavex.storage.home import Home


def content(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def prefix(services, starter, monkeypatch):
    for name, value in services.environment.items():
        if name.startswith("AWS_"):
            monkeypatch.setenv(name, value)
    prefix = f"{uuid.uuid4().hex}/our data"
    # A console makes a folder as an empty object, and a longer prefix is another folder.
    for name, stored in (content(starter) | {"notes/": b""}).items():
        services.s3.put_object("mavex", f"{prefix}/{name}", io.BytesIO(stored), len(stored))
    services.s3.put_object("mavex", f"{prefix}-old/questions.csv", io.BytesIO(), 0)
    return prefix


def test_the_copy_follows_the_bucket_and_fetches_only_what_changed(services, starter, prefix, tmp_path):
    home, url, edges = Home(tmp_path / "home"), f"s3://mavex/{prefix}", "conceptnet/starter.csv"
    folder, expected = data_folder(home, url), content(starter)
    assert content(folder) == expected
    before = {name: (folder / name).stat().st_mtime_ns for name in expected}

    expected[edges] = expected[edges].replace(b"cat", b"owl")
    services.s3.put_object("mavex", f"{prefix}/{edges}", io.BytesIO(expected[edges]), len(expected[edges]))
    services.s3.remove_object("mavex", f"{prefix}/image-pool/text.png")
    del expected["image-pool/text.png"]
    assert content(data_folder(home, f"{url}/")) == expected
    assert [name for name in expected if (folder / name).stat().st_mtime_ns != before[name]] == [edges]


def test_check_takes_a_url_and_mistaken_ones_are_named(prefix, tmp_path):
    said = mavex(Home(tmp_path), "data", "check", f"s3://mavex/{prefix}", "--json").stdout
    assert json.loads(said)["questions"] == {"train": 8, "calibration": 6, "test": 3}
    for url, message in (
        (f"s3://mavex/{prefix}/none", "there is nothing under"),
        ("s3://none/a", "cannot use s3://none"),
    ):
        with pytest.raises(MavexError, match=message):
            data_folder(Home(tmp_path), url)
