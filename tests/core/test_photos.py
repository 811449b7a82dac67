import contextlib
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mavex.api.errors import InvalidInputError
from mavex.api.limits import MAX_PHOTO_BYTES
from mavex.core.photos import FORMATS, Photo, decode

UPRIGHT = Image.fromarray(np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8))
Turn = Image.Transpose
pillow_heif.register_heif_opener()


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


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "GIF", "BMP", "TIFF"])
def test_every_format_decodes(kind):
    picture = decode(encode(Image.new("RGB", (16, 8), (200, 30, 90)), kind))
    assert (picture.size, picture.getpixel((3, 3))) == ((16, 8), pytest.approx((200, 30, 90), abs=4))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "AVIF", "WEBP"])
def test_a_phones_upright_photo_is_turned_once(kind):
    exif, stored = Image.Exif(), Image.new("RGB", (64, 32))
    exif[0x0112] = 6
    stored.paste("white", (0, 0, 32, 32))
    picture = decode(encode(stored, kind, exif=exif.tobytes()))
    assert (picture.size, picture.getpixel((16, 8))[0] > 200) == ((32, 64), True)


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
        (Image.new("LA", (2, 2), (0, 128)), "PNG", (127, 127, 127)),
        (Image.new("I;16B", (2, 2), 0x8080), "TIFF", (128, 128, 128)),
        (Image.new("I", (2, 2), 0x8000), "TIFF", (128, 128, 128)),
        (Image.new("F", (2, 2), 1.0), "TIFF", (255, 255, 255)),
        (Image.new("1", (2, 2), 1), "PNG", (255, 255, 255)),
        (Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG", (0, 255, 255)),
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


@pytest.mark.parametrize("size", [(11_000, 11_000), (60_000, 60_000), (1, 100_000_000)])
def test_too_many_pixels_are_refused_from_the_header(size):
    png = encode(UPRIGHT)
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    with pytest.raises(InvalidInputError, match="pixels"):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_too_many_bytes_are_refused():
    with pytest.raises(InvalidInputError, match="limit"):
        Photo(bytes(MAX_PHOTO_BYTES + 1))


WHOLE = {kind: encode(UPRIGHT.resize((16, 16)), kind) for kind in FORMATS}


@given(st.sampled_from(FORMATS), st.integers(0, 500), st.binary(max_size=4), st.booleans())
@settings(max_examples=600, deadline=None, derandomize=True, database=None)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_file_is_decoded_or_refused(kind, place, damage, cut):
    content = WHOLE[kind][:place] + damage + (b"" if cut else WHOLE[kind][place + len(damage) :])
    with contextlib.suppress(InvalidInputError):
        assert decode(content).mode == "RGB"


def under_a_cap(megabytes, content):
    """A pixel, or why the photo was refused, from a process with that much more memory and 20 s of processor time."""
    script = f"""
import pillow_heif, psutil, resource, sys
from mavex.api.errors import InvalidInputError
from mavex.core.photos import Photo
cap = psutil.Process().memory_info().vms + {megabytes} * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    print(*Photo(sys.stdin.buffer.read()).pixels(768)[0, 5, 5])
except InvalidInputError as error:
    print(error)
"""
    return subprocess.run([sys.executable, "-c", script], input=content, stdout=subprocess.PIPE).stdout.decode()


@pytest.mark.parametrize(
    ("mode", "size", "kind", "megabytes"), [("RGB", (8160, 6120), "JPEG", 100), ("RGBA", (12_000, 10_000), "PNG", 1200)]
)
def test_the_largest_photos_decode_under_a_cap_on_memory_and_time(mode, size, kind, megabytes):
    assert under_a_cap(megabytes, encode(Image.new(mode, size, "gray"), kind, compress_level=1)) == "128 128 128\n"


@pytest.mark.parametrize(("kind", "options"), [("PNG", {}), ("TIFF", {"compression": "group4"}), ("JPEG", {})])
def test_a_small_file_of_too_many_pixels_is_refused_under_a_cap(kind, options):
    assert "more than 120,000,000 pixels" in under_a_cap(30, encode(Image.new("1", (11_000, 11_000)), kind, **options))
