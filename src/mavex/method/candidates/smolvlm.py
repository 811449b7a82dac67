"""SmolVLM as a generator, on one tile."""

import json
import re
from typing import ClassVar

import numpy as np
from PIL import Image

from mavex.core.photos import PHOTOS_REMEMBERED, Photo
from mavex.core.recent import Recent
from mavex.core.records import Array
from mavex.method.candidates.decoding import DecodingGenerator
from mavex.method.candidates.generator import Toolkit
from mavex.method.candidates.tree import AnswerTree, Tokens, causal_mask
from mavex.models.engine import Network
from mavex.models.tokens import load_tokenizer, token_id

INSTRUCTION = "\nGive a very brief answer."
_GOES_ON_AFTER_STOP = re.compile(r"(\d|\b(st|mt|dr|mr|mrs|ms|[a-z]))$", re.IGNORECASE)


class SmolVlm(DecodingGenerator):
    networks: ClassVar[tuple[Network, ...]] = (
        Network("smolvlm", "SmolVlmVision", "int8"),
        Network("smolvlm", "SmolVlmDecoder"),
    )
    memorised: ClassVar[frozenset[str]] = frozenset({"okvqa/train"})

    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit, engine, folder = toolkit, toolkit.engine, toolkit.models.folder("smolvlm")
        config = json.loads((folder / "config.json").read_bytes())
        text = config["text_config"]
        self._side = config["vision_config"]["image_size"]
        self._hidden = text["hidden_size"]
        shape = (2 * text["num_hidden_layers"], text["num_key_value_heads"], 0, text["head_dim"])
        self._nothing = np.zeros(shape, np.float32)
        self._tokenizer = load_tokenizer(folder)
        self._end = token_id(self._tokenizer, "<end_of_utterance>")
        self._stop = token_id(self._tokenizer, ".")
        self._see, self._decoder = (engine.load(network, folder) for network in self.networks)
        self._stride = engine.stride
        self._openings: Recent[str, Array] = Recent(PHOTOS_REMEMBERED)

    def read(self, photo: Photo, question: str) -> AnswerTree:
        opening = self._openings.get(photo.digest, lambda: self._read_photo(photo))
        prompt = [*self._encode(question + INSTRUCTION), self._end, *self._encode("\nAssistant:")]
        return AnswerTree(self._decode_text, prompt, opening, self._endings, self._stride)

    def spell(self, answer: str) -> Tokens:
        written = f" {answer[:1].upper()}{answer[1:].lower().rstrip('.')}"
        return self._encode(f"{written}." if _GOES_ON_AFTER_STOP.search(written) else written)

    def text(self, tokens: Tokens) -> str:
        return " ".join(self._tokenizer.decode(tokens).lower().split()).rstrip(" .")

    def _endings(self, path: Tokens) -> list[int]:
        """A full stop ends an answer, which saves a decoding step, unless it may be that of "2.5" or "St. Louis"."""
        return [self._end] if _GOES_ON_AFTER_STOP.search(self._tokenizer.decode(path)) else [self._end, self._stop]

    def _read_photo(self, photo: Photo) -> Array:
        """Keys and values of the chat template up to the question; they serve every question about the photo."""
        (patches,) = self._see(photo.pixels(self._side, Image.Resampling.LANCZOS))
        start, edge, whole, image = (
            token_id(self._tokenizer, name)
            for name in ("<|im_start|>", "<fake_token_around_image>", "<global-img>", "<image>")
        )
        before = [start, *self._encode("User:"), edge, whole]
        rows = np.pad(patches, ((len(before), 1), (0, 0)))
        tokens, positions = np.array([*before, *[image] * len(patches), edge]), np.arange(len(rows))
        return self._decoder(tokens, positions, causal_mask(len(rows)), self._nothing, positions[-1:], rows)[1]

    def _decode_text(self, tokens: Array, *step: Array) -> tuple[Array, ...]:
        return self._decoder(tokens, *step, np.zeros((len(tokens), self._hidden), np.float32))

    def _encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)
