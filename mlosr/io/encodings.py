"""From bytes to text."""

import codecs
import re
from typing import NamedTuple

from mlosr._core.checks import InputError
from mlosr.io.notes import Note, doubt
from mlosr.io.options import option

# UTF-32 comes first, as its mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY = re.compile("[\x01-\x08]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")
# Accents, quotes and dashes of Mac Roman and DOS turn into these when read as Windows-1252.
_UNLIKELY_WESTERN = re.compile(r"[a-z][ŽŠŸˆ‡ƒ‚„†‰‹›˜¤ÕÒÓ]|[ŽŸˆ‡ƒ‚†‰˜¤][a-z]|[a-z][³¹±¶¼¾¿][a-z]")


class Decoded(NamedTuple):
    text: str
    """Every line ends in a bare line feed."""
    encoding: str | None
    notes: list[Note]


def decode(content: bytes, file_name: str, encoding: str | None = None) -> Decoded:
    notes: list[Note] = []
    try:
        if named := encoding or _wide_encoding(content):
            text, encoding = content.decode(named), named
        else:
            text, encoding, notes = _decode_narrow(content, file_name)
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}. Set {option('encoding')} to one such as utf-8 or cp1252."
        ) from None
    except UnicodeError:
        text = "\0"
    # Fixed-width exports pad a text with zero bytes; a binary file has other control codes too.
    if "\0" in text and text.count("\0") < len(text) / 10 and not _BINARY.search(text):
        text = text.replace("\0", "")
        notes.append(Note("Zero bytes in the text were removed."))
    if "\0" in text:
        raise InputError(
            f"{file_name} is not text in {encoding or 'a known encoding'}. "
            f"Save it as UTF-8, or set {option('encoding')}."
        )
    # Joined files carry a mark each, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), encoding, notes)


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:2000:2].count(0), content[1:2000:2].count(0)
    if max(even, odd) > min(len(content), 2000) / 8 + 10 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_narrow(content: bytes, file_name: str) -> Decoded:
    try:
        return Decoded(content.decode("utf-8"), "utf-8", [])
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    text = content.decode("utf-8", "surrogateescape")
    if len(_BEYOND_ASCII.findall(text, 0, 10**6)) >= max(len(_ESCAPED_BYTE.findall(text, 0, 10**6)) / 2, 1):
        text = _ESCAPED_BYTE.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252"), text)
        mixed = doubt(
            f"{file_name}, line {line}: the text is only partly UTF-8.",
            "The rest was read as Windows-1252.",
            f"Save all of it as UTF-8, or set {option('encoding')}.",
        )
        return Decoded(text, None, [mixed])
    text = content.decode("cp1252")
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", content[: 10**6])]
    if sum(run for run in runs if run > 2) > sum(runs) / 3 or _UNLIKELY_WESTERN.search(text, 0, 10**6):
        foreign = doubt(
            f"{file_name}, line {line}: the text is not UTF-8, and does not look like Windows-1252.",
            "It was read as Windows-1252; if the letters are wrong, choose the encoding.",
            f"Save it as UTF-8, or set {option('encoding')} to one such as cp1252, cp1251 or mac-roman.",
        )
        return Decoded(text, "cp1252", [foreign])
    return Decoded(text, "cp1252", [Note("The text is not UTF-8, and was read as Windows-1252.")])
