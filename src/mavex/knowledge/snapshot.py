"""A knowledge snapshot: an index of each source that the data folder has, named by a digest of what went into it."""

from functools import partial
from pathlib import Path

import msgspec

from mavex import progress
from mavex.data.ingest import read_rows
from mavex.digests import digest, digest_files
from mavex.errors import MavexError
from mavex.home import Home
from mavex.inference.engine import Engine
from mavex.inference.pretrained import Models
from mavex.knowledge import image_pool, solved, text_index
from mavex.knowledge.conceptnet import ConceptNet
from mavex.knowledge.documents import Documents
from mavex.knowledge.settings import KnowledgeSettings
from mavex.knowledge.source import TextSource
from mavex.knowledge.wikipedia import Wikipedia
from mavex.records import DOCUMENTS, IMAGES, SOLVED
from mavex.retrieval.bertscore import SentenceEncoder

NO_KNOWLEDGE = f"there is no knowledge; add a folder named {DOCUMENTS}, wikipedia, conceptnet or {image_pool.FOLDER}"


def text_sources(documents: Documents) -> dict[str, TextSource]:
    """The documents come first, so that a file that is refused is refused soon."""
    return {DOCUMENTS: documents, "wikipedia": Wikipedia(documents.rewrite), "conceptnet": ConceptNet()}


def build_snapshot(data: Path, engine: Engine, models: Models, settings: KnowledgeSettings) -> dict[str, str]:
    """Returns each source's digest. A source that was indexed before is not indexed again."""
    snapshot, documents = {}, Documents(data, settings.decontextualise)
    for name, source in text_sources(documents).items():
        if files := source.files(data):
            rewritten = settings.decontextualise and name != "conceptnet"
            snapshot[name] = digest(name, text_index.FORMAT, digest_files(data, files), rewritten)
            build = partial(text_index.build_text_index, source=source, files=files, step=f"Indexing {name}")
            models.home.store.build_once(models.home.knowledge / snapshot[name], build, resume=True)
    if left_out := len(documents.other_files()) + len(documents.unread):
        progress.notify(
            f"Documents that were not read, or not all of them: {left_out:,}. `mavex data check` lists them."
        )
    if images := image_pool.read_listing(data):
        content = digest_files(data, [data / image_pool.FOLDER / image.file_name for image in images])
        snapshot[IMAGES] = digest(image_pool.FORMAT, images, content, models.digests["siglip"], engine.precision)
        embed = partial(image_pool.build_image_pool, data=data, images=images, engine=engine, models=models)
        models.home.store.build_once(models.home.knowledge / snapshot[IMAGES], embed, resume=True)
    if not snapshot:
        raise MavexError(NO_KNOWLEDGE)
    files, own = solved.solved_files(data), _own_examples(data)
    if files or own:
        snapshot[SOLVED] = digest(SOLVED, solved.FORMAT, digest_files(data, files), models.digests["minilm"], *own)

        def solve(draft: Path) -> None:
            (listed := draft / "own-train.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(own))
            solved.build_solved(draft, [*files, listed] if own else files, SentenceEncoder(engine, models))
            listed.unlink()

        models.home.store.build_once(models.home.knowledge / snapshot[SOLVED], solve)
    return snapshot


def _own_examples(data: Path) -> list[dict[str, object]]:
    """A team's training questions are its solved examples. Their photo's id keeps each from reading its own label."""
    return [
        {"question": row.question, "answers": row.answers, "image_id": row.image_id, "reference": row.place}
        for row in read_rows(data)
        if row.origin == "own/train"
    ]


def open_solved(home: Home, snapshot: dict[str, str]) -> solved.SolvedExamples | None:
    return solved.SolvedExamples(index_folder(home, snapshot, SOLVED)) if SOLVED in snapshot else None


def index_folder(home: Home, snapshot: dict[str, str], source: str) -> Path:
    folder = home.knowledge / snapshot[source]
    if not home.store.pull(folder):
        raise MavexError(f"the {source} index is missing from {folder}; restore the store or run again")
    return folder
