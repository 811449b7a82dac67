"""The networks that recognise and read give what stock transformers gives."""

import numpy as np
import pytest
import torch
import transformers
from PIL import ImageOps

from mavex.core.photos import decode
from mavex.core.sample_photos import starter_photo
from mavex.method.catalogue.networks import MATCHER, RANKER, SPAN_FINDER
from mavex.method.reading.pairs import PairRunner
from mavex.method.reading.writing_reader import OPEN, WritingReader
from mavex.models.engine import choose_engine
from mavex.models.settings import InferenceSettings

QUESTION = "How much flour do I add?"
PASSAGES = ["Add 1½ cups of flour, and stir it well.", " ".join(["Bake it until it is brown."] * 20)]


@pytest.fixture(params=[("torch", "float32", 1e-3), ("openvino", "auto", 0.25)], ids=lambda one: one[0])
def tried(request, models):
    name, precision, tolerance = request.param
    return choose_engine(models.home, InferenceSettings(name, precision)), tolerance


def stock(kind, folder):
    return getattr(transformers, kind).from_pretrained(folder).requires_grad_(False)


def test_padded_pairs_score_as_each_alone(tried, models):
    engine, tolerance = tried
    ranker = stock("AutoModelForSequenceClassification", models.folder("ranker"))
    finder = stock("AutoModelForQuestionAnswering", models.folder("span_reader"))
    for pair, score in PairRunner(engine, models, RANKER)(QUESTION, PASSAGES):
        expected = ranker(torch.tensor([pair.ids]), token_type_ids=torch.tensor([pair.type_ids])).logits
        assert score == pytest.approx(expected.item(), abs=tolerance)
    for pair, logits in PairRunner(engine, models, SPAN_FINDER)(QUESTION, PASSAGES):
        expected = finder(torch.tensor([pair.ids])).start_logits[0].numpy()
        assert np.abs(logits[: len(pair), 0] - expected).mean() < tolerance


def test_the_writing_reader_scores_as_stock_and_answers_in_the_passages_spelling(tried, models):
    (engine, tolerance), folder = tried, models.folder("writing_reader")
    model, spell = stock("T5ForConditionalGeneration", folder), transformers.AutoTokenizer.from_pretrained(folder)
    (reader := WritingReader(engine, models)).read(QUESTION, PASSAGES)
    prompt = spell(" ".join([*PASSAGES, OPEN.format(QUESTION)]), return_tensors="pt")
    for answer, score in zip(
        answers := ["cups of flour", "brown"], reader.score([[one] for one in answers]), strict=True
    ):
        labels = spell(answer, return_tensors="pt").input_ids
        expected = -model(**prompt, labels=labels).loss.item() * labels.shape[1]
        assert score == pytest.approx(expected, abs=tolerance, rel=tolerance / 5)
    assert reader.write([])[0] == "1½ cups"


def test_the_matcher_embeds_as_stock(tried, models):
    folder, photo = models.folder("matcher"), ImageOps.fit(decode(starter_photo("coffee.png").read_bytes()), (224, 224))
    pixels = (np.asarray(photo) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    expected = stock("AutoModel", folder)(torch.tensor(pixels).float().permute(2, 0, 1)[None]).pooler_output[0].numpy()
    (found,) = tried[0].load(MATCHER, folder)(np.array(photo)[None])
    assert found[0] @ expected / np.linalg.norm(expected) > 0.995
