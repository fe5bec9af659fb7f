import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mlosr._core.checks import InputError
from mlosr.io.formats.picture import COLOUR_FEATURES, read_picture
from mlosr.io.limits import LIMITS
from tests.io.pictures import saved

GREY = Image.new("RGB", (30, 20), (128, 128, 128))


def colours(picture, kind="PNG", **options):
    return read_picture(saved(picture, kind, **options), "a").features


def named(picture):
    return dict(zip(COLOUR_FEATURES, colours(picture), strict=True))


def test_the_bands_are_cie_luv():
    # The published L*u*v* of sRGB's red and blue are (53.2, 175.0, 37.8) and (32.3, -9.4, -130.3).
    black, red, blue = (colours(Image.new("RGB", (9, 9), name))[:3] for name in ("black", "red", "blue"))
    expected = np.array([32.3, -9.4, -130.3]) / [53.2, 175.0, 37.8]
    np.testing.assert_allclose((blue - black) / (red - black), expected, rtol=0.005)


def test_a_feature_sees_the_block_that_it_names():
    black = Image.new("RGB", (224, 112))
    marked = black.copy()
    marked.paste("white", (128, 16, 144, 32))
    before, after = named(black), named(marked)
    assert [name for name in COLOUR_FEATURES if abs(after[name] - before[name]) > 1e-9] == [
        "lightness mean (row 2 column 5)",
        "lightness variance (row 2 column 5)",
    ]


@pytest.mark.parametrize(
    ("picture", "kind"),
    [
        (GREY.convert("L"), "JPEG"),
        (GREY.quantize(), "GIF"),
        (GREY.convert("LA"), "PNG"),
        (GREY.convert("CMYK"), "JPEG"),
        (GREY, "WEBP"),
        (Image.new("RGBA", (30, 20), (0, 0, 0, 127)), "PNG"),
        (Image.new("I;16", (30, 20), 128 * 257), "PNG"),
        (Image.new("I;16B", (30, 20), 128 * 257), "TIFF"),
        (Image.new("I;16", (30, 20), 128 * 16), "TIFF"),
        (Image.new("I;16", (30, 20), 128 * 16), "PNG"),
        (Image.new("I", (30, 20), 128), "TIFF"),
        (Image.new("I", (30, 20), 2**30), "TIFF"),
        (Image.new("F", (30, 20), 0.5), "TIFF"),
        (Image.new("F", (30, 20), 128), "TIFF"),
    ],
    ids=lambda value: getattr(value, "mode", value),
)
def test_the_same_grey_is_read_from_any_mode(picture, kind):
    np.testing.assert_allclose(colours(picture, kind), colours(GREY), atol=0.005)


@pytest.mark.parametrize("white", [4095, 65535])
def test_colours_of_12_and_16_bits_are_as_bright(white):
    chunks = [
        b"IHDR" + struct.pack(">2I5B", 1, 1, 16, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(struct.pack(">B3H", 0, white, 0, 0)),
        b"IEND",
    ]
    packed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    picture = read_picture(b"\x89PNG\r\n\x1a\n" + b"".join(packed), "a.png")
    np.testing.assert_allclose(picture.features, colours(Image.new("RGB", (1, 1), "red")))


def test_a_photograph_is_turned_upright_and_its_thumbnail_has_no_metadata():
    upright = Image.new("RGB", (300, 600), "white")
    upright.paste("black", (0, 0, 300, 300))
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Secret"
    content = saved(upright.rotate(90, expand=True), "JPEG", exif=exif, comment="Secret")
    picture = read_picture(content, "a.jpg")
    np.testing.assert_allclose(picture.features, colours(upright), atol=0.05)
    thumbnail = Image.open(io.BytesIO(picture.thumbnail))
    assert (thumbnail.format, thumbnail.size) == ("JPEG", (64, 128))
    assert b"Secret" not in picture.thumbnail


@pytest.mark.parametrize(
    "content",
    [b"", b"<html>", saved(GREY, "JPEG")[:-10], saved(GREY, "EPS")],
    ids=["empty", "page", "cut short", "postscript"],
)
def test_what_is_no_readable_picture_is_refused(content):
    with pytest.raises(InputError, match=r"a\.jpg cannot be read as a picture"):
        read_picture(content, "a.jpg")


def test_too_many_pixels_are_refused(monkeypatch):
    monkeypatch.setitem(LIMITS, "pixels", 599)
    with pytest.raises(InputError, match="limit of 599 pixels"):
        colours(GREY)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(InputError, match="too many pixels"):
        colours(GREY)
