"""Wikipedia's articles as items, each with a name and no photo. A photo is linked to one by its title."""

import heapq
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec import structs

from mavex.api.answers import Item
from mavex.core import progress
from mavex.core.photos import PHOTOS_REMEMBERED, Photo
from mavex.core.probability import log_softmax
from mavex.core.recent import Recent
from mavex.core.records import Array, Recognition
from mavex.core.workers import map_on, worker_count
from mavex.data.documents.structure import Block, Document, tidy
from mavex.method.catalogue.names import ItemNames
from mavex.method.catalogue.passages import Located, split_passages
from mavex.method.catalogue.search import terms
from mavex.method.knowledge.wikipedia import MIN_WORDS, Article, read_articles
from mavex.method.reading.kinds import Kind, kind_of
from mavex.method.recognition.looks import NameEncoder, PhotoNamer
from mavex.method.recognition.printed import read_printed
from mavex.method.recognition.ranking import as_recognition
from mavex.models.engine import Engine
from mavex.models.pretrained import Models
from mavex.storage.atomic import write_file

TEXTS = "articles.arrow"
TITLES_PER_PART, TITLES_AT_ONCE = 512, 4
# SigLIP 2's own scale, from a cosine to a logit.
SCALE = 113
# The share that the best title needs.
LINKED = 0.3
_PLAIN_TITLE = re.compile(r"[^\W\d_]+([ '-][^\W\d_]+){0,3}")


def can_be_seen(article: Article) -> bool:
    """Whether it is about a kind of thing or a landmark. Nobody is ever recognised by their face.

    A kind is written in lower case somewhere in its article, or opens it as "A pelican" or "The Eiffel Tower" does.
    """
    if not _PLAIN_TITLE.fullmatch(article.title):
        return False
    name = re.escape(article.title.lower())
    return bool(re.match(rf"(an?|the) {name}\b", article.text, re.I) or re.search(rf"\b{name}(e?s)?\b", article.text))


def build_articles(folder: Path, files: Sequence[Path], count: int, engine: Engine, models: Models) -> None:
    """Embeds the titles in small parts, leaving alone those that an interrupted call finished."""
    seen = (one for path in files for one in read_articles(path) if can_be_seen(one))
    longest = heapq.nlargest(count, seen, key=lambda one: len(one.text))
    articles = list({one.title.casefold(): one for one in reversed(longest)}.values())
    columns = {name: pa.array([getattr(one, name) for one in articles], pa.large_string()) for name in Article._fields}
    with pa.ipc.new_file(str(folder / TEXTS), (table := pa.table(columns)).schema) as file:
        file.write(table)
    encoders, size = [NameEncoder(engine, models) for _ in range(worker_count())], TITLES_AT_ONCE * engine.batch
    parts = {start: folder / f"{start:08}.npy" for start in range(0, len(articles), TITLES_PER_PART)}
    for start in progress.track("Indexing titles", [start for start in parts if not parts[start].exists()]):
        titles = [one.title for one in articles[start : start + TITLES_PER_PART]]
        vectors = map_on(encoders, NameEncoder.embed, (titles[at : at + size] for at in range(0, len(titles), size)))
        np.save(part := io.BytesIO(), np.concatenate(list(vectors)).astype(np.float16))
        write_file(parts[start], part.getvalue())


class Articles:
    def __init__(self, folder: Path) -> None:
        self._table = pa.ipc.open_file(pa.memory_map(str(folder / TEXTS))).read_all()
        self.titles = ItemNames(self._table["title"].to_pylist())
        self._rows = {title: row for row, title in enumerate(self.titles.names)}
        parts = [np.load(part) for part in sorted(folder.glob("*.npy"))]
        self.vectors = np.concatenate(parts or [np.zeros((0, 0))], dtype=np.float32)

    def search(self, question: str, title: str | None) -> list[Located]:
        """The article's passages, each with the share of the question's words that it has."""
        if title not in self._rows:
            return []
        url, text = (self._table[column][self._rows[title]].as_py() for column in ("url", "text"))
        passages = list(split_passages(Document("", tuple(_paragraphs(text)), ()), title))
        asked, *held = map(set, terms([question, *(one.text for one in passages)]))
        shares = (len(asked & words) / max(len(asked), 1) for words in held)
        return [Located(passage, url, share, True) for passage, share in zip(passages, shares, strict=True)]


class ArticleLinker:
    def __init__(self, engine: Engine, models: Models, articles: Articles) -> None:
        self._articles, self._namer = articles, PhotoNamer(engine, models)
        self._seen: Recent[str, Array] = Recent(PHOTOS_REMEMBERED)

    def link(self, photo: Photo, question: str, given: str = "") -> Recognition:
        """`given` is the title, from a caller who knows it. A photo that fits no title well is not linked."""
        photo.image  # noqa: B018 (a damaged photo is refused even if it is not needed)
        titles, printed = self._articles.titles, read_printed(photo.image) if kind_of(question) is Kind.PRINTED else ()
        if given:
            return Recognition(item := Item(titles.look_up(given), 1.0), (item,), printed, linked=True)
        if titles.names:
            cosines = self._seen.get(photo.digest, lambda: self._articles.vectors @ self._namer.embed(photo))
            if (shares := np.exp(log_softmax(SCALE * cosines))).max() >= LINKED:
                return structs.replace(as_recognition(titles.names, shares, printed), linked=True)
        return Recognition(None, (), printed, linked=True)


def _paragraphs(text: str) -> Iterator[Block]:
    return (Block("paragraph", tidy(line), "", ()) for line in text.splitlines() if len(line.split()) >= MIN_WORDS)
