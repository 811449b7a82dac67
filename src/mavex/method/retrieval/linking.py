"""S1: links phrases to regions of the photo with OWL-ViT, and scores the regions' attributes zero-shot."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mavex.core.photos import PHOTOS_REMEMBERED, Photo
from mavex.core.probability import sigmoid
from mavex.core.recent import Recent
from mavex.core.records import Array, LinkedObject
from mavex.method.candidates.tree import causal_mask
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.method.retrieval.vocabulary import KINDS, OBJECTS, VAGUE, attributes_of
from mavex.models.engine import Engine, Network
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer, pad

if TYPE_CHECKING:  # every server reads the networks' names below, and spaCy brings torch
    from mavex.method.retrieval.phrases import Phrase

VISION, TEXT = Network("owlvit", "OwlVitVision", "int8"), Network("owlvit", "OwlVitText")
TEXT_LENGTH = 16
SAME_OBJECT_OVERLAP = 0.5


@dataclass(frozen=True)
class Regions:
    """Unit `vectors` [region, 512], the `shift` and `scale` [region, 1] of their logits, and `boxes` [region, 4]."""

    vectors: Array
    shift: Array
    scale: Array
    boxes: Array

    def scores(self, texts: Array) -> Array:
        """How likely each text names each region: [region, text]."""
        return sigmoid((self.vectors @ texts.T + self.shift) * self.scale)


@dataclass(frozen=True)
class Link:
    """A phrase's objects, best first, and their `features` [object, 512]."""

    objects: tuple[LinkedObject, ...]
    features: Array


class Linker:
    def __init__(self, engine: Engine, models: Models, settings: RetrievalSettings) -> None:
        folder = models.folder("owlvit")
        self._settings = settings
        self._side = json.loads((folder / "preprocessor_config.json").read_bytes())["size"][0]
        self._tokenizer = load_tokenizer(folder, TEXT_LENGTH)
        self._see, self._read = engine.load(VISION, folder), engine.load(TEXT, folder)
        self._photos: Recent[str, Regions] = Recent(PHOTOS_REMEMBERED)
        self._texts: Recent[str, Array] = Recent(20_000)
        self._objects = self.embed(OBJECTS)

    def link(self, photo: Photo, phrases: Sequence[Phrase]) -> list[Link]:
        regions = self.regions(photo)
        named = regions.scores(self.embed([phrase.head or "object" for phrase in phrases]))
        known = regions.scores(self._objects)
        return [self._link(regions, phrase, scores, known) for phrase, scores in zip(phrases, named.T, strict=True)]

    def regions(self, photo: Photo) -> Regions:
        def detect() -> Regions:
            vectors, shift, scale, boxes = self._see(photo.pixels(self._side))
            centres, halves = boxes[:, :2], boxes[:, 2:] / 2
            return Regions(vectors, shift, scale, np.hstack([centres - halves, centres + halves]).clip(0, 1))

        return self._photos.get(photo.digest, detect)

    def embed(self, texts: Sequence[str]) -> Array:
        def compute(new: list[str]) -> list[Array]:
            tokens = pad([encoding.ids for encoding in self._tokenizer.encode_batch(new)], 0)
            return [vector.copy() for vector in self._read(tokens, causal_mask(tokens.shape[1])[None, None])[0]]

        return np.stack(self._texts.get_all(texts, compute))

    def _link(self, regions: Regions, phrase: Phrase, scores: Array, known: Array) -> Link:
        """`scores` [region] are for the phrase's head, and `known` [region, object] for `OBJECTS`."""
        threshold, names = self._settings.link_threshold, OBJECTS
        if phrase.points and (kinds := KINDS.get(phrase.head)):
            names, known = list(kinds.values()), regions.scores(self.embed(list(kinds)))
            scores = known.max(axis=1)
        if phrase.head and not (phrase.points and phrase.head in VAGUE):
            rows = _distinct(regions.boxes, scores, scores > threshold, self._settings.regions_per_phrase)
        else:  # a bare "this" is the most prominent thing in the photo
            scores = known.max(axis=1)
            rows = _distinct(regions.boxes, scores * _area(regions.boxes), (scores > threshold) & phrase.points, 1)
        objects = []
        for row in rows:
            name = names[known[row].argmax()] if phrase.points and known[row].max() >= scores[row] else phrase.head
            left, top, right, bottom = (round(float(edge), 3) for edge in regions.boxes[row])
            attribute = self._attribute(regions.vectors[row], name)
            objects.append(LinkedObject(name, attribute, (left, top, right, bottom), float(scores[row])))
        return Link(tuple(objects), regions.vectors[rows].astype(np.float16))

    def _attribute(self, region: Array, name: str) -> str | None:
        """The attribute with which the name fits the region best, if that is better than with none."""
        attributes = attributes_of(name)
        best = int((self.embed([name, *(f"{attribute} {name}" for attribute in attributes)]) @ region).argmax())
        return attributes[best - 1] if best else None


def _distinct(boxes: Array, scores: Array, eligible: Array, count: int) -> list[int]:
    """The best eligible rows that show different objects (non-maximum suppression)."""
    rows: list[int] = []
    eligible = eligible.copy()
    while len(rows) < count and eligible.any():
        rows.append(row := int(np.where(eligible, scores, -1).argmax()))
        shared = _area(np.hstack([np.maximum(boxes[:, :2], boxes[row, :2]), np.minimum(boxes[:, 2:], boxes[row, 2:])]))
        eligible &= shared < SAME_OBJECT_OVERLAP * (_area(boxes) + _area(boxes[[row]]) - shared)
        eligible[row] = False
    return rows


def _area(boxes: Array) -> Array:
    area: Array = (boxes[:, 2:] - boxes[:, :2]).clip(0).prod(axis=1)
    return area
