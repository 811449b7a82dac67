"""Wikipedia articles, as Parquet with the columns of the `wikimedia/wikipedia` data set."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from mavex.api.errors import MavexError
from mavex.data.files import files_under
from mavex.data.table import Report, refuse
from mavex.method.knowledge.decontextualise import decontextualise, subject_of
from mavex.method.knowledge.sentences import split_sentences
from mavex.method.knowledge.source import Fact

COLUMNS = ("title", "url", "text")
# Shorter lines are headings, and longer ones are lists or tables.
MIN_WORDS, MAX_WORDS = 4, 60


class Article(NamedTuple):
    title: str
    url: str
    text: str


@dataclass(frozen=True)
class Wikipedia:
    rewrite: bool = True
    """Whether sentences are decontextualised."""

    def files(self, data: Path) -> list[Path]:
        return [path for path in files_under(data / "wikipedia") if path.suffix == ".parquet"]

    def count(self, path: Path) -> int:
        return int(_open(path).metadata.num_rows)

    def read(self, path: Path, skip: int, report: Report = refuse) -> Iterator[list[Fact]]:
        for article in islice(read_articles(path, report), skip, None):
            yield split_article(*article, rewrite=self.rewrite)


def read_articles(path: Path, report: Report = refuse) -> Iterator[Article]:
    try:
        for batch in _open(path).iter_batches(1000, columns=COLUMNS):
            yield from (Article(*(str(row[column] or "") for column in COLUMNS)) for row in batch.to_pylist())
    except (pa.ArrowException, OSError) as error:
        report(f"{path} is damaged: {error}")


def prominence(place: int) -> float:
    """A text's opening defines its subject."""
    return 1 / (1 + place / 4)


def split_article(title: str, url: str, text: str, *, rewrite: bool = True) -> list[Fact]:
    split = (sentence.split() for line in text.splitlines() for sentence in split_sentences(line))
    sentences = [" ".join(words) for words in split if MIN_WORDS <= len(words) <= MAX_WORDS]
    subject = subject_of(title)
    # "Mouse" is more about mice than "Mouse (computing)" is.
    weight = 1 if subject == title else 0.25
    return [
        Fact(decontextualise(sentence, title) if rewrite else sentence, url, subject, weight * prominence(place))
        for place, sentence in enumerate(sentences)
    ]


def _open(path: Path) -> pq.ParquetFile:
    try:
        file = pq.ParquetFile(path)
    except pa.ArrowInvalid as error:
        raise MavexError(f"{path} is not a Parquet file: {error}") from None
    if missing := [column for column in COLUMNS if column not in file.schema_arrow.names]:
        raise MavexError(f"{path} lacks the columns {', '.join(missing)}")
    return file
