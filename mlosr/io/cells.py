"""Single cells: how people write missing values, numbers, booleans and names."""

import datetime
import json
import math
import re
import unicodedata
from collections import Counter
from decimal import Decimal
from typing import Any

from mlosr._core.wording import counted, excerpt
from mlosr.io.notes import Notes

MISSING_VALUES = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)", "\\n"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "?", "-", "--", "–", "—"}
)
MISSING_AMONG_NUMBERS = MISSING_VALUES | {"none", "nil", "missing", "unknown", ".", "..", "(blank)"}
BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "t", "x", "✓", "✔", "wahr", "ja", "vrai", "oui", "verdadero"], 1.0),
    **dict.fromkeys(["false", "no", "n", "f", "falsch", "nein", "faux", "non", "falso"], 0.0),
}
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
"""The pattern of a text in single or double quotes, with backslash escapes."""

_INVISIBLE = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u2060\ufeff"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY)"
_FORMATTED = re.compile(
    rf"([+-]?) ?(?:{_CURRENCY} ?)?([+-]?)([\d.,][\d.,' ]*?)([eE][+-]?\d+)? ?(%|{_CURRENCY})?(-?)"
)
_DIGITS = {
    decimal: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:{re.escape(group)}\d\d)+[{group}]\d{{3}})"
        rf"(?:[{decimal}]\d*)?"
    )
    for decimal, group in (".,", ",.")
}
_PLAIN = re.compile(r"[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?")


def as_text(cell: Any) -> str:
    """A cell of any type as text, without stray spaces. A list becomes JSON."""
    if isinstance(cell, str):
        text = cell.strip(_INVISIBLE)
        return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str) if cell else ""
    if isinstance(cell, datetime.timedelta):
        return as_text(stored_number(cell))
    return str(cell)


def stored_number(cell: Any) -> float | None:
    """The value of a cell that the format stores as a number or a duration, in days."""
    if isinstance(cell, datetime.timedelta):
        return cell / datetime.timedelta(days=1)
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        # By way of Decimal, a whole number of any size converts without an error.
        return _finite(float(Decimal(cell)))
    return None


def to_number(text: str, decimal: str) -> float | None:
    """The number in a text, which may have grouped digits, a currency, a percent sign or brackets."""
    if decimal == "." and _PLAIN.fullmatch(text):
        return _finite(float(text))
    if len(text) > 60:
        return None
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").replace("’", "'")
    text = text.removeprefix("'")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if not (match := _FORMATTED.fullmatch(text)):
        return None
    before, after, digits, exponent, unit, trailing = match.groups("")
    sign = before + after + trailing
    if len(sign) > 1 or digits == decimal or not _DIGITS[decimal].fullmatch(digits):
        return None
    whole, _, fraction = digits.partition(decimal)
    power = int(exponent[1:] or 0) - (2 if unit == "%" else 0)
    return _finite(float(f"{sign}0{''.join(filter(str.isdigit, whole))}.{fraction}e{power}"))


def may_be_boolean(text: str, column: set[str]) -> bool:
    """Whether a text may say yes or no. A letter such as x or t does only in a column of its own kind."""
    is_letter = len(text) == 1 and text.isalpha()
    return not is_letter or any(column <= pair for pair in ({"y", "n", "yes", "no"}, {"t", "f"}, {"x"}))


def is_number(text: str) -> bool:
    return to_number(text, ".") is not None or to_number(text, ",") is not None


def folded(name: str) -> str:
    """A name without differences of case and spacing."""
    name = unicodedata.normalize("NFKC", name).casefold()
    # A printable text has no space but the plain one. Splitting a long text is slow.
    return name.strip() if "  " not in name and name.isprintable() else " ".join(name.split())


def value_key(value: str) -> str:
    """A tag or category without differences of case, spacing or a final full stop."""
    return folded(value).removesuffix(".") or value


def usual_spellings(counts: Counter[str], place: str, notes: Notes) -> dict[str, str]:
    """Maps each spelling to the commonest of those that mean the same."""
    chosen: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling.swapcase())):
        chosen.setdefault(value_key(spelling), spelling)
    usual = {spelling: chosen[value_key(spelling)] for spelling in counts}
    if merged := [spelling for spelling in counts if usual[spelling] != spelling]:
        notes.add(
            f"In {place}, merged {counted(len(merged), 'spelling')} of the same value, "
            f"such as {excerpt(merged[0])} with {excerpt(usual[merged[0]])}."
        )
    return usual


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
