"""The further header rows that survey tools write under the column names."""

import re
from collections.abc import Sequence

from mlosr.io.cells import folded
from mlosr.io.fields import are_codes
from mlosr.io.header import kind_of, pieces_of, usual_kind

_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_QUESTION_NUMBER = re.compile(r"Q(ID)?\d")
_KINDS_OF_ANSWER = ("Response", "Open-Ended Response")

Rows = Sequence[Sequence[str]]


def further_header(names: Sequence[str], below: Rows) -> tuple[int, list[str]]:
    """How many of the rows below the names belong to the header, and the names that they all give."""
    for count, row in enumerate(below[:2], 1):
        if any(row) and all(_IMPORT_ID.match(cell) for cell in row if cell):
            return count, list(names)
    if len(below) < 2 or len(below[0]) != len(names):
        return 0, list(names)
    second, *rows = below
    if not second[0] and all(row[0] for row in rows) and _holds_choices(names, second, rows):
        return 1, _names_of_choices(names, second, rows)
    return int(_holds_questions(names, second, rows)), list(names)


def _holds_questions(names: Sequence[str], second: Sequence[str], rows: Rows) -> bool:
    """Whether the second row words each column's name or question, as in Qualtrics."""
    if any(kind_of(cell) != "words" for cell in second):
        return False
    n_signs = 0
    for at, (name, cell) in enumerate(zip(names, second, strict=True)):
        column = _column(rows, at)
        if any(set(pieces_of(cell)).intersection(pieces_of(text)) for text in column):
            return False
        has_no_words = usual_kind(column) != "words" or are_codes(list(set(column)))
        is_question = cell.endswith("?") and not any(text.endswith("?") for text in column)
        n_signs += has_no_words and not re.search(r"[\d@/]", cell)
        n_signs += folded(cell).replace(" ", "") == folded(name).replace(" ", "")
        n_signs += is_question and bool(_QUESTION_NUMBER.match(name))
    return n_signs >= 2


def _holds_choices(names: Sequence[str], second: Sequence[str], rows: Rows) -> bool:
    """Whether the second row lists the choices under each question, as in SurveyMonkey."""
    if not names[0] or any(kind_of(cell) == "date" for cell in second):
        return False
    unnamed = [cell for name, cell in zip(names, second, strict=True) if not name]
    are_choices = bool(unnamed) and all(kind_of(cell) == "words" for cell in unnamed)
    return are_choices or any(
        cell in _KINDS_OF_ANSWER and cell not in _column(rows, at) for at, cell in enumerate(second)
    )


def _names_of_choices(names: Sequence[str], second: Sequence[str], rows: Rows) -> list[str]:
    """Columns that repeat their choice share the question's name, and so are pooled as tags."""
    joined, question = [], ""
    for at, (name, choice) in enumerate(zip(names, second, strict=True)):
        question = name or question
        if not choice or choice in _KINDS_OF_ANSWER:
            joined.append(name)
        elif choice.endswith("specify)"):
            joined.append(f"{question} {choice}")
        else:
            joined.append(question if set(_column(rows, at)) <= {choice} else f"{question}.{choice}")
    # A choice that is ticked with a number needs its own name, even if nobody ticked it.
    numbered = {
        name.removesuffix(f".{choice}")
        for name, choice in zip(joined, second, strict=True)
        if name.endswith(f".{choice}")
    }
    return [
        f"{name}.{choice}" if name in numbered else name for name, choice in zip(joined, second, strict=True)
    ]


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]
