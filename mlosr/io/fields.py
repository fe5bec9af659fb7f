"""A column of cells, and the role that they suggest."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.lazy import cached_property
from mlosr._core.text import reads_as_text
from mlosr.io.cells import (
    BOOLEANS,
    MISSING_AMONG_NUMBERS,
    MISSING_VALUES,
    as_text,
    is_number,
    may_be_boolean,
    stored_number,
    to_number,
)
from mlosr.io.dates import is_date
from mlosr.io.sequences import is_abridged

Role = Literal["number", "category", "text", "label", "tags", "date", "ignored"]
FEATURE_ROLES = ("number", "category", "text")
UNUSED_ROLES = ("date", "ignored")
"""The roles of columns that are neither features nor labels."""

IDENTIFIER: tuple[Role, str] = ("ignored", "looks like an identifier")
DATE: tuple[Role, str] = ("date", "looks like a date")
EMPTY: tuple[Role, str] = ("ignored", "is empty")
INDEX: tuple[Role, str] = ("ignored", "is the table's index")
NESTED: tuple[Role, str] = ("ignored", "holds lists of objects")
ABRIDGED: tuple[Role, str] = ("ignored", "holds arrays that were saved with '...' for most of their numbers")

_SAMPLE = 500
_CHARACTERS_JUDGED = 500
_DISTINCT_SHARE = 0.95
_ONLY_PLAIN_NUMBERS = re.compile(r"[0-9.eE+\-\0]*")
_LEADING_ZERO = re.compile(r"""(?:'|=")?0\d+"?""")
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|hash)$|^id[\W_]|^unnamed: \d+$|^__index_level)|[a-z](?:Id|ID|Hash)$"
)
_SERIAL_NAME = re.compile(r"(?:^|[\W_])(?:no|nr|num|number|key|index|idx|ref|row|ticket|code)\.?$|#", re.I)
_COUNT_NAME = re.compile(r"[\W_](?:num|number|index)$", re.IGNORECASE)
_DATE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:date|datum|timestamp|time|created|updated|opened|closed)(?:$|[\W_])|_at$)"
    r"|[a-z](?:Date|Timestamp|At)$"
)
# Spreadsheet day numbers, yyyymmdd, and seconds and milliseconds since 1970.
_DATE_RANGES = ((25_000, 60_000), (19_000_101, 21_001_231), (6e8, 4e9), (6e11, 4e12))
_LIST_OF_OBJECTS = re.compile(r"""\[\s*\{\s*["']""")
_QUOTED_SENTENCE = re.compile(r"""["'](?:[^\s"']+ ){3}""")


@dataclass(frozen=True, eq=False)
class Field:
    """One column's cells, with what they seem to hold."""

    cells: pd.Series
    """The cells as the file has them."""
    role: Role
    why: str
    numbers: Mapping[str, Array]
    """The values by each decimal mark that reads most cells, with NaN for the rest. Words have none."""
    missing_texts: tuple[str, ...] = ()
    """The texts that stand for a missing value here, such as N/A."""

    @cached_property
    def texts(self) -> pd.Series:
        """Each cell as text without stray spaces, and empty if missing."""
        return self._as_texts(self.cells)

    def texts_at(self, rows: Array) -> pd.Series:
        return self._as_texts(self.cells.iloc[rows])

    def _as_texts(self, cells: pd.Series) -> pd.Series:
        texts = ["" if text in self.missing_texts else text for text in map(as_text, cells.tolist())]
        return pd.Series(texts, cells.index, dtype=str)

    @property
    def is_binary(self) -> bool:
        return any(map(_are_binary, self.numbers.values()))


def infer_field(name: str, cells: Sequence[Any]) -> Field:
    """The field of these cells. Stored numbers and dates keep their type, and text is interpreted."""
    types = set(map(type, cells))
    series = pd.Series(cells, dtype=str if types == {str} else object)
    types.discard(type(None))
    if types and all(issubclass(kind, datetime.date | datetime.time) for kind in types):
        return Field(series, *DATE, numbers={})
    if types and types <= {int, float, bool} and (values := _as_floats(cells)) is not None:
        role = _typed_role(name, series[~np.isnan(values)].tolist(), values)
        return Field(series, *role, numbers={".": values, ",": values})
    texts = list(map(as_text, cells))
    numbers, missing_texts = _plain_numbers(texts) if types == {str} else {}, []
    if not numbers:
        numbers = _formatted_numbers(cells, texts)
        missing_texts = _missing_texts(texts, are_numbers=bool(numbers))
    filled = [text for text in texts if text and text not in missing_texts]
    return Field(series, *_written_role(name, filled, numbers), numbers, tuple(missing_texts))


