"""The kinds of ARFF attribute, and how each turns a value into a number."""

import math
import re

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.wording import excerpt
from mlosr.io.arff_syntax import QUOTED, LineError, split_at_commas, split_at_spaces, unquote
from mlosr.io.fields import DATE, IDENTIFIER, Field, Role, are_codes, infer_field

_DECLARATION = re.compile(rf"({QUOTED}|[^\s{{]++)\s*(.+)")
_BINARY = re.compile(r"[+-]?[01](\.0*)?")


class Attribute:
    """A numeric attribute, and the base of the others, whose cells are stored as positions in `words`."""

    omitted = 0.0
    """The number of a cell that a sparse row leaves out."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.words: dict[str, int] = {}
        self.kind = "numeric"
        # Most cells repeat an earlier one, and then cost one look-up.
        self._seen = {"?": math.nan}

    def number(self, written: str) -> float:
        number = self._seen.get(written)
        if number is None:
            if not written:
                raise LineError(f"{self.name!r} has no value. Write ? for a gap.")
            number = self._parse(unquote(written))
            if len(self._seen) < 100:
                self._seen[written] = number
        return number

    def field(self, codes: Array) -> Field:
        """The column of an attribute with `words`, from the positions that `number` gave."""
        codes, words = np.nan_to_num(codes, nan=-1).astype(int), list(self.words)
        cells = pd.Series(pd.Categorical.from_codes(codes, words))
        role: tuple[Role, str] = ("category", "declared as a list of values")
        if self.kind != "nominal":
            cells, role = cells.astype(cells.cat.categories.dtype), ("text", "free text")
        if self.kind == "date":
            role = DATE
        elif len(words) > len(codes) / 2 and are_codes(words):
            role = IDENTIFIER
        used, rows = np.unique(codes, return_inverse=True)
        inferred = infer_field(self.name, [words[code] if code >= 0 else "" for code in used])
        numbers = {decimal: values[rows] for decimal, values in inferred.numbers.items()}
        return Field(cells, *role, numbers, inferred.gap_texts)

    def _parse(self, value: str) -> float:
        try:
            number = float(value)
        except ValueError:
            number = math.inf
        # Python alone reads 1_0 as ten.
        if math.isinf(number) or "_" in value:
            raise LineError(
                f"{self.name!r} is numeric but holds {excerpt(value)}. Write a finite number, or ? for a gap."
            )
        return number


class NominalAttribute(Attribute):
    """An attribute with a list of values. One of only 0, 1 and -1 is read as numbers."""

    def __init__(self, name: str, values: list[str]) -> None:
        super().__init__(name)
        self.kind = "nominal"
        if not all(map(_BINARY.fullmatch, values)):
            self.words = {value: code for code, value in enumerate(dict.fromkeys(values))}
        self._numbers = {value: float(self.words.get(value, value)) for value in values}
        self.omitted = self._numbers[values[0]]

    def _parse(self, value: str) -> float:
        if value in self._numbers:
            return self._numbers[value]
        if not self.words and _BINARY.fullmatch(value) and float(value) in self._numbers.values():
            return float(value)
        raise LineError(
            f"{self.name!r} holds {excerpt(value)}, which is not among {excerpt(','.join(self._numbers))}. "
            "Correct the value, or add it to the @attribute line."
        )


class TextAttribute(Attribute):
    """A string or date attribute."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name)
        self.kind, self.words = kind, {"": 0}

    def _parse(self, value: str) -> float:
        return self.words.setdefault(value, len(self.words))


def declared_attribute(declaration: str) -> Attribute:
    """The column that the text after @attribute describes."""
    match = _DECLARATION.fullmatch(declaration)
    if match is None:
        raise LineError("the attribute lacks a name or a type. Write it like: @attribute height numeric.")
    name, kind = unquote(match[1]), match[2]
    if kind.startswith("{"):
        return NominalAttribute(name, _nominal_values(name, kind))
    keyword = kind.split()[0].lower()
    if keyword in ("numeric", "real", "integer"):
        return Attribute(name)
    if keyword in ("string", "date"):
        return TextAttribute(name, keyword)
    raise LineError(
        f"{name!r} has the type {excerpt(kind)}. Use numeric, string, date or a list such as {{a,b}}, "
        "and put a name with spaces in quotes."
    )


def _nominal_values(name: str, kind: str) -> list[str]:
    values = split_at_commas(kind[1:-1])
    if len(values) == 1:
        values = split_at_spaces(values[0])
    if not (kind.endswith("}") and values and all(values)):
        raise LineError(
            f"the values of {name!r} are not a complete list. Write them on one line, like {{a,b}}."
        )
    return [unquote(value) for value in values]
