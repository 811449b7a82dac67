"""The one photo decoder, for training and serving: it gives the pixels that a viewer shows."""

import io
import warnings
from functools import cache, cached_property

import numpy as np
from PIL import Image

from mavex.api.images import LARGEST_MODEL_INPUT, check_pixels, refusing_damage, upright
from mavex.api.limits import check_photo_size
from mavex.core.digests import digest_bytes
from mavex.core.records import Array

# Pillow opens many more formats, some through outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif")
# How many photos' encodings a network keeps, for further questions about them.
PHOTOS_REMEMBERED = 8


class Photo:
    """An encoded photo. It is decoded on first use, so a cache hit on its digest decodes nothing."""

    def __init__(self, content: bytes) -> None:
        check_photo_size(len(content))
        self._content = content
        self.digest = digest_bytes(content)

    @cached_property
    def image(self) -> Image.Image:
        return decode(self._content)

    def pixels(self, side: int, resample: Image.Resampling = Image.Resampling.BICUBIC) -> Array:
        """The photo stretched to a square, as uint8 [1, side, side, 3]."""
        return np.array(self.image.resize((side, side), resample))[None]


def decode(content: bytes) -> Image.Image:
    _register_heif()
    with refusing_damage():
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
        check_pixels(image)
        image.draft(None, (LARGEST_MODEL_INPUT, LARGEST_MODEL_INPUT))
        return upright(image)


def shrunk(image: Image.Image, longer_side: int) -> Image.Image:
    """A copy that fits. Pillow's own `thumbnail` can leave a thin photo with no pixels."""
    scale = min(longer_side / max(image.size), 1)
    width, height = (max(round(side * scale), 1) for side in image.size)
    return image.resize((width, height), reducing_gap=2)


def as_jpeg(image: Image.Image, longer_side: int) -> bytes:
    """With none of the original file's metadata."""
    image = shrunk(image, longer_side)
    image.info.clear()
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


@cache
def _register_heif() -> None:
    """On first use, as a caller who only encodes has no need of the plugin."""
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