def read_numbers(cells: Sequence[Any], texts: Sequence[str], decimal: str) -> Array:
    """The cells as numbers under one decimal mark, with NaN for whatever is not a number."""
    written = {text: BOOLEANS.get(text.lower(), to_number(text, decimal)) for text in set(texts)}
    pairs = zip(map(stored_number, cells), texts, strict=True)
    return np.array([written[text] if stored is None else stored for stored, text in pairs], dtype=float)


def _as_floats(cells: Sequence[Any]) -> Array | None:
    try:
        values = np.array(cells, dtype=float)
    except (ValueError, OverflowError):
        return None
    return None if np.isinf(values).any() or np.isnan(values).all() else values


def _are_binary(values: Array) -> bool:
    return bool(np.isin(values[~np.isnan(values)], (-1, 0, 1)).all())


def _plain_numbers(texts: list[str]) -> dict[str, Array]:
    """The numbers of a column that needs no interpreting, which is the quick and common case."""
    joined = "\0".join(texts)
    if not _ONLY_PLAIN_NUMBERS.fullmatch(joined):
        return {}
    if (values := _as_floats([text or "nan" for text in texts])) is None:
        return {}
    if "." not in joined:
        return {".": values, ",": values}
    could_be_grouped = all(to_number(text, ",") is not None for text in texts if text)
    return {} if could_be_grouped else {".": values}


def _formatted_numbers(cells: Sequence[Any], texts: list[str]) -> dict[str, Array]:
    """The numbers of a column that holds mostly numbers or booleans, however they are written."""
    lowered = list(map(str.lower, texts))
    filled = [text for text, word in zip(texts, lowered, strict=True) if word not in MISSING_AMONG_NUMBERS]
    words = set(lowered) - MISSING_AMONG_NUMBERS
    sample = _sample(filled)
    n_readable = sum(
        (text.lower() in BOOLEANS and may_be_boolean(text, words)) or is_number(text) for text in sample
    )
    if n_readable <= 0.6 * len(sample):
        return {}
    # Yes, no and partly are categories.
    if 2 * sum(text.lower() in BOOLEANS for text in sample) > n_readable and not all(
        word in BOOLEANS or is_number(word.upper()) for word in words
    ):
        return {}
    readings = {decimal: read_numbers(cells, texts, decimal) for decimal in ".,"}
    if not words.isdisjoint(BOOLEANS) and not any(map(_are_binary, readings.values())):
        is_word = np.array([word in BOOLEANS for word in lowered])
        readings = {decimal: np.where(is_word, np.nan, values) for decimal, values in readings.items()}
    fewest = min(np.isnan(values).sum() for values in readings.values())
    return {decimal: values for decimal, values in readings.items() if np.isnan(values).sum() == fewest}


def _missing_texts(texts: list[str], *, are_numbers: bool) -> list[str]:
    distinct = dict.fromkeys(filter(None, texts))
    missing = [
        text
        for text in distinct
        if text.lower() in (MISSING_AMONG_NUMBERS if are_numbers else MISSING_VALUES)
    ]
    # Among codes such as EU and US, NA is a place.
    if not are_numbers and any(
        len(text) == 2 and text.isalpha() and text not in missing for text in distinct
    ):
        return [text for text in missing if text.lower() != "na"]
    return missing


def _typed_role(name: str, filled: list[Any], values: Array) -> tuple[Role, str]:
    if reason := _reason_to_ignore(name, len(filled), len(set(filled)), values):
        return reason
    return "number", "yes or no" if isinstance(filled[0], bool) else "numbers"


