"""Our networks, on each engine, against the same models in stock transformers and against `bert-score`."""

import bert_score
import numpy as np
import pytest
import torch
import transformers as stock
from PIL import Image

from mavex.core.photos import Photo
from mavex.core.sample_photos import starter_photo
from mavex.method.candidates.blip import Blip
from mavex.method.candidates.generator import Toolkit
from mavex.method.candidates.smolvlm import INSTRUCTION, SmolVlm
from mavex.method.knowledge.image_pool import ImagePool, PoolImage, build_image_pool
from mavex.method.retrieval.bertscore import SentenceEncoder, bertscore
from mavex.method.retrieval.linking import Linker
from mavex.method.retrieval.phrases import Phrase
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.models.engine import choose_engine
from mavex.models.settings import InferenceSettings

QUESTION, ANSWERS = "What drink is in this cup?", ["espresso", "hot chocolate with milk"]


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(params=[InferenceSettings("torch", "float32"), InferenceSettings()], ids=["torch-float32", "default"])
def engine(request, models):
    chosen = choose_engine(models.home, request.param)
    if request.param.engine == "torch":
        chosen.batch, chosen.stride = 2, 16  # as on a GPU, images go through in batches and steps are padded
    return chosen


@pytest.fixture
def slack(engine):
    """Reduced precision may be this many times further off than float32."""
    return 1 if engine.precision == "torch-float32" else 50


@pytest.fixture
def photo():
    return Photo(starter_photo("coffee.png").read_bytes())


def load(kind, folder):
    return kind.from_pretrained(folder, dtype=torch.float32)


def test_blip_gives_stock_likelihoods_features_and_answer(engine, slack, models, photo):
    folder = models.folder("blip")
    model, inputs = (
        load(stock.BlipForQuestionAnswering, folder),
        stock.AutoProcessor.from_pretrained(folder)(photo.image, QUESTION, return_tensors="pt"),
    )
    read = model.text_encoder(inputs.input_ids, encoder_hidden_states=model.vision_model(inputs.pixel_values)[0])[0]
    blip, expected = Blip(Toolkit(engine, models)), []
    for answer in map(blip.spell, ANSWERS):
        logits = model.text_decoder(
            torch.tensor([[model.decoder_start_token_id, *answer]]), encoder_hidden_states=read
        ).logits
        expected.append(logits[0].log_softmax(-1)[range(len(answer) + 1), [*answer, 102]].sum().item())

    tree = blip.read(photo, QUESTION)
    assert blip.text(tree.search(8, 10)[0]) == blip.text(
        tuple(model.generate(**inputs, max_new_tokens=9)[0, 1:].tolist())
    )
    assert tree.log_likelihoods([blip.spell(answer) for answer in ANSWERS]) == pytest.approx(expected, abs=0.01 * slack)
    assert torch.cosine_similarity(torch.tensor(blip.backbone(photo, QUESTION).tokens).float(), read[0]).min() > 0.99


def test_smolvlm_gives_stock_likelihoods_under_its_chat_template(engine, slack, models, photo):
    folder = models.folder("smolvlm")
    model, processor = load(stock.AutoModelForImageTextToText, folder), stock.AutoProcessor.from_pretrained(folder)
    content = [{"type": "image"}, {"type": "text", "text": QUESTION + INSTRUCTION}]
    prompt = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    tile = photo.image.resize((512, 512), Image.Resampling.LANCZOS)
    inputs = processor(
        text=prompt, images=[tile], do_image_splitting=False, size={"longest_edge": 512}, return_tensors="pt"
    )
    smolvlm = SmolVlm(Toolkit(engine, models))
    answer = smolvlm.spell(ANSWERS[1])
    tokens = torch.cat([inputs.input_ids, torch.tensor([answer])], 1)
    steps = model(tokens, pixel_values=inputs.pixel_values).logits[0, -len(answer) - 1 :].log_softmax(-1)
    endings = processor.tokenizer.convert_tokens_to_ids([".", "<end_of_utterance>"])
    expected = steps[range(len(answer)), answer].sum() + steps[-1, endings].logsumexp(0)

    assert smolvlm.read(photo, QUESTION).log_likelihoods([answer]) == pytest.approx([expected.item()], abs=0.01 * slack)
    assert model.config.image_token_id not in smolvlm.spell("an <image>")


def test_owlvit_links_a_phrase_to_the_stock_detection(engine, slack, models, photo):
    folder = models.folder("owlvit")
    inputs = stock.AutoProcessor.from_pretrained(folder)(text=[["spoon"]], images=photo.image, return_tensors="pt")
    detected = load(stock.OwlViTForObjectDetection, folder)(**inputs)
    score, row = detected.logits[0, :, 0].sigmoid().max(0)
    x, y, width, height = detected.pred_boxes[0, row].tolist()

    phrases = [Phrase((0, 1), "spoon"), Phrase((0, 1), "giraffe"), Phrase((0, 1))]
    spoon, giraffe, nothing = Linker(engine, models, RetrievalSettings()).link(photo, phrases)
    assert spoon.objects[0].score == pytest.approx(score.item(), abs=0.001 * slack)
    assert spoon.objects[0].box == pytest.approx(
        (x - width / 2, y - height / 2, x + width / 2, y + height / 2), abs=0.03
    )
    assert giraffe.objects == nothing.objects == ()


def test_image_search_gives_stock_siglip_similarities(engine, slack, models, starter, tmp_path):
    folder, names = models.folder("siglip"), ["gravel.png", "horse.png", "retina.jpg"]
    images = [Photo(starter_photo(name).read_bytes()).image for name in names]
    # As SigLIP's own tokenizer cleans the statement: lower case, and no punctuation.
    tokens = stock.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))(
        "this animal is a horse"
    ).input_ids
    pixels = stock.SiglipImageProcessorPil.from_pretrained(folder)(images, return_tensors="pt").pixel_values
    output = load(stock.SiglipModel, folder)(torch.tensor([tokens + [1] * (64 - len(tokens))]), pixels)

    build_image_pool(tmp_path, starter, [PoolImage(name) for name in names], engine, models)
    (found,) = ImagePool(tmp_path, engine, models).search(["This animal is a horse."], 5)
    assert found.evidence[0].reference == "image-pool/horse.png"
    expected = sorted((output.text_embeds @ output.image_embeds.T)[0].tolist(), reverse=True)
    assert [item.score for item in found.evidence] == pytest.approx(expected, abs=0.0005 * slack)


def test_bertscore_equals_the_reference_package(engine, models):
    sentences = [
        "Wimbledon is the oldest tennis tournament in the world.",
        "cat",
        "Café crème, served in São Paulo for £3.50!",
        "The modern game of tennis originated in Birmingham, England, in the late 19th century as lawn tennis.",
    ]
    statements = ["Wimbledon is famous for a tournament for this sport.", "This animal is a cat.", sentences[2]]
    # One pair a batch: the package lets padding stand in for a token whose best match is negative.
    pairs = [(sentence, statement) for sentence in sentences for statement in statements]
    expected = bert_score.score(
        *map(list, zip(*pairs, strict=True)), model_type=str(models.folder("minilm")), num_layers=6, batch_size=1
    )[2]

    encoder = SentenceEncoder(engine, models)
    scores = bertscore(encoder.embed(sentences), encoder.embed(statements))
    np.testing.assert_allclose(scores.ravel(), expected, atol=1e-4, rtol=0)
    assert bertscore(encoder.embed([""]), encoder.embed(statements)).tolist() == [[0, 0, 0]]
