"""From a file to its bytes, unpacked, and back."""

import bz2
import functools
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.files import looking_at
from mlosr._core.wording import listed
from mlosr.io.limits import LIMITS, check_limit

_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_CHUNK_BYTES = 1 << 22
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
ZIP_SIGNATURE = b"PK\x03\x04"


def read_bytes(path: Path) -> bytes:
    with looking_at(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name one of the files in it.")
        if not path.exists():
            raise InputError(f"There is no file {path}. Check its name and folder.")
        check_limit(path.name, path.stat().st_size, "bytes")
        with path.open("rb") as file:
            # A pipe states no size.
            return read_within(file, path.name)


def unpack(content: bytes, file_name: str) -> tuple[bytes, str]:
    """The unpacked content and its suffix. The first bytes decide, as browsers unpack without renaming."""
    suffix = unpacked_name(file_name).suffix.lower()
    with unpacking(file_name):
        for signature, opener in _OPENERS.items():
            if re.match(signature, content):
                with opener(io.BytesIO(content)) as file:
                    return read_within(file, f"{file_name}, when unpacked,"), suffix
        if content.startswith(ZIP_SIGNATURE):
            return _only_member(content, file_name)
    return content, suffix


def packed_like(content: bytes, original: bytes) -> bytes:
    """The content, compressed as the original file is."""
    packers = (functools.partial(gzip.compress, mtime=0), bz2.compress, lzma.compress)
    for signature, packer in zip(_OPENERS, packers, strict=True):
        if re.match(signature, original):
            return packer(content)
    if original.startswith(ZIP_SIGNATURE):
        with zipfile.ZipFile(io.BytesIO(original)) as archive:
            if not is_workbook(archive):
                return zipped({_members(archive)[0]: content})
    return content


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip without times, so that the same files give the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, file, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@contextmanager
def unpacking(file_name: str) -> Iterator[None]:
    """Turns the errors of a damaged archive into an InputError."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{file_name} cannot be unpacked: it is damaged, cut short or locked with a password. "
            "Copy or download it again."
        ) from None


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def unpacked_name(file_name: str) -> Path:
    name = Path(file_name)
    return name.with_suffix("") if name.suffix.lower() in PACKED_SUFFIXES else name


def _only_member(content: bytes, file_name: str) -> tuple[bytes, str]:
    """The content and suffix of the one file in a zip, or of the zip itself if it is a workbook or arrays."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if is_workbook(archive):
            return content, ".xlsx"
        if {PurePosixPath(name).suffix for name in archive.namelist()} == {".npy"}:
            return content, ".npz"
        members = _members(archive)
        if len(members) != 1:
            raise InputError(
                f"{file_name} holds {len(members)} files ({listed(members)}). Pack the data file by itself."
            )
        with archive.open(members[0]) as file:
            return read_within(file, f"{file_name}, when unpacked,"), Path(members[0]).suffix.lower()


def _members(archive: zipfile.ZipFile) -> list[str]:
    names = archive.namelist()
    return [name for name in names if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")]


def read_within(file: Any, file_name: str) -> bytes:
    gathered = io.BytesIO()
    while chunk := file.read(min(_CHUNK_BYTES, LIMITS["bytes"] + 1)):
        check_limit(file_name, gathered.tell() + len(chunk), "bytes")
        gathered.write(chunk)
    return gathered.getvalue()
