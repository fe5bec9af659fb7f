"""Cells that hold a sequence or an object, however it was printed."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr.io.cells import MISSING_VALUES, QUOTED, as_text, is_number
from mlosr.io.limits import check_table

NAME_KEYS = (
    *("name", "label", "labels", "tag", "tags", "choices", "taxonomy", "category", "display_name", "title"),
    *("value", "result", "nodes", "edges", "node"),
)
"""The keys under which an object names a label or holds further objects, the likeliest first."""
PATH_SEPARATOR = " > "
"""What joins the levels of a label from a hierarchy."""

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_NUMBERS = re.compile(rf"(?:(?>{_NUMBER}|nan|True|False|\.\.\.)(?:[\s,;|]++|$))++")
_CONSTRUCTOR = re.compile(r"[A-Za-z][\w.]*\(\s*([\[{(].*[\]})])(?:,\s*\w+=(?:[^()]|\([^()]*\))*)?\)", re.S)
_SCALAR = re.compile(rf"({QUOTED})|\b(?:np|numpy)\.(?:\w+\(({QUOTED}|[^()]*)\)|(True|False)_)")
_EMPTY = re.compile(r"(?:set|frozenset|list|c|character)\(0?\)")
_NESTED = re.compile(r"""\[\s*[\[{]|\[\s*\(\s*['"\d]|\{\s*["'][^"']*["']\s*:""")
_LIST = re.compile(
    rf"\[([^\[\]]*|\s*['\"].*['\"],?\s*)\]|\{{([^{{}}]*)\}}"
    rf"|c?\((\s*['\"].*['\"],?\s*|(?:{_NUMBER}|True|False),[^()]*|)\)",
    re.DOTALL,
)
_ITEM = re.compile(rf"[ub]?({QUOTED})|([^,\s][^,]*)")
_NO_ITEM = MISSING_VALUES - {"na", "nat"} | {"none"}
_NO_VECTOR = MISSING_VALUES | {"[]", "none"}
_FEWEST_OF_A_PLAIN_VECTOR = 4


def items_of(text: str) -> list[str] | None:
    """The items of a sequence as JSON, Python, NumPy, R or PostgreSQL prints it, or of <a><b> or #a #b.

    Objects give their names. A text that is no sequence gives None.
    """
    if re.fullmatch(r"(<[^<>]+>\s*)+", text):
        return re.findall(r"<([^<>]+)>", text)
    if re.fullmatch(r"#[^\s#,;|]+(\s+#[^\s#,;|]+)+", text):
        return text.split()
    if _EMPTY.fullmatch(text):
        return []
    text = _without_constructors(text)
    if is_nested(text):
        if (row := re.fullmatch(r"\[\s*\[([^\[\]]*)\]\s*\]", text)) and (numbers := numbers_in(row[1])):
            return numbers
        return _names_in_literal(text)
    if not (match := _LIST.fullmatch(text)):
        return None
    inner = match[1] or match[2] or match[3] or ""
    return numbers_in(inner) or [
        _unquoted(quoted) if quoted else bare
        for quoted, bare in _ITEM.findall(inner)
        if quoted or bare.strip().lower() not in _NO_ITEM
    ]


def numbers_in(text: str) -> list[str]:
    """The items of a run of numbers without brackets, or none if the text is anything else."""
    return re.findall(r"[^\s,;|]+", text) if _NUMBERS.fullmatch(text.strip()) else []


def is_nested(text: str) -> bool:
    """Whether a text starts as an object does, or as a list of objects or lists."""
    return _NESTED.match(text) is not None


def is_abridged(text: str) -> bool:
    """Whether a text is a long array as NumPy prints it, with dots for most of its numbers."""
    return "..." in text and "..." in (items := items_of(text) or []) and bool(numbers_in(items[0]))


def as_vectors(cells: Sequence[Any], file_name: str) -> Array | None:
    """A row of numbers for each cell, if all hold measurements of one length. A missing cell gives NaN."""
    vectors: dict[int, Array] = {}
    for row, cell in enumerate(cells):
        if (vector := _vector(cell)) is not None:
            vectors[row] = vector
        elif as_text(cell).lower() not in _NO_VECTOR:
            return None
    if len(sizes := set(map(len, vectors.values()))) != 1 or not any(map(_are_measured, vectors.values())):
        return None
    check_table(file_name, len(cells), size := sizes.pop())
    matrix = np.full((len(cells), size), np.nan)
    matrix[list(vectors)] = list(vectors.values())
    return matrix


def _vector(cell: Any) -> Array | None:
    if isinstance(cell, str):
        items, fewest = items_of(text := as_text(cell)), 2
        if items is None:
            # Grouped digits, as in 1,234,567,890.5, are one number.
            items, fewest = [] if is_number(text) else numbers_in(text), _FEWEST_OF_A_PLAIN_VECTOR
    elif isinstance(cell, list):
        items, fewest = cell[0] if len(cell) == 1 and isinstance(cell[0], list) else cell, 1
        if not all(item is None or type(item) in (int, float) for item in items):
            return None
    else:
        return None
    try:
        return np.array(items, dtype=float) if len(items) >= fewest else None
    except (ValueError, OverflowError):
        return None


def _are_measured(vector: Array) -> bool:
    """Whether numbers can be neither those of a row's labels nor a yes or no for each."""
    values = vector[np.isfinite(vector)]
    return bool((values % 1).any() or (len(values) >= _FEWEST_OF_A_PLAIN_VECTOR and values.min() < -1))


def _without_constructors(text: str) -> str:
    """The text with array([1], dtype=int8) as [1], and np.str_('a') as 'a'."""
    if text.endswith(")") and (match := _CONSTRUCTOR.fullmatch(text)):
        text = match[1]
    if "np." in text or "numpy." in text:
        return _SCALAR.sub(lambda scalar: scalar[1] or scalar[2] or scalar[3] or "", text)
    return text


def _names_in_literal(text: str) -> list[str] | None:
    try:
        value = literal(text)
        if isinstance(value, dict) and all(mark in (0, 1) for mark in value.values()):
            return [str(key) for key, mark in value.items() if mark]
        if isinstance(value, dict) and value.keys().isdisjoint(NAME_KEYS):
            return None
        return _names_in(value)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def literal(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)


def _names_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        # Label Studio has a key for each shape of region, such as rectanglelabels.
        keys = (*NAME_KEYS, *(key for key in value if re.fullmatch("[a-z]+labels", str(key))))
        key = next((key for key in keys if value.get(key) is not None), None)
        if key is None or value.get("was_cancelled"):
            return []
        if key == "taxonomy" and isinstance(value[key], list):
            return [PATH_SEPARATOR.join(_names_in(path)) for path in value[key]]
        return _names_in(value[key])
    if isinstance(value, list | tuple):
        # Beside a name, numbers are its offsets or its score.
        has_name = any(isinstance(item, str) for item in value)
        items = [item for item in value if not (has_name and isinstance(item, int | float))]
        return [name for item in items for name in _names_in(item)]
    return [as_text(value).encode("utf-8", "replace").decode("utf-8")]


def _unquoted(item: str) -> str:
    try:
        return json.loads(item).encode("utf-8").decode("utf-8")
    except ValueError:
        return re.sub(r"\\(['\"\\])", r"\1", item[1:-1])
