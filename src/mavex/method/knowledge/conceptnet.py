"""ConceptNet edges as sentences, from files in the layout of the official assertions dump."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.data.table import GZIP_ERRORS, Report, open_text, parse_json, refuse
from mavex.method.knowledge.source import Fact

WORDING = {
    "Antonym": "is the opposite of",
    "AtLocation": "is found at",
    "CapableOf": "can",
    "Causes": "causes",
    "CausesDesire": "makes you want to",
    "Desires": "wants",
    "Entails": "entails",
    "HasA": "has",
    "HasContext": "is used in the context of",
    "HasFirstSubevent": "begins with",
    "HasLastSubevent": "ends with",
    "HasPrerequisite": "requires",
    "HasProperty": "is",
    "HasSubevent": "involves",
    "InstanceOf": "is an instance of",
    "IsA": "is a",
    "MannerOf": "is a way to",
    "MotivatedByGoal": "is done because",
    "NotCapableOf": "cannot",
    "NotDesires": "does not want",
    "NotHasA": "does not have",
    "NotHasProperty": "is not",
    "NotIsA": "is not a",
    "ReceivesAction": "can be",
    "Synonym": "means",
    # Those of /r/dbpedia.
    "capital": "has the capital",
    "field": "works in the field of",
    "genre": "is of the genre",
    "genus": "is of the genus",
    "influencedBy": "is influenced by",
    "knownFor": "is known for",
    "language": "has the language",
    "leader": "is led by",
    "occupation": "works as",
    "product": "makes",
}
# "cats is form of cat" says nothing about cats, and would take the place of edges that do.
ABOUT_WORDS = {"FormOf", "DerivedFrom", "EtymologicallyDerivedFrom", "EtymologicallyRelatedTo"}


class _Details(Struct):
    weight: float = 1.0


class ConceptNet:
    def files(self, data: Path) -> list[Path]:
        return sorted(path for pattern in ("[!.]*.csv", "[!.]*.csv.gz") for path in (data / "conceptnet").glob(pattern))

    def count(self, path: Path) -> int:
        return sum(1 for _ in _rows(path))

    def read(self, path: Path, skip: int, report: Report = refuse) -> Iterator[list[Fact]]:
        for number, fields in islice(enumerate(_rows(path), 1), skip, None):
            if not fields:  # most rows of a full dump, so they skip the work below
                yield []
                continue
            try:
                yield _read_edge([text for field in fields if (text := field.strip())], f"{path} line {number}")
            except MavexError as error:
                report(str(error))


def _read_edge(fields: list[str], place: str) -> list[Fact]:
    if not fields:
        return []
    if len(fields) != 5 or not fields[1].startswith("/r/"):
        raise MavexError(f"{place}: expected five tab-separated fields: edge, /r/relation, start, end and JSON details")
    edge, relation, start, end, details = fields
    if not (start.startswith("/c/en/") and end.startswith("/c/en/")):
        return []
    start, end = (concept.split("/")[3].replace("_", " ") for concept in (start, end))
    name = relation.rpartition("/")[2]
    if name in ABOUT_WORDS or _says_nothing(start, end):
        return []
    wording = WORDING.get(name) or "is" + re.sub("[A-Z]", lambda capital: f" {capital[0].lower()}", name)
    weight = max(parse_json(details, _Details, place).weight, 0)
    reference = f"https://conceptnet.io{edge}" if edge.startswith("/a/") else edge
    return [Fact(f"{start} {wording} {end}.", reference, start, weight / (weight + 2))]


def _says_nothing(start: str, end: str) -> bool:
    """As "cat is related to cat", "1 is related to 2" and "1 can equal 1" do."""
    return start == end or (start.isdigit() and (end.isdigit() or start in end.split()))


def _rows(path: Path) -> Iterator[list[str]]:
    try:
        with open_text(path) as file:
            # Most of the full dump's edges are of other languages. They count as empty rows, and are not parsed.
            lines = (line if "/c/en/" in line or "/c/" not in line else "" for line in file)
            yield from csv.reader(lines, delimiter="\t")
    except (UnicodeDecodeError, csv.Error, *GZIP_ERRORS) as error:
        raise MavexError(f"{path} cannot be read as tab-separated UTF-8 text: {error}") from None
