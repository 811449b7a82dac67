"""BLIP-VQA as a generator, and as the backbone."""

import json
import re
from pathlib import Path
from typing import ClassVar

import numpy as np

from mavex.core.photos import PHOTOS_REMEMBERED, Photo
from mavex.core.recent import Recent
from mavex.core.records import Array, Backbone
from mavex.method.candidates.decoding import DecodingGenerator
from mavex.method.candidates.generator import BackboneScorer, Toolkit
from mavex.method.candidates.tree import AnswerTree, Tokens
from mavex.models.engine import Network, Run
from mavex.models.tokens import load_tokenizer

BLIP = "blip"
# WordPiece decodes "mcdonald's" as "mcdonald ' s", and "2.5" as "2. 5".
_SPLIT_MARKS = re.compile(r" ?(['/-]) ?|(?<=\d) ?([.:,]) (?=\d)|(\$) ")


class BlipSpelling:
    """Answers as BLIP's tokens, and back."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())["text_config"]
        self.start: int = config["bos_token_id"]
        self.end: int = config["sep_token_id"]
        self._tokenizer = load_tokenizer(folder, config["max_position_embeddings"])

    def spell(self, answer: str) -> Tokens:
        return tuple(self._tokenizer.encode(answer, add_special_tokens=False).ids)

    def text(self, tokens: Tokens) -> str:
        return _SPLIT_MARKS.sub(r"\1\2\3", self._tokenizer.decode(tokens)).removeprefix("##").strip(" .")


class Blip(BlipSpelling, DecodingGenerator, BackboneScorer):
    networks: ClassVar[tuple[Network, ...]] = (
        Network("blip", "BlipVision", "int8"),
        Network("blip", "BlipEncoder"),
        Network("blip", "BlipDecoder"),
    )

    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit, engine, folder = toolkit, toolkit.engine, toolkit.models.folder(BLIP)
        super().__init__(folder)
        self._side = json.loads((folder / "config.json").read_bytes())["vision_config"]["image_size"]
        self._see, self._encode, self._decode = (engine.load(network, folder) for network in self.networks)
        self._stride = engine.stride
        self._patches: Recent[str, Array] = Recent(PHOTOS_REMEMBERED)
        self._encoded: Recent[tuple[str, str], tuple[Backbone, Array]] = Recent(1)

    def read(self, photo: Photo, question: str) -> AnswerTree:
        return self.read_with(self._decode, photo, question)

    def read_with(self, decode: Run, photo: Photo, question: str) -> AnswerTree:
        memory = self._encode_question(photo, question)[1]
        return AnswerTree(
            lambda *step: decode(*step, memory), [self.start], memory[:, :, :0], lambda _: [self.end], self._stride
        )

    def backbone(self, photo: Photo, question: str) -> Backbone:
        return self._encode_question(photo, question)[0]

    def _encode_question(self, photo: Photo, question: str) -> tuple[Backbone, Array]:
        def encode() -> tuple[Backbone, Array]:
            patches = self._patches.get(photo.digest, lambda: self._see(photo.pixels(self._side))[0])
            encoding = self._tokenizer.encode(question)
            tokens, memory = self._encode(np.array(encoding.ids), np.arange(len(encoding)), patches)
            return Backbone(tokens.astype(np.float16), np.array(encoding.offsets, np.int16)), memory

        return self._encoded.get((photo.digest, question), encode)
