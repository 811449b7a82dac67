"""Fetches the pretrained models, readies them for this machine, and indexes the knowledge."""

from pathlib import Path

from msgspec import structs

from mavex import progress
from mavex.candidates.proposer import GENERATORS, generator_names
from mavex.candidates.tuned import TUNED
from mavex.config import Config
from mavex.home import Home
from mavex.inference.engine import Engine, choose_engine
from mavex.inference.pretrained import Models, fetch
from mavex.knowledge import image_pool
from mavex.knowledge.snapshot import build_snapshot
from mavex.recipe import RETRIEVAL_MODELS, Recipe
from mavex.retrieval import bertscore, linking
from mavex.workers import worker_count

RETRIEVAL_NETWORKS = (linking.VISION, linking.TEXT, image_pool.VISION, image_pool.TEXT, bertscore.MINILM)


def fetch_models(home: Home, config: Config) -> Recipe:
    roles = [role for role in (*generator_names(config.candidates), *RETRIEVAL_MODELS) if role != TUNED]
    digests = {
        role: fetch(home, role, getattr(config.models, role)) for role in progress.track("Fetching models", roles)
    }
    engine = choose_engine(home, config.inference)
    recipe = Recipe(config, engine.precision, digests)
    prepare_networks(home, recipe, engine)
    return recipe


def prepare_networks(home: Home, recipe: Recipe, engine: Engine) -> None:
    generators = [GENERATORS[name] for name in generator_names(recipe.config.candidates)]
    networks = [*(network for generator in generators for network in generator.networks), *RETRIEVAL_NETWORKS]
    for network in progress.track("Preparing networks", networks):
        engine.prepare(network, Models(home, recipe.models).folder(network.role))


def index_knowledge(home: Home, recipe: Recipe, data: Path) -> Recipe:
    engine = choose_engine(home, recipe.config.inference, worker_count())
    snapshot = build_snapshot(data, engine, Models(home, recipe.models), recipe.config.knowledge)
    return structs.replace(recipe, snapshot=snapshot)
