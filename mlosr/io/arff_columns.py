"""The kinds of ARFF attribute, and how each turns a value into a number."""

import math
import re

from mlosr._core.wording import excerpt
from mlosr.io.arff_syntax import (
    QUOTED,
    LineError,
    split_at_commas,
    split_at_spaces,
    unquote,
)
from mlosr.io.table import Words

_DECLARATION = re.compile(rf"({QUOTED}|[^\s{{]++)\s*(.+)")
_BINARY = re.compile(r"[+-]?[01](\.0*)?")


class Column:
    """Remembers the number of each spelling met, so that most cells cost one look-up."""

    omitted = 0.0
    """The number of a cell that a sparse row leaves out."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._seen = {"?": math.nan}

    def number(self, spelling: str) -> float:
        number = self._seen.get(spelling)
        if number is None:
            if not spelling:
                raise LineError(f"{self.name!r} has no value. Write ? for a gap.")
            number = self._parse(unquote(spelling))
            if len(self._seen) < 100:
                self._seen[spelling] = number
        return number

    def words(self) -> Words | None:
        return None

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


class NominalColumn(Column):
    def __init__(self, name: str, values: list[str]) -> None:
        super().__init__(name)
        self._values = tuple(dict.fromkeys(values))
        self._is_binary = all(map(_BINARY.fullmatch, values))
        self._numbers = {
            value: float(value if self._is_binary else code) for code, value in enumerate(self._values)
        }
        self.omitted = self._numbers[values[0]]

    def words(self) -> Words | None:
        return None if self._is_binary else Words(self._values)

    def _parse(self, value: str) -> float:
        if value in self._numbers:
            return self._numbers[value]
        if self._is_binary and _BINARY.fullmatch(value) and float(value) in self._numbers.values():
            return float(value)
        raise LineError(
            f"{self.name!r} holds {excerpt(value)}, which is not among {excerpt(','.join(self._values))}. "
            "Correct the value, or add it to the @attribute line."
        )


class TextColumn(Column):
    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name)
        self._kind = kind
        self._codes = {"": 0}

    def words(self) -> Words:
        return Words(tuple(self._codes), self._kind)

    def _parse(self, value: str) -> float:
        return self._codes.setdefault(value, len(self._codes))


def declared_column(declaration: str) -> Column:
    """The column that the text after @attribute describes."""
    match = _DECLARATION.fullmatch(declaration)
    if match is None:
        raise LineError("the attribute lacks a name or a type. Write it like: @attribute height numeric.")
    name, kind = unquote(match[1]), match[2]
    if kind.startswith("{"):
        return NominalColumn(name, _nominal_values(name, kind))
    keyword = kind.split()[0].lower()
    if keyword in ("numeric", "real", "integer"):
        return Column(name)
    if keyword in ("string", "date"):
        return TextColumn(name, keyword)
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
