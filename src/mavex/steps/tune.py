"""Fine-tunes the generator on the training split, where the config asks for it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace
from safetensors.numpy import save

from mavex.atomic import write_file
from mavex.candidates.blip import BlipSpelling
from mavex.candidates.tuned import ALL_FOLDS, PHOTOS, TUNED
from mavex.digests import digest
from mavex.errors import MavexError
from mavex.home import Home
from mavex.inference.engine import choose_device
from mavex.inference.pretrained import Models
from mavex.recipe import Recipe
from mavex.records import BACKBONE, Proposal, Question, digest_questions, in_split
from mavex.shelf import PROPOSAL
from mavex.steps.features import propose, shard_of

FORMAT = 1


def tune_generator(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Recipe:
    """The recipe with the adapters among its models. A killed run keeps those that were finished."""
    config, training = recipe.config, in_split(questions, "train")
    if TUNED not in config.candidates.extra_generators:
        return recipe
    name = digest(TUNED, FORMAT, recipe.models[BACKBONE], recipe.precision, digest_questions(training), config.tuning)
    home.store.build_once(home.models / name, lambda draft: _tune(home, recipe, training, draft), resume=True)
    return replace(recipe, models=recipe.models | {TUNED: name})


def _tune(home: Home, recipe: Recipe, questions: Sequence[Question], folder: Path) -> None:
    # These take seconds to import, which most runs need not spend.
    import torch

    from mavex.candidates.tuning import Lesson, taught_answers, tune
    from mavex.feature_repo.offline import read_records
    from mavex.inference.networks.blip import BlipDecoder

    settings, photos = recipe.config.tuning, sorted({question.photo_digest for question in questions})
    if len(photos) < settings.folds:
        raise MavexError(f"tuning in {settings.folds} folds needs as many training photos, and there are {len(photos)}")
    folds = {photo: str(place % settings.folds) for place, photo in enumerate(photos)}

    # Stock BLIP's proposals hold the backbone features.
    candidates = replace(recipe.config.candidates, extra_generators=())
    stock = replace(recipe, config=replace(recipe.config, candidates=candidates))
    propose(home, stock, shard_of(questions, 0, 1), "Encoding for tuning")
    proposals = read_records(home, stock, PROPOSAL, Proposal, [stock.proposal_key(one) for one in questions])

    pretrained = Models(home, recipe.models).folder(BACKBONE)
    spelling = BlipSpelling(pretrained)

    def write(answer: str) -> tuple[int, ...]:
        return spelling.start, *spelling.spell(answer)[: candidates.max_tokens], spelling.end

    lessons = [
        (folds[one.photo_digest], Lesson(own.backbone.tokens, taught_answers(one.raw_answers or one.answers, write)))
        for one, own in zip(questions, proposals, strict=True)
    ]
    decoder = BlipDecoder(pretrained).eval().requires_grad_(False)
    decoder.to(choose_device(), torch.bfloat16 if "bfloat16" in recipe.precision else torch.float32)
    for place, left_out in enumerate([*map(str, range(settings.folds)), ALL_FOLDS], 1):
        if not (path := folder / f"{left_out}.safetensors").exists():
            taught = [lesson for fold, lesson in lessons if fold != left_out]
            write_file(path, save({"adapter": tune(decoder, taught, settings, f"Tuning {place}/{settings.folds + 1}")}))
    write_file(folder / PHOTOS, msgspec.json.encode(folds))
