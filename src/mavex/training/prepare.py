"""Fetches the pretrained models, readies them for this machine, and indexes the knowledge."""

from pathlib import Path

from msgspec import structs

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.workers import worker_count
from mavex.method.candidates.proposer import generator_classes
from mavex.method.catalogue import networks
from mavex.method.config import Config
from mavex.method.knowledge import image_pool
from mavex.method.knowledge.snapshot import build_snapshot
from mavex.method.reading.writer import writes_with_t5
from mavex.method.recipe import OPEN_QUESTIONS, Parts, Recipe
from mavex.method.retrieval import bertscore, linking
from mavex.models.engine import Engine, choose_engine
from mavex.models.pretrained import Models, fetch
from mavex.storage.home import Home

RETRIEVAL_NETWORKS = (linking.VISION, linking.TEXT, image_pool.VISION, image_pool.TEXT, bertscore.MINILM)


def fetch_models(home: Home, config: Config, parts: Parts = OPEN_QUESTIONS) -> Recipe:
    if not config.knowledge.linked_articles:
        if not (parts.documents or parts.validator):
            raise MavexError("knowledge.linked_articles is 0, and there is nothing else to answer from")
        parts = structs.replace(parts, linking=False)
    used = {*generator_classes(config.candidates), *parts.models} - {"writing_reader" * bool(config.endpoints.reader)}
    names = {role: name for role, name in structs.asdict(config.models).items() if role in used}
    digests = {role: fetch(home, role, names[role]) for role in progress.track("Fetching models", names)}
    engine = choose_engine(home, config.inference)
    recipe = Recipe(config, engine.precision, digests, parts=parts)
    prepare_networks(home, recipe, engine)
    return recipe


def prepare_networks(home: Home, recipe: Recipe, engine: Engine) -> None:
    parts, models = recipe.parts, Models(home, recipe.models)
    used = [
        network for generator in generator_classes(recipe.config.candidates).values() for network in generator.networks
    ]
    used += RETRIEVAL_NETWORKS * parts.validator
    used += [networks.NAMER_VISION] * (parts.recognition or parts.linking) + [networks.MATCHER] * parts.recognition
    used += [networks.PASSAGE_ENCODER] * parts.documents + [networks.RANKER, networks.SPAN_FINDER] * parts.reading
    used += networks.WRITER * (parts.reading and writes_with_t5(models))
    for network in progress.track("Preparing networks", used):
        engine.prepare(network, models.folder(network.role))


def index_knowledge(home: Home, recipe: Recipe, data: Path) -> Recipe:
    engine = choose_engine(home, recipe.config.inference, worker_count())
    snapshot = build_snapshot(data, engine, Models(home, recipe.models), recipe.config.knowledge, recipe.parts)
    return structs.replace(recipe, snapshot=snapshot)
