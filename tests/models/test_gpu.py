"""On a GPU, the networks and both kinds of training give what they give on the CPU."""

import numpy as np
import pytest
import torch
from synthetic import make_case

from mavex.core.photos import Photo
from mavex.core.sample_photos import starter_photo
from mavex.core.workers import map_on
from mavex.method.candidates.proposer import GENERATORS, Proposer
from mavex.method.candidates.settings import CandidateSettings, TuningSettings
from mavex.method.candidates.tuning import Lesson, lesson_loss, tune
from mavex.method.catalogue import networks
from mavex.method.knowledge import image_pool
from mavex.method.retrieval.bertscore import MINILM
from mavex.method.validator import training
from mavex.method.validator.settings import TrainingSettings
from mavex.models import cuda_graphs
from mavex.models.chat.local import LocalChat
from mavex.models.engine import Network, choose_device, choose_engine
from mavex.models.networks.blip import BlipDecoder
from mavex.models.pretrained import fetch
from mavex.models.settings import InferenceSettings
from mavex.models.torch_engine import TorchEngine

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

NETWORKS = [
    *(network for generator in GENERATORS.values() for network in generator.networks),
    *(Network("owlvit", name) for name in ("OwlVitVision", "OwlVitText")),
    *(image_pool.VISION, image_pool.TEXT, MINILM),
    *(networks.NAMER_VISION, networks.NAMER_TEXT, networks.MATCHER, networks.RANKER, networks.SPAN_FINDER),
    *networks.WRITER,
]
ASKED = [("coffee.png", "What drink is in this cup?"), ("chelsea.png", "What sound does this animal make at night?")]
ANSWERS = ["espresso", "hot chocolate with milk", "meow"]


def photo(name):
    return Photo(starter_photo(name).read_bytes())


def like(example, random):
    if example.is_floating_point():
        return random.normal(0, 0.1, example.shape).astype(np.float32)
    return random.integers(0, 255 if example.dtype == torch.uint8 else 2, example.shape).astype(example.numpy().dtype)


@pytest.mark.parametrize("network", NETWORKS, ids=lambda network: network.name)
def test_a_network_gives_the_cpus_outputs_before_and_after_its_graph_is_recorded(network, models):
    folder, random = models.folder(network.role), np.random.default_rng(0)
    reference, example = TorchEngine("cpu", False).load(network, folder), network.build(folder).example(4)
    calls = [[like(one, random) for one in example] for _ in range(3)]
    expected = [reference(*inputs) for inputs in calls]
    for precision, error in (("float32", 0.003), ("auto", 0.05)):
        run = choose_engine(models.home, InferenceSettings(precision=precision)).load(network, folder)
        for found, wanted in zip([run(*inputs) for inputs in calls], expected, strict=True):
            for one, other in zip(found, wanted, strict=True):
                assert np.linalg.norm(one - other) <= error * np.linalg.norm(other)


@pytest.mark.parametrize("room", [cuda_graphs.MAX_BYTES, 2**24], ids=["graphs", "no room for graphs"])
def test_threads_that_share_the_gpu_score_answers_as_the_cpu_does(room, models, monkeypatch):
    def scores(proposer, asked):
        found = proposer.propose(photo(asked[0]), asked[1], ANSWERS).candidates
        return [score for one in sorted(found, key=lambda one: one.text) for score in one.log_likelihoods.values()]

    monkeypatch.setattr(cuda_graphs, "MAX_BYTES", room)
    settings, engine = CandidateSettings(max_tokens=3), TorchEngine(choose_device(), False)
    reference = Proposer(TorchEngine("cpu", False), models, settings)
    found = list(map_on([Proposer(engine, models, settings) for _ in range(4)], scores, ASKED * 8))
    np.testing.assert_allclose(found, [scores(reference, asked) for asked in ASKED] * 8, atol=0.02)


@pytest.mark.parametrize("sees", [False, True])
def test_a_chat_model_scores_answers_as_on_the_cpu(models, sees):
    folder, image = models.folder("smolvlm"), photo("coffee.png").image.reduce(4)
    if not sees:
        folder, image = (
            models.home.models / fetch(models.home, "writing_reader", "HuggingFaceTB/SmolLM2-135M-Instruct"),
            None,
        )
    replies = [LocalChat(folder, device, "float32", sees=sees).ask(ASKED[0][1], image, 3) for device in ("cpu", "cuda")]
    np.testing.assert_allclose(*(reply.score([[one] for one in ANSWERS]) for reply in replies), atol=0.02)


def test_training_follows_the_cpus_curve_and_resumes_on_either_device(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    examples = training.Examples([make_case(random) for _ in range(64)], [np.eye(3)[0]] * 64)
    settings = TrainingSettings(hidden=16, epochs=4, patience=4, dropout=0)

    def train(device, name):
        return training.train(examples, examples, settings, device, tmp_path / name)

    expected = [epoch.calibration_loss for epoch in train("cpu", "reference")[1]]
    for first, second in (("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")):
        with monkeypatch.context() as patch:
            patch.setattr(training.progress, "track", lambda _, epochs: epochs[:2])
            train(first, first + second)
        weights, curve = train(second, first + second)
        assert [epoch.calibration_loss for epoch in curve] == pytest.approx(expected, rel=0.001)
        assert {tensor.device.type for tensor in weights.values()} == {"cpu"}


def test_an_adapter_tuned_on_the_gpu_lowers_the_loss_on_the_cpu(models):
    decoder = BlipDecoder(models.folder("blip")).eval().requires_grad_(False)
    backbone = np.random.default_rng(0).normal(size=(6, decoder.hidden)).astype(np.float16)
    lessons = [Lesson(backbone, {(30522, 2000, 3000, 102): 1.0})]
    on_gpu = BlipDecoder(models.folder("blip")).eval().requires_grad_(False).to("cuda", torch.bfloat16)
    adapter = torch.tensor(tune(on_gpu, lessons, TuningSettings(epochs=30), "Tuning"))
    assert lesson_loss(decoder, lessons, adapter) < lesson_loss(decoder, lessons, 0 * adapter) - 3
