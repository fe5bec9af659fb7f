"""The column in which a kept file says which labels were accepted, came with a row, or were predicted."""

import re
from collections.abc import Sequence

from mlosr.io.fields import Role
from mlosr.io.table import Table

LABEL_SOURCE: tuple[Role, str] = ("ignored", "says where the labels came from")
SOURCE_NAME = "label_source"

_NAME = re.compile(rf"{SOURCE_NAME}(_new)*")
_STARTS = ("accepted: ", "from the batch: ", "predicted: ")
_FIRST_WORDS = re.compile(rf'[,;|\t"]{_STARTS[0]}\S')


def source_text(accepted: Sequence[str], own: Sequence[str], predicted: Sequence[str]) -> str:
    parts = zip(_STARTS, (accepted, own, predicted), strict=True)
    return "; ".join(start + ", ".join(labels) for start, labels in parts if labels)


def is_kept(text: str) -> bool:
    """Whether delimited text is a kept file, whose added cells escape formulas with an apostrophe."""
    return _FIRST_WORDS.search(text) is not None


def source_column(table: Table) -> int | None:
    """The source column. Its cells are checked too, as a user's column may have the same name."""
    for column, field in table.fields.items():
        is_named = _NAME.fullmatch(table.names[column])
        if is_named or (table.naming == "position" and field.role != "number"):
            texts = field.texts[field.texts != ""]
            if (is_named or len(texts)) and texts.str.startswith(_STARTS).all():
                return column
    return None


def added_label_columns(table: Table) -> list[int]:
    """The yes-or-no columns of the labels that were added, which follow the source column."""
    if (source := source_column(table)) is None:
        return []
    said = "\n".join(table.fields[source].texts.unique())

    def is_added(name: str) -> bool:
        # An object's key is named without the object.
        spellings = "|".join(map(re.escape, (name, name.rpartition(".")[2], name.partition(".")[2] or name)))
        return table.naming == "position" or bool(re.search(rf"[:,] ({spellings})([,;\n]|$)", said))

    after = (column for column, field in table.fields.items() if column > source and field.is_binary)
    return [column for column in after if is_added(table.names[column])]
