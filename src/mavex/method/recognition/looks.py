"""What a photo looks like, in the three ways in which it is compared with the catalogue."""

import json
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from PIL import Image, ImageOps

from mavex.core.photos import Photo
from mavex.core.records import Array
from mavex.method.catalogue.networks import MATCHER, NAMER_TEXT, NAMER_VISION
from mavex.method.recognition.local_features import Corners, find_corners
from mavex.models.engine import Engine
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer, pad, token_id

MATCHER_SIDE, NAME_TOKENS = 224, 64


class Looks(Struct, frozen=True):
    """`namer` is compared with the items' names, and `matcher` with the reference photos. Both are unit vectors."""

    namer: Array
    matcher: Array
    corners: Corners


class Looker:
    def __init__(self, engine: Engine, models: Models) -> None:
        self._name, self._match = (engine.load(one, models.folder(one.role)) for one in (NAMER_VISION, MATCHER))
        self._side = json.loads((models.folder("namer") / "preprocessor_config.json").read_bytes())["size"]["height"]

    def look(self, photo: Photo) -> Looks:
        (namer,) = self._name(photo.pixels(self._side, Image.Resampling.BILINEAR))
        (matcher,) = self._match(np.array(ImageOps.fit(photo.image, (MATCHER_SIDE, MATCHER_SIDE)))[None])
        return Looks(namer[0], matcher[0], find_corners(photo.image))


class NameEncoder:
    def __init__(self, engine: Engine, models: Models) -> None:
        self._tokenizer = load_tokenizer(models.folder("namer"), NAME_TOKENS)
        self._run = engine.load(NAMER_TEXT, models.folder("namer"))

    def embed(self, names: Sequence[str]) -> Array:
        """In the form in which SigLIP 2 was trained: in lower case, and padded."""
        rows = [self._tokenizer.encode(f"a photo of a {name}.".lower()).ids for name in names]
        return self._run(pad(rows, token_id(self._tokenizer, "<pad>"), NAME_TOKENS))[0]