def _written_role(name: str, filled: list[str], numbers: Mapping[str, Array]) -> tuple[Role, str]:
    distinct = list(dict.fromkeys(filled))
    if reason := _reason_to_ignore(name, len(filled), len(distinct), next(iter(numbers.values()), None)):
        return reason
    seldom_repeats = len(distinct) > _DISTINCT_SHARE * len(filled)
    sample = _sample(distinct)
    if numbers:
        if any(map(_LEADING_ZERO.fullmatch, sample)) and all(text.strip("'=\"").isdigit() for text in sample):
            return IDENTIFIER if seldom_repeats else ("category", "codes with leading zeros")
        return "number", "numbers" if any(map(str.isdigit, filled[0])) else "yes or no"
    if all(map(is_abridged, sample)):
        return ABRIDGED
    # A conversation is a list of objects too, and is text.
    if all(map(_LIST_OF_OBJECTS.match, sample)) and (
        len(sample) == 1 or not any(map(_QUOTED_SENTENCE.search, sample))
    ):
        return NESTED
    if sum(map(is_date, sample)) >= 0.7 * len(sample):
        return DATE
    if seldom_repeats and are_codes(sample):
        return IDENTIFIER
    if is_free_text(sample, len(distinct), len(filled)):
        return "text", "free text"
    return "category", "one value" if len(distinct) == 1 else f"{len(distinct):,} different values"


def is_free_text(examples: Iterable[str], n_distinct: int, n_filled: int) -> bool:
    """Whether a column with these distinct values holds free text. Of a long one, the start will do."""
    return reads_as_text((text[:_CHARACTERS_JUDGED] for text in examples), n_distinct, n_filled)


def _reason_to_ignore(
    name: str, n_filled: int, n_distinct: int, values: Array | None
) -> tuple[Role, str] | None:
    if not n_filled:
        return EMPTY
    if _IDENTIFIER_NAME.search(name) and (n_distinct > min(2, n_filled - 1) or name.startswith("_")):
        return IDENTIFIER
    if values is None:
        return None
    values = values[~np.isnan(values)]
    if _are_dates(name, values):
        return DATE
    if n_distinct > _DISTINCT_SHARE * n_filled and _are_serial_numbers(name, values):
        return IDENTIFIER
    return None


def _sample(texts: list[str]) -> list[str]:
    return texts[:: len(texts) // _SAMPLE + 1]


def are_codes(distinct: Sequence[str]) -> bool:
    """Whether the values are codes, such as T-1042, hashes, file names or addresses."""
    code = re.compile(r"(?=.*[\d@/])[!-~]+|[A-Za-z]+ #?\d+")
    return len(distinct) >= 4 and sum(bool(code.fullmatch(text)) for text in distinct) >= 0.9 * len(distinct)


def is_doubtfully_ignored(name: str, field: Field) -> bool:
    """Whether a column is left out on a guess, though its numbers may be measurements."""
    if field.role not in UNUSED_ROLES or not field.numbers or (field.role, field.why) in (EMPTY, INDEX):
        return False
    counts_rows = _SERIAL_NAME.search(name) and (abs(np.diff(next(iter(field.numbers.values())))) == 1).all()
    return not (counts_rows or name.startswith("_") or _IDENTIFIER_NAME.search(name))


def _are_dates(name: str, values: Array) -> bool:
    if not _DATE_NAME.search(name):
        return False
    # A "time" is as often a duration, which may well lie among the day numbers.
    ranges = _DATE_RANGES if _DATE_NAME.search(re.sub(r"(?i)time(?!stamp)", "", name)) else _DATE_RANGES[2:]
    return any(low <= values.min() and values.max() <= high for low, high in ranges)


def _are_serial_numbers(name: str, values: Array) -> bool:
    if len(values) < 4 or (values % 1).any() or values.min() < 0:
        return False
    steps = np.diff(values)
    are_as_long = len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    look_issued = are_as_long or (steps > 0).all() or (steps < 0).all()
    if _SERIAL_NAME.search(name) and (look_issued or not _COUNT_NAME.search(name)):
        return True
    span = values.max() - values.min() + 1
    if len(values) < 20:
        return len(values) >= 6 and bool((steps == 1).all())
    return bool(span <= 1.5 * len(values))
