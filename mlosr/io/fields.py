"""One column of a table as it was written, and what it seems to hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.text import reads_as_text
from mlosr.io.spelling import (
    GAPS,
    GAPS_AMONG_NUMBERS,
    TRUTHS,
    is_date,
    is_native_number,
    may_be_truth,
    spell,
    to_number,
)

Role = Literal["number", "category", "text", "label", "tags", "ignored"]

IDENTIFIER: tuple[Role, str] = ("ignored", "looks like an identifier")
DATE: tuple[Role, str] = ("ignored", "looks like a date")

_SAMPLE = 500
_ONLY_PLAIN_NUMBERS = re.compile(r"[0-9.eE+\-\0]*")
_LEADING_ZERO = re.compile(r"""(?:'|=")?0\d+"?""")
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]|^unnamed: \d+$|^__index_level)|[a-z](?:Id|ID)$"
)
_SERIAL_NAME = re.compile(r"(?:^|[\W_])(?:no|nr|num|number|key|index|idx|ref|row|ticket|code)\.?$|#", re.I)
_DATE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:date|datum|timestamp|time|created|updated|opened|closed)(?:$|[\W_])|_at$)"
)
# Spreadsheet day numbers, yyyymmdd, and seconds and milliseconds since 1970.
_DATE_RANGES = ((25_000, 60_000), (19_000_101, 21_001_231), (6e8, 4e9), (6e11, 4e12))


@dataclass(frozen=True, eq=False)
class Field:
    written: pd.Series
    """The cells as the file has them."""
    texts: pd.Series
    """Each cell as text without stray spaces, and empty for a gap."""
    numbers: Mapping[str, Array]
    """The cells by each decimal mark that reads the most of them, with NaN for the rest."""
    gap_marks: tuple[str, ...]
    role: Role
    why: str


def make_field(name: str, cells: Sequence[Any]) -> Field:
    texts = list(map(spell, cells))
    is_written_text = all(isinstance(cell, str) for cell in cells)
    numbers, marks = _plain_numbers(cells, texts, is_written_text), []
    if not numbers:
        distinct = dict.fromkeys(texts)
        numbers = _dressed_numbers(cells, texts, list(distinct))
        marks = _gap_marks(list(distinct), are_numbers=bool(numbers))
        texts = ["" if text in marks else text for text in texts]
    role, why = _guess_role(name, [text for text in texts if text], numbers)
    written = pd.Series(cells, dtype=str if is_written_text else object)
    return Field(written, pd.Series(texts, dtype=str), numbers, tuple(marks), role, why)


def read_numbers(cells: Sequence[Any], texts: Sequence[str], decimal: str) -> Array:
    """NaN stands for whatever is not a number."""
    known = {text: TRUTHS.get(text.lower(), to_number(text, decimal)) for text in set(texts)}
    pairs = zip(cells, texts, strict=True)
    return np.array(
        [to_number(text, ".") if is_native_number(cell) else known[text] for cell, text in pairs], dtype=float
    )


def _plain_numbers(cells: Sequence[Any], texts: list[str], is_written_text: bool) -> dict[str, Array]:
    """The quick way, for a column that needs no interpreting."""
    joined = "\0".join(texts)
    if not _ONLY_PLAIN_NUMBERS.fullmatch(joined) or not any(texts):
        return {}
    try:
        numbers = np.array([text or "nan" for text in texts], dtype=float)
    except ValueError:
        return {}
    if np.isinf(numbers).any():
        return {}
    if "." not in joined or not (is_written_text or any(isinstance(cell, str) and cell for cell in cells)):
        return {".": numbers, ",": numbers}
    could_be_grouped = all(to_number(text, ",") is not None for text in texts if text)
    return {} if could_be_grouped or not is_written_text else {".": numbers}


def _dressed_numbers(cells: Sequence[Any], texts: list[str], distinct: list[str]) -> dict[str, Array]:
    """Empty unless most of the cells are numbers or truth values."""
    filled = [text for text in texts if text.lower() not in GAPS_AMONG_NUMBERS]
    words = {text.lower() for text in distinct} - GAPS_AMONG_NUMBERS
    sample = filled[:: len(filled) // _SAMPLE + 1]
    n_readable = sum(
        (text.lower() in TRUTHS and may_be_truth(text, words))
        or any(to_number(text, decimal) is not None for decimal in ".,")
        for text in sample
    )
    if n_readable <= 0.6 * len(sample):
        return {}
    readings = {decimal: read_numbers(cells, texts, decimal) for decimal in ".,"}
    if not words.isdisjoint(TRUTHS) and not any(
        np.isin(v[v == v], (-1, 0, 1)).all() for v in readings.values()
    ):
        is_word = np.array([text.lower() in TRUTHS for text in texts])
        readings = {decimal: np.where(is_word, np.nan, values) for decimal, values in readings.items()}
    fewest = min(np.isnan(values).sum() for values in readings.values())
    return {decimal: values for decimal, values in readings.items() if np.isnan(values).sum() == fewest}


def _gap_marks(distinct: list[str], *, are_numbers: bool) -> list[str]:
    marks = [
        text for text in distinct if text and text.lower() in (GAPS_AMONG_NUMBERS if are_numbers else GAPS)
    ]
    # Among codes such as EU and US, NA is a place.
    if not are_numbers and any(len(text) == 2 and text.isalpha() and text not in marks for text in distinct):
        return [mark for mark in marks if mark.lower() != "na"]
    return marks


def _guess_role(name: str, filled: list[str], numbers: Mapping[str, Array]) -> tuple[Role, str]:
    if not filled:
        return "ignored", "is empty"
    distinct = list(dict.fromkeys(filled))
    if _IDENTIFIER_NAME.search(name) and len(distinct) > min(2, len(filled) - 1):
        return IDENTIFIER
    seldom_repeats = len(distinct) > 0.95 * len(filled)
    sample = distinct[:: len(distinct) // _SAMPLE + 1]
    if numbers:
        values = next(iter(numbers.values()))
        values = values[~np.isnan(values)]
        if _DATE_NAME.search(name) and any(a <= values.min() and values.max() <= b for a, b in _DATE_RANGES):
            return DATE
        if seldom_repeats and _are_serial_numbers(name, values):
            return IDENTIFIER
        if any(map(_LEADING_ZERO.fullmatch, sample)) and all(text.strip("'=\"").isdigit() for text in sample):
            return IDENTIFIER if seldom_repeats else ("category", "codes with leading zeros")
        return "number", "numbers" if any(map(str.isdigit, filled[0])) else "yes or no"
    if sum(map(is_date, sample)) >= 0.7 * len(sample):
        return DATE
    if seldom_repeats and are_codes(sample):
        return IDENTIFIER
    if reads_as_text(sample, len(distinct), len(filled)):
        return "text", "free text"
    return "category", "one value" if len(distinct) == 1 else f"{len(distinct):,} different values"


def are_codes(distinct: Sequence[str]) -> bool:
    """Such as T-1042, a hash, a file's name or an address."""
    code = re.compile(r"(?=.*[\d@/])[!-~]+|[A-Za-z]+ #?\d+")
    return len(distinct) >= 4 and sum(bool(code.fullmatch(text)) for text in distinct) >= 0.9 * len(distinct)


def _are_serial_numbers(name: str, values: Array) -> bool:
    if len(values) < 4 or (values % 1).any() or values.min() < 0:
        return False
    if _SERIAL_NAME.search(name):
        return True
    span = values.max() - values.min() + 1
    if len(values) < 20:
        return len(values) >= 6 and bool((np.diff(values) == 1).all())
    return bool(span <= 1.5 * len(values))
