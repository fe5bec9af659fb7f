"""The further header rows that survey tools write under the column names."""

import re
from collections.abc import Sequence

from mlosr.io.cells import folded
from mlosr.io.fields import are_codes
from mlosr.io.inference.header import kind_of, pieces_of, usual_kind

_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_QUESTION_NUMBER = re.compile(r"Q(ID)?\d")
_KINDS_OF_ANSWER = ("response", "open-ended response")

Rows = Sequence[Sequence[str]]


def further_header(names: Sequence[str], below: Rows) -> tuple[int, list[str]]:
    """How many of the rows below the names belong to the header, and the names that they all give."""
    for count, row in enumerate(below[:2], 1):
        if 2 * len([*filter(_IMPORT_ID.match, row)]) > len([*filter(None, row)]):
            return count, list(names)
    if len(below) < 2 or len(below[0]) != len(names):
        return 0, list(names)
    second, *rows = below
    if _holds_choices(names, second, rows):
        return 1, _names_of_choices(names, second, rows)
    return int(_holds_questions(names, second, rows)), list(names)


def _holds_questions(names: Sequence[str], second: Sequence[str], rows: Rows) -> bool:
    """Whether the second row words each column's name or question, as in Qualtrics."""
    if any(kind_of(cell) in ("number", "date") for cell in second):
        return False
    evidence = 0
    for at, (name, cell) in enumerate(zip(names, second, strict=True)):
        if kind_of(cell) == "missing":
            continue
        column = _column(rows, at)
        # An answer recurs, and a question does not.
        evidence -= 2 * any(set(pieces_of(cell)).intersection(pieces_of(text)) for text in column)
        is_question = cell.endswith("?") and not any(text.endswith("?") for text in column)
        evidence += _has_no_words(column) and not re.search(r"[\d@/]", cell)
        evidence += folded(cell).replace(" ", "") == folded(name).replace(" ", "")
        evidence += is_question and bool(_QUESTION_NUMBER.match(name))
    return evidence >= 2


def _holds_choices(names: Sequence[str], second: Sequence[str], rows: Rows) -> bool:
    """Whether the second row lists the choices under each question, as in SurveyMonkey."""
    columns = [_column(rows, at) for at in range(len(names))]
    cells = list(zip(names, second, columns, strict=True))
    # The respondent's number and the dates have nothing under their names.
    typed = [
        cell for name, cell, column in cells if name and 2 * len(column) > len(rows) and _has_no_words(column)
    ]
    if all(typed) or any(kind_of(cell) == "date" for cell in second):
        return False
    unnamed = [(cell, column) for name, cell, column in cells if not name and kind_of(cell) == "words"]
    are_choices = any(
        set(map(folded, column)) == {folded(cell)} or usual_kind(column) == "number"
        for cell, column in unnamed
    )
    return are_choices or any(
        folded(cell) in _KINDS_OF_ANSWER and cell not in column for _, cell, column in cells
    )


def _names_of_choices(names: Sequence[str], second: Sequence[str], rows: Rows) -> list[str]:
    """Columns that repeat their choice share the question's name, and so are pooled as tags."""
    joined, question = [], ""
    for at, (name, choice) in enumerate(zip(names, second, strict=True)):
        question = name or question
        if not choice or folded(choice) in _KINDS_OF_ANSWER:
            joined.append(name)
        elif choice.endswith("specify)"):
            joined.append(f"{question} {choice}")
        else:
            joined.append(
                question
                if set(map(folded, _column(rows, at))) <= {folded(choice)}
                else f"{question}.{choice}"
            )
    # A choice that is ticked with a number needs its own name, even if nobody ticked it.
    numbered = {
        name.removesuffix(f".{choice}")
        for name, choice in zip(joined, second, strict=True)
        if name.endswith(f".{choice}")
    }
    return [
        f"{name}.{choice}" if name in numbered else name for name, choice in zip(joined, second, strict=True)
    ]


def _has_no_words(column: list[str]) -> bool:
    return usual_kind(column) != "words" or are_codes(list(set(column)))


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]
