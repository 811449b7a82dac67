"""A PIL image as a viewer shows it. The client sends images so, and the server decodes photos so."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from mavex.api.errors import InvalidInputError
from mavex.api.limits import MAX_PHOTO_PIXELS, MAX_PHOTO_SIDE

LARGEST_MODEL_INPUT = 768
TOO_LARGE = f"the photo has more than {MAX_PHOTO_PIXELS:,} pixels, or a side of more than {MAX_PHOTO_SIDE:,}"
# By EXIF orientation. Pillow's `exif_transpose` also writes the tags back, and fails on any that is malformed.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def encode(image: Image.Image) -> bytes:
    """A caller's image as a file, with all of it that the models would see."""
    with refusing_damage():
        check_pixels(image)
        upright(image).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise InvalidInputError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InvalidInputError("the photo is not a JPEG, PNG, WebP, HEIC, AVIF, GIF, BMP or TIFF file") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError, struct.error) as error:
        raise InvalidInputError(f"the photo cannot be decoded: {' '.join(str(error).split())}") from None


def check_pixels(image: Image.Image) -> None:
    if image.width * image.height > MAX_PHOTO_PIXELS or max(image.size) > MAX_PHOTO_SIDE:
        raise InvalidInputError(TOO_LARGE)


def upright(image: Image.Image) -> Image.Image:
    image.load()  # this turns a TIFF, and drops its orientation
    turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return _as_shown(image) if turn is None else _as_shown(image).transpose(turn)


def _as_shown(image: Image.Image) -> Image.Image:
    """In RGB, and no larger than the models need. Only JPEG can be shrunk while it is decoded."""
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    elif image.mode == "F" and np.asarray(image).max() <= 1:
        image = image.point(lambda value: value * 255)
    if image.mode != (mode := "RGBA" if image.has_transparency_data else "RGB"):
        image = image.convert(mode)
    image = image.reduce(max(min(image.size) // LARGEST_MODEL_INPUT, 1))
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return image
