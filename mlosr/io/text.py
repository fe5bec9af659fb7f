"""From bytes to text."""

import codecs
import re

from mlosr._core.checks import InputError
from mlosr._core.wording import excerpt
from mlosr.io.notes import note
from mlosr.io.options import option

_ASCII_LINE = re.compile(rb"(?<![^\r\n])[\x01-\x09\x0b\x0c\x0e-\x7f]*+(?:[\r\n]|\Z)")
_BINARY = re.compile("[\x01-\x08]")
_WORD_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w*")
_GARBLED_UTF_8 = re.compile("Ã[\xa0-\xbf]|â€")
_LEAST_CONFIDENCE = 0.15


def decode(content: bytes, file_name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, with every line ending in a bare line feed, and its encoding."""
    try:
        used = encoding or _detect(content, file_name)
        text = content.decode(used)
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}. Set {option('encoding')} to one such as utf-8 or cp1252."
        ) from None
    except UnicodeError:
        raise _not_text(file_name, encoding) from None
    if "\0" in text:
        # Fixed-width exports pad a text with zero bytes; a binary file has other control codes too.
        if text.count("\0") >= len(text) / 10 or _BINARY.search(text):
            raise _not_text(file_name, encoding)
        text = text.replace("\0", "")
        note("Zero bytes in the text were removed.")
    # Joined files carry a byte order mark each, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n"), used


def _detect(content: bytes, file_name: str) -> str:
    import chardet

    # Lines of plain ASCII say nothing of the encoding, and would outvote the few that do.
    evidence = _ASCII_LINE.sub(b"", content)
    found = chardet.detect(evidence, max_bytes=len(evidence) + 1, prefer_superset=True)
    encoding = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    if encoding.startswith("utf"):
        return encoding
    if found["confidence"] >= _LEAST_CONFIDENCE:
        note(f"The text is not UTF-8, and was read as {found['encoding']}.")
        return encoding
    # On a few accents or a degree sign chardet is often wrong, and Excel's usual encoding is right.
    text = evidence.decode("cp1252")
    is_unclear = text != evidence.decode(encoding) or _GARBLED_UTF_8.search(text)
    if is_unclear and (word := _WORD_BEYOND_ASCII.search(text)):
        note(
            f"{file_name} is not UTF-8, and was read as Windows-1252. If letters such as those of "
            f"{excerpt(word[0])} are wrong, save it as UTF-8 or set {option('encoding')}; "
            f"the likeliest by its letters is {encoding}.",
            is_warning=True,
        )
    else:
        note("The text is not UTF-8, and was read as Windows-1252.")
    return "cp1252"


def _not_text(file_name: str, encoding: str | None) -> InputError:
    return InputError(
        f"{file_name} is not text in {encoding or 'a known encoding'}. "
        f"Save it as UTF-8, or set {option('encoding')}."
    )
