"""The encoders that turn pictures into features: the network DINOv2, or colours."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from mlosr._core.cache import cached_each
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.threads import n_threads, one_blas_thread
from mlosr.data.encoders import dinov2
from mlosr.io.formats.picture import COLOURS, Picture, PictureEncoder, PictureFile, decoded, thumbnail_of

_OR_COLOURS = Remedy("compare the pictures by colour alone with {}", encoder=COLOURS.name)


class NotDownloadedError(InputError):
    """The pictures need the network, which is absent and was not asked for."""


def picture_encoder(name: str | None, *, may_download: bool = True) -> PictureEncoder:
    """The encoder of this name, and by default the network."""
    if name == COLOURS.name:
        return COLOURS
    return NETWORK if may_download else replace(NETWORK, read=_read_without_download)


def _read_without_download(files: list[PictureFile]) -> list[Picture]:
    if not dinov2.FILES.is_downloaded():
        raise NotDownloadedError(
            "The network that sees what is in pictures is not here yet.", "download it", _OR_COLOURS
        )
    return _read(files)


def _read(files: list[PictureFile]) -> list[Picture]:
    try:
        # A download reports progress, and so may wait its turn, which it must not do under the cache's lock.
        model = dinov2.load()
    except InputError as error:
        raise InputError(error.message, _OR_COLOURS) from error
    names = {file.content: file.name for file in files}

    def encode(content: bytes) -> Picture:
        picture = decoded(content, names[content])
        return Picture(thumbnail_of(picture), *model.encode(picture))

    def encode_all(contents: list[bytes]) -> list[Picture]:
        # The threads' own `catch_warnings` overlap, so only this one is sure to restore the filters.
        with (
            warnings.catch_warnings(action="ignore"),
            one_blas_thread(),
            ThreadPoolExecutor(n_threads()) as pool,
        ):
            return list(pool.map(encode, contents))

    pictures = dict(zip(names, cached_each(dinov2.NAME, names, encode_all), strict=True))
    return [pictures[file.content] for file in files]


NETWORK = PictureEncoder(
    dinov2.NAME, dinov2.FEATURES, "The network DINOv2 computed the features from the pictures.", _read
)
