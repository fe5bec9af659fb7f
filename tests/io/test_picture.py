import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mlosr._core.checks import InputError
from mlosr.io.formats.picture import COLOUR_FEATURES, decoded, read_picture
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


def deep_png(levels):
    """A PNG of 16 bits, with 1 to 4 bands."""
    height, width, n_bands = levels.shape
    chunks = [
        b"IHDR" + struct.pack(">2I5B", width, height, 16, [0, 4, 2, 6][n_bands - 1], 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in levels)),
        b"IEND",
    ]
    packed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(packed)


def deep_tiff(levels, order, deflate):
    """An RGB TIFF of 16 bits."""
    strip = levels.astype(f"{order}u2").tobytes()
    strip = zlib.compress(strip) if deflate else strip
    height, width, _ = levels.shape
    tags = {
        256: width,
        257: height,
        258: 16,
        259: 8 if deflate else 1,
        262: 2,
        273: 110,
        277: 3,
        279: len(strip),
    }
    entries = b"".join(struct.pack(f"{order}HHIHxx", tag, 3, 1, value) for tag, value in tags.items())
    start = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HIH", 42, 8, len(tags))
    return start + entries + bytes(4) + strip


RAMP = np.arange(256).reshape(16, 16)
RAMPS = np.dstack([RAMP, RAMP.T, 255 - RAMP])


def deepened(levels, bits):
    return levels << (bits - 8) | levels >> (16 - bits)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("n_bands", [1, 2, 3, 4])
def test_a_png_of_16_bits_keeps_every_level_of_fewer(bits, n_bands):
    colour = RAMPS[..., : 1 if n_bands < 3 else 3]
    levels = np.dstack([colour, np.full_like(RAMP, 255)])[..., :n_bands]
    assert (np.asarray(decoded(deep_png(deepened(levels, bits)), "a.png")) == colour).all()


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("deflate", [False, True])
def test_a_tiff_of_16_bits_keeps_every_level_of_fewer(bits, order, deflate):
    assert (np.asarray(decoded(deep_tiff(deepened(RAMPS, bits), order, deflate), "a.tif")) == RAMPS).all()


@pytest.mark.parametrize("n_bands", [1, 3])
def test_a_dark_picture_that_was_converted_to_16_bits_stays_dark(n_bands):
    dark = RAMPS[..., :n_bands] // 20
    assert (np.asarray(decoded(deep_png(257 * dark), "a.png")) == dark).all()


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
