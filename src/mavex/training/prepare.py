"""Fetches the pretrained models, readies them for this machine, and indexes the knowledge."""

from pathlib import Path

from msgspec import structs

from mavex.core import progress
from mavex.core.workers import worker_count
from mavex.method.candidates.proposer import generator_classes
from mavex.method.catalogue import networks
from mavex.method.config import Config
from mavex.method.knowledge import image_pool
from mavex.method.knowledge.snapshot import build_snapshot
from mavex.method.recipe import OPEN_QUESTIONS, Parts, Recipe
from mavex.method.retrieval import bertscore, linking
from mavex.models.engine import Engine, choose_engine
from mavex.models.pretrained import Models, fetch
from mavex.storage.home import Home

RETRIEVAL_NETWORKS = (linking.VISION, linking.TEXT, image_pool.VISION, image_pool.TEXT, bertscore.MINILM)
CATALOGUE_NETWORKS = (networks.NAMER_VISION, networks.MATCHER, networks.RANKER, networks.SPAN_FINDER, *networks.WRITER)


def fetch_models(home: Home, config: Config, parts: Parts = OPEN_QUESTIONS) -> Recipe:
    used = (*generator_classes(config.candidates), *parts.models)
    names = {role: name for role, name in structs.asdict(config.models).items() if role in used}
    digests = {role: fetch(home, role, names[role]) for role in progress.track("Fetching models", names)}
    engine = choose_engine(home, config.inference)
    recipe = Recipe(config, engine.precision, digests, parts=parts)
    prepare_networks(home, recipe, engine)
    return recipe


def prepare_networks(home: Home, recipe: Recipe, engine: Engine) -> None:
    generators = generator_classes(recipe.config.candidates).values()
    used = [network for generator in generators for network in generator.networks]
    used += [network for network in (*RETRIEVAL_NETWORKS, *CATALOGUE_NETWORKS) if network.role in recipe.parts.models]
    for network in progress.track("Preparing networks", used):
        engine.prepare(network, Models(home, recipe.models).folder(network.role))


def index_knowledge(home: Home, recipe: Recipe, data: Path) -> Recipe:
    engine = choose_engine(home, recipe.config.inference, worker_count())
    snapshot = build_snapshot(data, engine, Models(home, recipe.models), recipe.config.knowledge, recipe.parts)
    return structs.replace(recipe, snapshot=snapshot)
