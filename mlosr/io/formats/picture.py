"""A picture, from its file's bytes to a thumbnail and features. The colour features are computed here."""

import io
import re
import struct
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.threads import n_threads
from mlosr.io.limits import check_limit

_PICTURES_A_THREAD = 8
_THUMBNAIL_SIDE = 128
_THUMBNAIL_QUALITY = 70
_BLOCKS, _BLOCK_SIDE = 7, 16
# Pillow knows others, but hands some, such as EPS, to another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM")
# Few steps, so that a dark picture is seldom taken for a bright one of fewer bits.
_BIT_DEPTHS = (8, 12, 16, 24, 31, 32)
_XYZ_OF_RGB = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
# The usual mean and variance of L*, u* and v* in a block of a landscape by day, and their spread.
_USUAL = np.array([[46, 0, -4], [159, 55, 89]])
_SPREAD = np.array([[21, 21, 28], [190, 164, 191]])
# These were chosen for SLAN on `scene`, which has the same features of other photographs.
_SHIFTS = np.array([[0, 1.5, 1.5], [0, 0, 0]])
_WEIGHTS = np.array([[1.0], [0.5]])
# Keeps a landscape's row under 3 long, so that `Features` leaves it as it is.
_SCALE = 1 / 7.25

COLOUR_FEATURES = tuple(
    f"{band} {moment} (row {row + 1} column {column + 1})"
    for row in range(_BLOCKS)
    for column in range(_BLOCKS)
    for moment in ("mean", "variance")
    for band in ("lightness", "green-red", "blue-yellow")
)


class PictureFile(NamedTuple):
    name: str
    content: bytes


class Picture(NamedTuple):
    """What is kept of a picture."""

    thumbnail: bytes
    """A JPEG, without the original's metadata."""
    features: Array
    patches: Array | None = None
    """A vector for each square of the picture, if the encoder gives them."""


@dataclass(frozen=True)
class PictureEncoder:
    """A way to turn pictures into features."""

    name: str
    feature_names: tuple[str, ...]
    note: str
    read: Callable[[list[PictureFile]], list[Picture]]

    @property
    def cache_key(self) -> str:
        return self.name

    def read_all(self, files: Iterable[PictureFile], count: int, task: str) -> Iterator[Picture]:
        """Reads a few files at a time, so that few are in memory, and the work can be cancelled."""
        remaining, step = iter(files), _PICTURES_A_THREAD * n_threads()
        for done in range(0, count, step):
            report(task, done / count)
            yield from self.read(list(islice(remaining, step)))


def read_picture(content: bytes, file_name: str) -> Picture:
    """The picture with its colour features."""
    picture = decoded(content, file_name)
    return Picture(thumbnail_of(picture), colour_features(picture))


COLOURS = PictureEncoder(
    "colours",
    COLOUR_FEATURES,
    "The features were computed from the pictures. They see colour and coarse layout, not objects: they can "
    "tell a sunset from a forest, but hardly a cat from a dog.",
    lambda files: [read_picture(file.content, file.name) for file in files],
)


def thumbnail_of(picture: Image.Image) -> bytes:
    small, thumbnail = picture.copy(), io.BytesIO()
    small.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    small.info.clear()
    small.save(thumbnail, "JPEG", quality=_THUMBNAIL_QUALITY, optimize=True)
    return thumbnail.getvalue()


def colour_features(picture: Image.Image) -> Array:
    """The mean and variance of each colour band in each block, standardised, shifted and weighted.

    The scales are fixed, so a picture has the same features whichever others it comes with.
    """
    side = _BLOCKS * _BLOCK_SIDE
    luv = _luv(np.asarray(picture.resize((side, side), Image.Resampling.BOX)))
    blocks = luv.reshape(_BLOCKS, _BLOCK_SIDE, _BLOCKS, _BLOCK_SIDE, 3)
    moments = np.stack([blocks.mean(axis=(1, 3)), blocks.var(axis=(1, 3))], axis=2)
    return (((moments - _USUAL) / _SPREAD + _SHIFTS) * _WEIGHTS * _SCALE).ravel()


def _luv(pixels: Array) -> Array:
    """The CIE L*u*v* coordinates of 8-bit sRGB pixels."""
    levels = np.arange(256) / 255
    linear = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    xyz = linear[pixels] @ _XYZ_OF_RGB.T
    luminance = xyz[..., 1:2]
    lightness = np.where(luminance > (6 / 29) ** 3, 116 * np.cbrt(luminance) - 16, (29 / 3) ** 3 * luminance)
    tint = _chromaticity(xyz) - _chromaticity(_XYZ_OF_RGB.sum(axis=1))
    return np.concatenate([lightness, 13 * lightness * tint], axis=-1)


def _chromaticity(xyz: Array) -> Array:
    return xyz[..., :2] * [4, 9] / np.maximum(xyz @ [1, 15, 3], 1e-12)[..., None]


def decoded(content: bytes, file_name: str) -> Image.Image:
    """The picture upright and in RGB, and for a JPEG no larger than is needed."""
    try:
        # Pillow warns of large pictures, which the limit covers, and of odd metadata.
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(content), formats=_FORMATS)
            picture.draft("RGB", (2 * _THUMBNAIL_SIDE, 2 * _THUMBNAIL_SIDE))
            check_limit(file_name, picture.width * picture.height, "pixels")
            has_deep_colour = any(re.search(r"RGB\w?;16", str(tile.args)) for tile in picture.tile)
            upright = _as_rgb(ImageOps.exif_transpose(picture))
            # Pillow keeps the top 8 of a colour's 16 bits, of which a 12-bit camera fills only 4.
            is_12_bit = has_deep_colour and np.asarray(upright).max() < 16
            return upright.point(lambda level: 17 * level) if is_12_bit else upright
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{file_name} has too many pixels to open. Save a smaller copy.") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError, struct.error):
        raise InputError(
            f"{file_name} cannot be read as a picture: it is damaged, cut short or in another format. "
            "Save it again as JPEG or PNG, or leave it out."
        ) from None


def _as_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow's conversion would clip at 255.
        picture = Image.fromarray(_as_8_bits(np.asarray(picture)))
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    white = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")


def _as_8_bits(levels: Array) -> Array:
    """Grey levels of any depth. Files seldom state it, so it is the least that holds the brightest pixel."""
    if levels.dtype == np.int32 and levels.min() < -(2**16):
        # Pillow reads unsigned 32-bit pixels as signed.
        levels = levels.view(np.uint32)
    is_float = levels.dtype.kind == "f"
    levels = np.nan_to_num(levels, posinf=0).clip(0)
    brightest = float(levels.max())
    # Fractions of white may overshoot 1 after filtering.
    is_fraction = is_float and brightest < 2
    white = 1 if is_fraction else next((2**bits for bits in _BIT_DEPTHS if brightest < 2**bits), brightest)
    return (levels * (256 / white)).clip(0, 255).astype(np.uint8)
