"""The column in which a kept file says which labels a person accepted, and which a model predicted."""

import re
from collections.abc import Sequence

from mlosr.io.fields import Role
from mlosr.io.table import Table

LABEL_SOURCE: tuple[Role, str] = ("ignored", "says where the labels came from")
SOURCE_NAME = "label_source"

_NAME = re.compile(rf"{SOURCE_NAME}(_new)*")
_STARTS = ("accepted: ", "predicted: ")


def source_text(accepted: Sequence[str], predicted: Sequence[str]) -> str:
    parts = zip(_STARTS, (accepted, predicted), strict=True)
    return "; ".join(start + ", ".join(labels) for start, labels in parts if labels)


def source_column(table: Table) -> int | None:
    """The column, known by its cells too, as the user may have one of that name or a file without names."""
    for column, field in table.fields.items():
        is_named = _NAME.fullmatch(table.names[column])
        if is_named or (table.naming == "position" and field.role != "number"):
            texts = field.texts[field.texts != ""]
            if (is_named or len(texts)) and texts.str.startswith(_STARTS).all():
                return column
    return None


def added_label_columns(table: Table) -> list[int]:
    """The yes-or-no columns of the labels that were accepted, which follow the source column."""
    if (source := source_column(table)) is None:
        return []
    said = "\n".join(table.fields[source].texts.unique())
    return [
        column
        for column, field in table.fields.items()
        if column > source
        and field.is_binary
        and (
            table.naming == "position" or re.search(rf"[:,] {re.escape(table.names[column])}([,;\n]|$)", said)
        )
    ]
