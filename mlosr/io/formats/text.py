"""From bytes to text."""

import codecs
import re

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import excerpt
from mlosr.io.notes import Notes

_BINARY = re.compile("[\x01-\x08]")
_LETTERS_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]{2}\w*")
# Those that spreadsheets and editors save in. Among all that it knows, chardet misreads short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (874, 932, 949, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257)),
    *("big5", "gb18030"),
)
_SURE_CONFIDENCE = 0.2
_REMEDIES = ("save the file as UTF-8", Remedy("set {}", encoding=None))


def decode(content: bytes, file_name: str, encoding: str | None, notes: Notes) -> tuple[str, str]:
    """The text, with every line ending in a bare line feed, and its encoding."""
    try:
        used = encoding or _detect(content, file_name, notes)
        text = content.decode(used)
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}.",
            Remedy("set {} to one such as utf-8 or cp1252", encoding=None),
        ) from None
    except UnicodeError:
        raise _not_text(file_name, encoding) from None
    if "\0" in text:
        # Fixed-width exports pad a text with zero bytes; a binary file has other control codes too.
        if text.count("\0") >= len(text) / 10 or _BINARY.search(text):
            raise _not_text(file_name, encoding)
        text = text.replace("\0", "")
        notes.add("Zero bytes in the text were removed.")
    # Joined files carry a byte order mark each, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n"), used


def _detect(content: bytes, file_name: str, notes: Notes) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    encoding = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    if encoding == "ascii":
        return "utf-8"
    if not encoding.startswith("utf"):
        notes.add(f"The text is not UTF-8, and was read as {found['encoding']}.")
        if found["confidence"] < _SURE_CONFIDENCE and (
            word := _LETTERS_BEYOND_ASCII.search(content.decode(encoding))
        ):
            notes.add(
                f"{file_name} has few letters to tell its encoding by, so {excerpt(word[0])} may be garbled.",
                *_REMEDIES,
                is_warning=True,
            )
    return encoding


def _not_text(file_name: str, encoding: str | None) -> InputError:
    return InputError(f"{file_name} is not text in {encoding or 'a known encoding'}.", *_REMEDIES)
