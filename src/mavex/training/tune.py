"""Fine-tunes the generator on the training split, where the config asks for it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace
from safetensors.numpy import save

from mavex.api.errors import MavexError
from mavex.core.code_digest import digest_code
from mavex.core.digests import digest
from mavex.core.records import Question, digest_questions, in_split
from mavex.feature_repo.files import PROPOSAL
from mavex.method.candidates.blip import BLIP, BlipSpelling
from mavex.method.candidates.tuned import ALL_FOLDS, PHOTOS, TUNED
from mavex.method.recipe import OPEN_QUESTIONS, Recipe
from mavex.method.stages import STAGES
from mavex.models.engine import NETWORKS, choose_device
from mavex.models.pretrained import Models
from mavex.storage.atomic import write_file
from mavex.storage.home import Home
from mavex.training.features import compute_stage, shard_of


def tune_generator(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Recipe:
    """The recipe with the adapters among its models. A killed run keeps those that were finished."""
    config, training = recipe.config, in_split(questions, "train")
    if TUNED not in config.candidates.extra_generators:
        return recipe
    code = digest_code(__name__, NETWORKS)
    name = digest(code, recipe.models[BLIP], recipe.precision, digest_questions(training), config.tuning)
    home.store.build_once(home.models / name, lambda draft: _tune(home, recipe, training, draft), resume=True)
    return replace(recipe, models=recipe.models | {TUNED: name})


def _tune(home: Home, recipe: Recipe, questions: Sequence[Question], folder: Path) -> None:
    # These take seconds to import, which most runs need not spend.
    import torch

    from mavex.feature_repo.offline import read_results
    from mavex.method.candidates.tuning import Lesson, taught_answers, tune
    from mavex.models.networks.blip import BlipDecoder

    settings, photos = recipe.config.tuning, sorted({question.photo_digest for question in questions})
    if len(photos) < settings.folds:
        raise MavexError(f"tuning in {settings.folds} folds needs as many training photos, and there are {len(photos)}")
    folds = {photo: str(place % settings.folds) for place, photo in enumerate(photos)}

    # Stock BLIP's proposals hold the backbone features.
    candidates = replace(recipe.config.candidates, backbone=BLIP, extra_generators=())
    stock = replace(recipe, config=replace(recipe.config, candidates=candidates), parts=OPEN_QUESTIONS)
    (proposing,) = (stage for stage in STAGES if stage.result == PROPOSAL)
    compute_stage(home, stock, proposing, shard_of(questions, 0, 1), "Encoding for tuning")
    proposals = read_results(home, stock, PROPOSAL, [stock.proposal_key(one) for one in questions])

    pretrained = Models(home, recipe.models).folder(BLIP)
    spelling = BlipSpelling(pretrained)

    def write(answer: str) -> tuple[int, ...]:
        return spelling.start, *spelling.spell(answer)[: candidates.max_tokens], spelling.end

    answers = (taught_answers(one.raw_answers or one.answers, write) for one in questions)
    lessons = map(Lesson, (proposal.backbone.tokens for proposal in proposals), answers, strict=False)
    by_fold = list(zip((folds[one.photo_digest] for one in questions), lessons, strict=True))
    decoder = BlipDecoder(pretrained).eval().requires_grad_(False)
    decoder.to(choose_device(), torch.bfloat16 if "bfloat16" in recipe.precision else torch.float32)
    for place, left_out in enumerate([*map(str, range(settings.folds)), ALL_FOLDS], 1):
        if not (path := folder / f"{left_out}.safetensors").exists():
            taught = [lesson for fold, lesson in by_fold if fold != left_out]
            write_file(path, save({"adapter": tune(decoder, taught, settings, f"Tuning {place}/{settings.folds + 1}")}))
    write_file(folder / PHOTOS, msgspec.json.encode(folds))
