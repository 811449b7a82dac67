"""A knowledge snapshot: an index of each source that the data folder has, named by a digest of what went into it."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from mavex.api.errors import MavexError
from mavex.core.code_digest import digest_code
from mavex.core.digests import digest, digest_file, digest_files
from mavex.core.records import ARTICLES, CATALOGUE, DOCUMENTS, GALLERY, IMAGES, SOLVED
from mavex.data.catalogue import find_catalogue
from mavex.data.ingest import read_rows
from mavex.method.catalogue.listing import read_listing
from mavex.method.defaults import default_weights
from mavex.method.knowledge import image_pool, solved, text_index
from mavex.method.knowledge.conceptnet import ConceptNet
from mavex.method.knowledge.documents import Documents
from mavex.method.knowledge.settings import KnowledgeSettings
from mavex.method.knowledge.source import TextSource
from mavex.method.knowledge.wikipedia import Wikipedia
from mavex.method.recipe import OPEN_QUESTIONS, RECOGNITION_MODELS, Parts
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.models.engine import NETWORKS, Engine
from mavex.models.pretrained import Models

logger = logging.getLogger(__name__)
NO_KNOWLEDGE = (
    f"there is no knowledge; add a folder named {CATALOGUE}, {DOCUMENTS}, wikipedia, conceptnet or image-pool"
)


def text_sources(documents: Documents) -> dict[str, TextSource]:
    """The documents come first, so that a file that is refused is refused soon."""
    return {DOCUMENTS: documents, "wikipedia": Wikipedia(documents.rewrite), "conceptnet": ConceptNet()}


def has_general_knowledge(data: Path) -> bool:
    return bool(Wikipedia().files(data) or ConceptNet().files(data) or image_pool.read_listing(data))


def build_snapshot(
    data: Path, engine: Engine, models: Models, settings: KnowledgeSettings, parts: Parts = OPEN_QUESTIONS
) -> dict[str, str]:
    """Returns each source's digest. A source that was indexed before is not indexed again."""
    snapshot, documents = {}, Documents(data, settings.decontextualise)

    def index(
        name: str, build: Callable[[Path], object], modules: list[str], files: list[Path], *inputs: object
    ) -> Path:
        snapshot[name] = digest(name, digest_code(*modules), digest_files(data, files), *inputs)
        return models.home.store.build_once(models.home.knowledge / snapshot[name], build, resume=True)

    left_out = len(documents.other_files())
    if parts.documents:
        from mavex.method.catalogue.build import CatalogueBuilder
        from mavex.method.catalogue.build_gallery import build_gallery

        catalogue, general, gallery = find_catalogue(data), documents.files(data), None
        files, weights = [*catalogue.documents, *general], (default_weights().ranking, default_weights().certainty)
        digests = {path: digest_file(path) if path.exists() else "" for path in (*files, *catalogue.photos)}
        if catalogue.items:
            shown = [(item.name, [digests[path] for path in item.photos]) for item in catalogue.items]
            seeing = [models.digests[role] for role in RECOGNITION_MODELS], engine.precision
            look = partial(build_gallery, items=catalogue.items, digests=digests, engine=engine, models=models)
            gallery = index(GALLERY, look, [build_gallery.__module__, NETWORKS], [], shown, seeing, weights)
        read = partial(CatalogueBuilder(data, digests, engine, models).build, catalogue, general, gallery)
        modules = [CatalogueBuilder.__module__, NETWORKS, "mavex.data.documents"]
        held = {path.relative_to(data).as_posix(): digests[path] for path in digests}
        folder = index(
            CATALOGUE,
            read,
            modules,
            [],
            held,
            snapshot.get(GALLERY),
            models.digests["minilm"],
            engine.precision,
            weights,
        )
        left_out += len(catalogue.unread) + sum(bool(document.unread) for document in read_listing(folder).documents)
    if parts.linking:
        from mavex.method.recognition.articles import build_articles

        files, count = Wikipedia().files(data), settings.linked_articles
        link = partial(build_articles, files=files, count=count, engine=engine, models=models)
        index(
            ARTICLES,
            link,
            [build_articles.__module__, NETWORKS],
            files,
            count,
            models.digests["namer"],
            engine.precision,
        )
    if left_out:
        logger.warning("documents that were not read, or not all of them: %d; `mavex data check` lists them", left_out)
    if not parts.validator:
        if ConceptNet().files(data) or image_pool.read_listing(data) or (Wikipedia().files(data) and not parts.linking):
            unused = "wikipedia, " * (not parts.linking) + f"conceptnet and {image_pool.FOLDER}"
            logger.warning("with no labelled questions, %s are not used", unused)
        return snapshot
    for name, source in text_sources(documents).items():
        if files := source.files(data):
            build = partial(text_index.build_text_index, source=source, files=files, step=f"Indexing {name}")
            # The documents' readers are loaded by name, where no import shows them.
            modules = [text_index.__name__, type(source).__module__, *["mavex.data.documents"] * (name == DOCUMENTS)]
            index(name, build, modules, files, getattr(source, "rewrite", None))
    if images := image_pool.read_listing(data):
        files = [data / image_pool.FOLDER / image.file_name for image in images]
        embed = partial(image_pool.build_image_pool, data=data, images=images, engine=engine, models=models)
        index(IMAGES, embed, [image_pool.__name__, NETWORKS], files, images, models.digests["siglip"], engine.precision)
    if not snapshot:
        raise MavexError(NO_KNOWLEDGE)
    files, examples = solved.solved_files(data), _team_examples(data)

    def solve(draft: Path) -> None:
        (listed := draft / "own-train.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(examples))
        solved.build_solved(draft, [*files, listed] if examples else files, SentenceEncoder(engine, models))
        listed.unlink()

    if files or examples:
        index(SOLVED, solve, [solved.__name__, NETWORKS], files, models.digests["minilm"], examples)
    return snapshot


def _team_examples(data: Path) -> list[dict[str, object]]:
    """A team's training questions are its solved examples. Their photo's id keeps each from reading its own label."""
    return [
        {"question": row.question, "answers": row.answers, "image_id": row.image_id, "reference": row.place}
        for row in read_rows(data)
        if row.dataset == "own/train" and row.answers
    ]
