"""A folder of pictures, on disk or in a zip, as the names of its files and a way to read each."""

import io
import os
import uuid
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.files import looking_at
from mlosr.io.content import ZIP_SIGNATURE, is_workbook, read_bytes, read_within, unpacking
from mlosr.io.limits import check_limit

# HEIC cannot be read, but a folder of them deserves the message that says so.
_PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"}
    | {".ppm", ".pgm", ".heic"}
)
# Hidden files, the Finder's copies of their attributes, and the lock on a workbook that is open.
_SYSTEM_PREFIXES = (".", "__MACOSX", "~$")
_UTF8_FLAG = 0x800


@dataclass(frozen=True, eq=False)
class PictureFolder:
    """The files of a folder or a zip, some of which are pictures. No other file can be read through it."""

    name: str
    files: Mapping[str, Callable[[], bytes]]
    """The function that reads each file, by its path within the folder, with forward slashes."""
    cache_key: str

    @property
    def pictures(self) -> list[str]:
        return list(filter(has_picture_suffix, self.files))


def has_picture_suffix(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _PICTURE_SUFFIXES


def read_file_or_folder(path: Path) -> bytes | PictureFolder:
    with looking_at(path):
        if not path.is_dir():
            return read_bytes(path)
        files = {}
        for parent, folders, names in os.walk(path):
            folders[:] = [name for name in folders if not name.startswith(_SYSTEM_PREFIXES)]
            for file in (Path(parent, name) for name in names if not name.startswith(_SYSTEM_PREFIXES)):
                files[file.relative_to(path).as_posix()] = partial(read_bytes, file)
            check_limit(str(path), len(files), "rows")
        # A file on disk may change, so nothing is taken from the cache.
        folder = PictureFolder(path.resolve().name, files, uuid.uuid4().hex)
    if not folder.pictures:
        raise InputError(f"{path} is a folder without pictures. Name one of the files in it.")
    return folder


def zipped_pictures(content: bytes, file_name: str) -> PictureFolder | None:
    """The folder in a zip that holds pictures, and None for any other file."""
    if not content.startswith(ZIP_SIGNATURE):
        return None
    check_limit(file_name, len(content), "bytes")
    with unpacking(file_name):
        archive = zipfile.ZipFile(io.BytesIO(content))
    members = {}
    for member in archive.infolist():
        written = _name_of(member).replace("\\", "/")
        path = PurePosixPath(written.lstrip("/"))
        if not written.endswith("/") and not any(part.startswith(_SYSTEM_PREFIXES) for part in path.parts):
            members[str(path)] = member
    if is_workbook(archive) or not any(map(has_picture_suffix, members)):
        return None
    check_limit(file_name, sum(member.file_size for member in members.values()), "bytes when unpacked")
    files = {name: partial(_read_member, archive, member, file_name) for name, member in members.items()}
    return PictureFolder(file_name, files, digest(content))


def _name_of(member: zipfile.ZipInfo) -> str:
    # A Mac writes UTF-8 without saying so, and zipfile then assumes the code page of DOS.
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, file_name: str) -> bytes:
    with unpacking(file_name), archive.open(member) as file:
        return read_within(file, f"{_name_of(member)} in {file_name}")
