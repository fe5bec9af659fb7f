"""From a name that someone typed to a table's column."""

import difflib

from mlosr._core.checks import InputError
from mlosr._core.wording import listed
from mlosr.io.options import option
from mlosr.io.spelling import folded
from mlosr.io.table import Table


class ColumnFinder:
    """Finds a column by name, forgiving case and stray spaces where that leaves no doubt."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._exact = {name: column for column, name in enumerate(table.names)}
        self._loose: dict[str, list[int]] = {}

    def get(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        if not self._loose:
            for other, column in self._exact.items():
                self._loose.setdefault(_loose(other), []).append(column)
        found = self._loose.get(_loose(str(name)), [])
        return found[0] if len(found) == 1 else None

    def find(self, name: str) -> int:
        if (column := self.get(name)) is not None:
            return column
        names = self._table.names
        near = difflib.get_close_matches(str(name), names)
        remedy = (
            f"Did you mean {' or '.join(map(repr, near))}?" if near else f"Use one of: {listed(names, 12)}."
        )
        if self._table.options.header is False:
            remedy += f" If its first row holds the names, pass {option('header', True)}."
        raise InputError(f"{self._table.file_name} has no column named {name!r}. {remedy}")


def _loose(name: str) -> str:
    return folded(name.replace("_", " "))
