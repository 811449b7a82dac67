"""What a photo looks like, in the ways in which it is compared with the catalogue."""

import json
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from PIL import Image, ImageOps

from mavex.core.photos import Photo, as_jpeg
from mavex.core.records import Array
from mavex.method.catalogue.networks import MATCHER, NAMER_TEXT, NAMER_VISION
from mavex.method.recognition.local_features import Corners, find_corners
from mavex.models.engine import Engine
from mavex.models.pretrained import Models
from mavex.models.tokens import load_tokenizer, pad, token_id

MATCHER_SIDE, NAME_TOKENS, THUMBNAIL_SIDE = 224, 64, 240


class Looks(Struct, frozen=True):
    """`namer` is compared with the items' names, and `matcher` with the reference photos. Both are unit vectors."""

    namer: Array
    matcher: Array


class Reference(Struct, frozen=True):
    """All that is kept of a reference photo. `thumbnail` is a JPEG file."""

    looks: Looks
    corners: Corners
    thumbnail: bytes


class PhotoNamer:
    """Gives a photo the unit vector that is compared with names."""

    def __init__(self, engine: Engine, models: Models) -> None:
        self._run = engine.load(NAMER_VISION, models.folder("namer"))
        self._side = json.loads((models.folder("namer") / "preprocessor_config.json").read_bytes())["size"]["height"]

    def embed(self, photo: Photo) -> Array:
        vector: Array = self._run(photo.pixels(self._side, Image.Resampling.BILINEAR))[0][0]
        return vector


class Looker:
    def __init__(self, engine: Engine, models: Models) -> None:
        self._namer, self._match = PhotoNamer(engine, models), engine.load(MATCHER, models.folder(MATCHER.role))

    def look(self, photo: Photo) -> Looks:
        (matcher,) = self._match(np.array(ImageOps.fit(photo.image, (MATCHER_SIDE, MATCHER_SIDE)))[None])
        return Looks(self._namer.embed(photo), matcher[0])

    def keep(self, photo: Photo) -> Reference:
        return Reference(self.look(photo), find_corners(photo.image), as_jpeg(photo.image, THUMBNAIL_SIDE))


class NameEncoder:
    def __init__(self, engine: Engine, models: Models) -> None:
        self._tokenizer = load_tokenizer(models.folder("namer"), NAME_TOKENS)
        self._run = engine.load(NAMER_TEXT, models.folder("namer"))

    def embed(self, names: Sequence[str]) -> Array:
        """In the form in which SigLIP 2 was trained: in lower case, and padded."""
        rows = [self._tokenizer.encode(f"a photo of a {name}.".lower()).ids for name in names]
        return self._run(pad(rows, token_id(self._tokenizer, "<pad>"), NAME_TOKENS))[0]
