"""Stored records: an old one opens, a newer one asks for an upgrade, and none changes without a new format number."""

import json
from pathlib import Path

import msgspec
import pytest
from releases import write_synthetic

from mavex.api.errors import MavexError
from mavex.core.digests import digest, digest_bytes
from mavex.evaluation import drift
from mavex.evaluation.gates import verdict
from mavex.evaluation.observations import Observation
from mavex.lifecycle import replicas, request_log
from mavex.method.catalogue import listing
from mavex.release import deployment, manifest
from mavex.release.manifest import MANIFEST, WEIGHTS, read_release
from mavex.release.migrations import MIGRATIONS

RECORDS = {
    manifest.Release: manifest.FORMAT,
    listing.Listing: listing.FORMAT,
    deployment.Deployment: deployment.FORMAT,
    verdict.Verdict: verdict.FORMAT,
    drift.Profile: drift.FORMAT,
    replicas.Replica: replicas.FORMAT,
    Observation: request_log.FORMAT,
}
SHAPES = {
    ("Release", 4): "8bd6e7d4",
    ("Listing", 1): "16a85ab8",
    ("Deployment", 2): "aade553b",
    ("Verdict", 1): "ba4d4f4a",
    ("Profile", 1): "6d544415",
    ("Replica", 1): "3aa4742c",
    ("Observation", 1): "dddd349f",
}


def shape(kind):
    """Its fields' names and types, at any depth."""
    if isinstance(kind, tuple):
        return list(map(shape, kind))
    if isinstance(kind, msgspec.inspect.Field):
        return kind.encode_name, shape(kind.type)
    parts = ("fields", "types", "type", "item_type", "item_types", "key_type", "value_type", "values")
    found = [shape(getattr(kind, part)) for part in parts if hasattr(kind, part)]
    return kind if isinstance(kind, str) else (type(kind).__name__, found)


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_keeps_its_shape_under_one_format_number(record):
    advice = "raise its FORMAT, add a migration from the old one, and pin the new shape"
    assert SHAPES.get((record.__name__, RECORDS[record])) == digest(shape(msgspec.inspect.type_info(record)))[:8], (
        advice
    )


def test_every_released_format_has_a_migration_to_the_next():
    assert sorted(MIGRATIONS) == list(range(2, manifest.FORMAT))


def test_a_release_of_format_2_gets_names_for_its_weights_and_its_file_stays(tmp_path):
    old = json.loads(Path(__file__).with_name("format-2.json").read_text()) | {"weights": digest_bytes(b"weights")}
    (tmp_path / WEIGHTS).write_bytes(b"weights")
    (tmp_path / MANIFEST).write_text(stored := json.dumps(old))
    calibration, listed = read_release(tmp_path).calibration, old["calibration"]
    assert calibration.fusion == dict(
        zip(
            ["log_likelihood/blip", "log_likelihood/smolvlm", "p", "support", "consistent", "cues"],
            listed["fusion"],
            strict=True,
        )
    )
    assert [*calibration.confidence.values()] == listed["confidence"]
    assert [calibration.confidence[name] for name in ("likelihood/blip", "support", "cue/solved_vote", "constant")] == [
        listed["confidence"][place] for place in (2, 5, 6, 14)
    ]
    assert (calibration.cues["cue/declines"], calibration.threshold) == (listed["cues"][7], listed["threshold"])
    assert (tmp_path / MANIFEST).read_text() == stored


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 99}', "format 99.*upgrade"),
        ('{"format": 1}', "train a new one"),
        ('{"format": 2}', "damaged"),
        ("[]", "damaged"),
    ],
)
def test_a_release_that_cannot_be_read_says_what_to_do(tmp_path, content, message):
    (write_synthetic(tmp_path, b"a") / MANIFEST).write_text(content)
    with pytest.raises(MavexError, match=message):
        read_release(tmp_path)
