"""Full-text search over one source's sentences."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import tantivy
from tantivy import Filter, Occur, Query

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.method.knowledge.source import Fact, TextSource

COMMIT_EVERY_SECONDS = 15
# Above any BM25 score, so that sentences about the query come before those that only mention it.
SUBJECT_BONUS = 100.0

_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(40))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stopword("english"))
    .filter(Filter.stemmer("english"))
    .build()
)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("text", stored=True, tokenizer_name="words", index_option="freq")
    .add_text_field("subject", tokenizer_name="raw", index_option="basic")
    .add_bytes_field("reference", stored=True)
    .add_float_field("weight", fast=True)
    .add_unsigned_field("record", fast=True)
    .build()
)


class TextIndex:
    def __init__(self, folder: Path) -> None:
        self._searcher = _open(folder).searcher()

    def search(self, query: str, depth: int) -> list[tuple[str, str]]:
        """Text and reference of the best sentences that hold every word of the query. No word is search syntax."""
        words = dict.fromkeys(_ANALYZER.analyze(query))
        if not words:
            return []
        about = Query.const_score_query(Query.term_query(_SCHEMA, "subject", _subject(query), "basic"), SUBJECT_BONUS)
        required = [(Occur.Must, Query.term_query(_SCHEMA, "text", word, "freq")) for word in words]
        search = Query.boolean_query([*required, (Occur.Should, about)])
        # Twice the depth, because snapshots that overlap hold the same sentence more than once.
        hits = self._searcher.search(search, 2 * depth, count=False, weight_by_field="weight").hits
        found: dict[str, str] = {}
        for _, address in hits:
            document = self._searcher.doc(address)
            found.setdefault(document["text"][0], document["reference"][0].decode())
            if len(found) == depth:
                break
        return list(found.items())

    def references(self) -> Iterator[str]:
        hits = self._searcher.search(Query.all_query(), max(self._searcher.num_docs, 1)).hits
        return (self._searcher.doc(address)["reference"][0].decode() for _, address in hits)


def build_text_index(folder: Path, source: TextSource, files: Sequence[Path], step: str) -> None:
    """Index the files as a stream, going on after the last record that an interrupted call committed."""
    index = _open(folder)
    last = index.searcher().search(Query.all_query(), 1, order_by_field="record").hits
    done = last[0][0] + 1 if last else 0
    counts = [source.count(path) for path in files]
    writer, committed_at = index.writer(256_000_000, num_threads=1), time.monotonic()
    starts = [0, *accumulate(counts)]
    for path, start in zip(files, starts, strict=False):
        for facts in source.read(path, max(done - start, 0)):
            for fact in facts:
                writer.add_document(_document(fact, done))
            done += 1
            if done % max(starts[-1] // 100, 1) == 0:
                progress.report(step, done, starts[-1])
            if time.monotonic() - committed_at > COMMIT_EVERY_SECONDS:
                writer.commit()
                committed_at = time.monotonic()
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    if not index.searcher().num_docs:
        raise MavexError(f"no English sentence was found in {', '.join(map(str, files))}")
    progress.report(step, done, done)


def _open(folder: Path) -> tantivy.Index:
    index = tantivy.Index(_SCHEMA, str(folder))
    index.register_tokenizer("words", _ANALYZER)
    index.config_reader("manual")
    return index


@lru_cache(maxsize=1024)
def _subject(name: str) -> str:
    return " ".join(_ANALYZER.analyze(name))


def _document(fact: Fact, record: int) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("text", fact.text)
    document.add_text("subject", _subject(fact.subject))
    document.add_bytes("reference", fact.reference.encode())
    document.add_float("weight", fact.prominence)
    document.add_unsigned("record", record)
    return document
