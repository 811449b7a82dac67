import numpy as np
import pytest
import torch

from mavex.candidates.blip import Blip
from mavex.candidates.proposer import Proposer
from mavex.candidates.settings import CandidateSettings, TuningSettings
from mavex.candidates.tuning import Lesson, lesson_loss, taught_answers
from mavex.config import Config
from mavex.data.starter import starter_photo
from mavex.errors import MavexError
from mavex.inference.networks.blip import ADAPTER_RANK, BlipDecoder
from mavex.inference.pretrained import Models
from mavex.photos import Photo
from mavex.recipe import Recipe
from mavex.records import Question
from mavex.steps.tune import tune_generator

ASKED = "What is this?"
# Answers that stock BLIP would never give.
TAUGHT = {"coffee.png": "walrus", "chelsea.png": "tuba"}
CONFIG = Config(candidates=CandidateSettings(("tuned",)), tuning=TuningSettings(folds=2, epochs=14))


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
    blip, lessons, expected = Blip(engine, models), [], []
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

    for name, own in TAUGHT.items():
        (other,) = set(TAUGHT.values()) - {own}
        assert gains(name)[other] > gains(name)[own] + 3
    assert min(gains("rocket.jpg").values()) > 3


def test_fewer_photos_than_folds_are_refused(engine, models, new_home):
    with pytest.raises(MavexError, match="2 folds needs as many training photos, and there are 1"):
        tune_generator(new_home(), Recipe(CONFIG, engine.precision, dict(models.digests)), QUESTIONS[:1])
