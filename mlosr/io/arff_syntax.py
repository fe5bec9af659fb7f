"""ARFF's quotes, comments and lists, which its header and its rows share."""

import re

from mlosr._core.wording import excerpt

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A quote opens only at the start of a value, so that O'Brien needs none.
_OPENING = r"(?<![^\s,{])"
_QUOTED_OR_COMMENT = re.compile(rf"{_OPENING}(?:{QUOTED})|(%)")
_QUOTED_OR_COMMA = re.compile(rf"{_OPENING}(?:{QUOTED})|(,)")
_WORD = re.compile(rf"(?:{QUOTED})(?!\S)|\S+")
_WHOLLY_QUOTED = re.compile(QUOTED)
_ESCAPE = re.compile(r"\\([\\'\"%nrt])")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


class LineError(Exception):
    """A cause and its remedy. The reader adds the file and the line."""


def without_comment(line: str) -> str:
    if "%" in line:
        for match in _QUOTED_OR_COMMENT.finditer(line):
            if match[1]:
                return line[: match.start()].strip()
    return line.strip()


def split_at_commas(text: str) -> list[str]:
    """The values of a list, still in their quotes. A comma may end the list."""
    if "'" in text or '"' in text:
        commas = [match.start() for match in _QUOTED_OR_COMMA.finditer(text) if match[1]]
        parts = [text[start + 1 : end] for start, end in zip([-1, *commas], [*commas, None], strict=True)]
    else:
        parts = text.split(",")
    values = list(map(str.strip, parts))
    return values if values[-1] else values[:-1]


def split_at_spaces(text: str) -> list[str]:
    return _WORD.findall(text)


def unquote(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    if not _WHOLLY_QUOTED.fullmatch(value):
        raise LineError(
            f"the quotes in {excerpt(value)} do not pair up. Close the quote, and write \\' for one inside."
        )
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), value[1:-1])
