import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mavex.errors import InvalidInputError
from mavex.limits import MAX_PHOTO_BYTES
from mavex.photos import Photo, decode

UPRIGHT = Image.fromarray(np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8))
Turn = Image.Transpose


def encode(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (1, None),
        (2, Turn.FLIP_LEFT_RIGHT),
        (3, Turn.ROTATE_180),
        (4, Turn.FLIP_TOP_BOTTOM),
        (5, Turn.TRANSPOSE),
        (6, Turn.ROTATE_90),
        (7, Turn.TRANSVERSE),
        (8, Turn.ROTATE_270),
    ],
)
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_every_exif_orientation_decodes_upright(orientation, stored, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = UPRIGHT if stored is None else UPRIGHT.transpose(stored)
    assert decode(encode(image, kind, exif=exif)).tobytes() == UPRIGHT.tobytes()


def test_a_malformed_tag_beside_the_orientation_does_no_harm():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "abc"
    text_as_resolution = exif.tobytes().replace(b"\x01\x0f", b"\x01\x1a")
    assert decode(encode(UPRIGHT, "JPEG", exif=text_as_resolution)).size == (4, 6)


@pytest.mark.parametrize(
    ("image", "kind", "shown"),
    [
        (Image.new("RGBA", (2, 2), (255, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("I;16", (2, 2), 0x8000), "PNG", (128, 128, 128)),
        (Image.new("CMYK", (2, 2), (255, 0, 0, 0)), "TIFF", (0, 255, 255)),
        (Image.new("L", (1, 1), 7), "BMP", (7, 7, 7)),
    ],
)
def test_pixels_are_what_a_viewer_shows(image, kind, shown):
    assert decode(encode(image, kind)).getpixel((0, 0)) == shown


@pytest.mark.parametrize(
    "content", [b"", b"text", b"%!PS-Adobe-3.0 EPSF-3.0\n", encode(UPRIGHT.resize((99, 99)), "JPEG")[:900]]
)
def test_what_is_no_photo_is_refused(content):
    with pytest.raises(InvalidInputError, match="the photo"):
        decode(content)


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = encode(UPRIGHT)
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(InvalidInputError, match="pixels"):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_too_many_bytes_are_refused():
    with pytest.raises(InvalidInputError, match="limit"):
        Photo(bytes(MAX_PHOTO_BYTES + 1))
