"""From a file to its bytes, and from bytes to text."""

import bz2
import codecs
import gzip
import zlib
from pathlib import Path

from mlosr._core.checks import InputError

_UNPACKERS = {b"\x1f\x8b": gzip.decompress, b"BZh": bz2.decompress}
_PACKED_SUFFIXES = (".gz", ".bz2")
# UTF-32 comes first, as its mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one of the files in it.")
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}). Check that you may read it.") from None


def unpack(content: bytes, file_name: str) -> bytes:
    """Goes by the first bytes, since browsers unpack downloads without renaming them."""
    for mark, decompress in _UNPACKERS.items():
        if content.startswith(mark):
            try:
                return decompress(content)
            except (OSError, EOFError, ValueError, zlib.error):
                raise InputError(
                    f"{file_name} cannot be unpacked: it is damaged or cut short. Copy or download it again."
                ) from None
    return content


def unpacked_name(file_name: str) -> Path:
    name = Path(file_name)
    return name.with_suffix("") if name.suffix.lower() in _PACKED_SUFFIXES else name


def decode(content: bytes, file_name: str) -> str:
    """Text in which every line ends in a bare line feed."""
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{file_name} is not text in a known encoding. Save it as UTF-8.")
