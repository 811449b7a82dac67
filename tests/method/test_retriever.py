import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from mavex.core.photos import Photo
from mavex.core.records import Backbone, Candidate, Case, Proposal
from mavex.core.sample_photos import starter_photo
from mavex.feature_repo.online import OnlineHits
from mavex.method.config import Config
from mavex.method.knowledge.snapshot import build_snapshot
from mavex.method.recipe import Recipe
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.method.retrieval.retriever import Retriever
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.method.validator.batch import collate
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.model import Validator

PROPOSAL = Proposal(
    "What sound does this animal make?",
    tuple(Candidate(text, {"blip": -1.0}) for text in ("meow", "bark", "qzxv")),
    Backbone(np.ones((2, 8), np.float16), np.array([[0, 0], [0, 33]])),
)


@pytest.fixture
def retrieve(starter, engine, models):
    def run(photo="chelsea.png", proposal=PROPOSAL, **settings):
        recipe = Recipe(
            Config(),
            engine.precision,
            dict(models.digests),
            build_snapshot(starter, engine, models, Config().knowledge),
        )
        hits = OnlineHits(models.home, recipe, materialise=False)
        retriever = Retriever(engine, models, recipe.snapshot, hits, RetrievalSettings(**settings))
        return retriever.retrieve(Photo(starter_photo(photo).read_bytes()), proposal)

    return run


def test_each_answer_gets_its_own_evidence(retrieve):
    knowledge = retrieve()
    meow, bark, unknown = (candidate.findings for candidate in knowledge.candidates)
    assert knowledge.candidates[0].statement == "This animal makes meow."
    assert "cat can meow." in [item.text for item in meow["conceptnet"].evidence]
    assert "Dog makes a sound called a bark." in [item.text for item in bark["wikipedia"].evidence]
    assert unknown["wikipedia"].evidence == unknown["conceptnet"].evidence == ()
    assert meow["images"].features.shape == (5, 768)


def test_a_phrases_region_in_the_photo_is_evidence(retrieve):
    _, spoon = retrieve("coffee.png", replace(PROPOSAL, question="What is the spoon used for?")).phrases
    region = spoon.findings["images"].evidence[0]
    assert region.text.endswith("spoon in the photo")
    box = [int(number) for number in region.reference.removeprefix("#xywh=percent:").split(",")]
    assert box == pytest.approx([41, 16, 29, 66], abs=3)


def test_the_evidence_shown_is_what_the_features_encode(retrieve, engine, models):
    finding = retrieve(sentences_per_query=1).candidates[0].findings["wikipedia"]
    shown = np.stack(
        [one.sentence for one in SentenceEncoder(engine, models).embed([item.text for item in finding.evidence])]
    )
    same = finding.features.astype(float) @ shown.T.astype(float) > 0.999
    assert same.size
    assert same.any(axis=0).all()
    assert same.any(axis=1).all()


def test_absent_sources_give_no_evidence_and_the_validator_still_scores(retrieve, starter):
    shutil.rmtree(starter / "wikipedia")
    shutil.rmtree(starter / "image-pool")
    case = Case(PROPOSAL, retrieve())
    assert [source for source, found in case.knowledge.candidates[0].findings.items() if found.evidence] == [
        "conceptnet"
    ]
    support = Validator(Dimensions.of(case), Config().training).eval()(collate([case])).j()[0].diagonal()
    assert support[0] > 0
    assert support[2] == 0


def test_documents_are_read_beside_articles_and_keep_their_own_name(retrieve, starter):
    (starter / "documents").mkdir()
    (starter / "documents" / "pets.md").write_text("# Our cat\n\nThis animal makes a meow sound when hungry.")
    evidence = retrieve().candidates[0].findings["wikipedia"].evidence
    assert {item.source for item in evidence} == {"wikipedia", "documents"}
    assert [(item.text, item.reference) for item in evidence if item.source == "documents"] == [
        ("pets, Our cat: This animal makes a meow sound when hungry.", "documents/pets.md#line=3")
    ]


def test_a_general_noun_is_searched_for_as_what_the_photo_shows(retrieve):
    knowledge = retrieve("motorcycle_left.png", replace(PROPOSAL, question="Who rides this vehicle?"))
    assert "motorcycle" in knowledge.phrases[-1].queries
    assert "meow motorcycle" in knowledge.candidates[0].queries
