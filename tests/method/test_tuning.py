import numpy as np
import pytest
import torch

from mavex.api.errors import MavexError
from mavex.core.photos import Photo
from mavex.core.records import Question
from mavex.core.sample_photos import starter_photo
from mavex.method.candidates.blip import Blip
from mavex.method.candidates.generator import Toolkit
from mavex.method.candidates.proposer import Proposer
from mavex.method.candidates.settings import CandidateSettings, TuningSettings
from mavex.method.candidates.tuning import Lesson, lesson_loss, taught_answers
from mavex.method.config import Config
from mavex.method.recipe import Recipe
from mavex.models.networks.blip import ADAPTER_RANK, BlipDecoder
from mavex.models.pretrained import Models
from mavex.training.tune import tune_generator

ASKED = "What is this?"
# Answers that stock BLIP would never give.
TAUGHT = {"coffee.png": "walrus", "chelsea.png": "tuba"}
CONFIG = Config(candidates=CandidateSettings(extra_generators=("tuned",)), tuning=TuningSettings(folds=2, epochs=14))


def photo(name):
    return Photo(starter_photo(name).read_bytes())


QUESTIONS = [
    Question(name, ASKED, str(starter_photo(name)), photo(name).digest, "train", "own/train", (answer,))
    for name, answer in TAUGHT.items()
]


@pytest.mark.parametrize(
    ("given", "shares"),
    [("aaaaaabbcd", {"a": 0.6, "b": 0.2}), ("aabbccddee", dict.fromkeys("abc", 0.2)), ("a", {"a": 1})],
)
def test_the_answers_that_people_agree_on_are_taught(given, shares):
    assert taught_answers(given, str) == shares


def test_the_loss_of_packed_questions_is_their_weighted_likelihood_in_serving(engine, models):
    blip, lessons, expected = Blip(Toolkit(engine, models)), [], []
    for name, question in (("coffee.png", "What drink is this?"), ("chelsea.png", "What sound does it make here?")):
        shares = {blip.spell("hot chocolate"): 0.5, blip.spell("hot tea"): 0.2, blip.spell("meow"): 0.3}
        written = {(blip.start, *tokens, blip.end): share for tokens, share in shares.items()}
        lessons.append(Lesson(blip.backbone(photo(name), question).tokens, written))
        expected.append(-np.dot(blip.read(photo(name), question).log_likelihoods(list(shares)), [*shares.values()]))
    decoder = BlipDecoder(models.folder("blip")).eval().requires_grad_(False)
    loss = lesson_loss(decoder, lessons, torch.zeros(decoder.layers, 2, decoder.hidden, ADAPTER_RANK))
    assert loss.item() == pytest.approx(np.mean(expected), abs=0.15)


def test_a_training_photo_is_answered_by_the_adapter_that_never_saw_it(engine, models, new_home):
    home = new_home()
    recipe = tune_generator(home, Recipe(CONFIG, engine.precision, dict(models.digests)), QUESTIONS)
    proposer = Proposer(engine, Models(home, recipe.models), CONFIG.candidates)

    def gains(name):
        candidates = proposer.propose(photo(name), ASKED, list(TAUGHT.values())).candidates
        return {one.text: one.log_likelihoods["tuned"] - one.log_likelihoods["blip"] for one in candidates}

    for name, taught in TAUGHT.items():
        (other,) = set(TAUGHT.values()) - {taught}
        assert gains(name)[other] > gains(name)[taught] + 3
    assert min(gains("rocket.jpg").values()) > 3


def test_fewer_photos_than_folds_are_refused(engine, models, new_home):
    with pytest.raises(MavexError, match="2 folds needs as many training photos, and there are 1"):
        tune_generator(new_home(), Recipe(CONFIG, engine.precision, dict(models.digests)), QUESTIONS[:1])
