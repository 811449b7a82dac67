"""A knowledge snapshot: an index of each source that the data folder has, named by a digest of what went into it."""

from functools import partial
from pathlib import Path

from mavex.atomic import build_once
from mavex.digests import digest, digest_files
from mavex.errors import MavexError
from mavex.home import Home
from mavex.inference.engine import Engine
from mavex.inference.pretrained import Models
from mavex.knowledge import image_pool, solved, text_index
from mavex.knowledge.conceptnet import ConceptNet
from mavex.knowledge.settings import KnowledgeSettings
from mavex.knowledge.source import TextSource
from mavex.knowledge.wikipedia import Wikipedia
from mavex.records import IMAGES, SOLVED
from mavex.retrieval.bertscore import SentenceEncoder

READERS: dict[str, TextSource] = {"wikipedia": Wikipedia(), "conceptnet": ConceptNet()}


def build_snapshot(data: Path, engine: Engine, models: Models, settings: KnowledgeSettings) -> dict[str, str]:
    """Returns each source's digest. A source that was indexed before is not indexed again."""
    snapshot = {}
    verbatim = {} if settings.decontextualise else {"wikipedia": Wikipedia(rewrite=False)}
    for name, source in (READERS | verbatim).items():
        if files := source.files(data):
            snapshot[name] = digest(
                name, text_index.FORMAT, digest_files(data, files), *["verbatim"] * (name in verbatim)
            )
            build = partial(text_index.build_text_index, source=source, files=files, step=f"Indexing {name}")
            build_once(models.home.knowledge / snapshot[name], build, resume=True)
    if images := image_pool.read_listing(data):
        content = digest_files(data, [data / image_pool.FOLDER / image.file_name for image in images])
        snapshot[IMAGES] = digest(image_pool.FORMAT, images, content, models.digests["siglip"], engine.precision)
        embed = partial(image_pool.build_image_pool, data=data, images=images, engine=engine, models=models)
        build_once(models.home.knowledge / snapshot[IMAGES], embed, resume=True)
    if not snapshot:
        raise MavexError(f"{data} holds no knowledge; add a wikipedia, conceptnet or {image_pool.FOLDER} folder")
    if examples := solved.solved_files(data):
        snapshot[SOLVED] = digest(SOLVED, solved.FORMAT, digest_files(data, examples), models.digests["minilm"])
        build_once(
            models.home.knowledge / snapshot[SOLVED],
            lambda draft: solved.build_solved(draft, examples, SentenceEncoder(engine, models)),
        )
    return snapshot


def open_solved(home: Home, snapshot: dict[str, str]) -> solved.SolvedExamples | None:
    return solved.SolvedExamples(index_folder(home, snapshot, SOLVED)) if SOLVED in snapshot else None


def index_folder(home: Home, snapshot: dict[str, str], source: str) -> Path:
    folder = home.knowledge / snapshot[source]
    if not folder.is_dir():
        raise MavexError(f"the {source} index is missing from {folder}; restore the store or run again")
    return folder
