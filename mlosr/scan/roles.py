"""The roles that a user gave to columns, as a review file carries them to the next scan."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mlosr.io.inference.roles import COLUMN_OPTIONS
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

Roles = Mapping[str, tuple[str, ...]]
"""The columns that were given to each option in `COLUMN_OPTIONS`."""


def roles_in(options: ReadOptions) -> Roles:
    return {name: columns for name in COLUMN_OPTIONS if (columns := getattr(options, name))}


def with_roles(options: ReadOptions, roles: Roles, table: Table) -> ReadOptions:
    """The options with saved roles added, for those of the table's columns that they leave without one."""
    taken = {column for columns in roles_in(options).values() for column in columns}
    # To name the labels or the date is to name all of them.
    is_settled = {"labels": options.labels or options.n_labels, "date": options.date}
    added: dict[str, Any] = {}
    for name, columns in roles.items():
        free = [one for one in columns if one not in taken and (table.family(one) or one in table.names)]
        if free and not is_settled.get(name):
            added[name] = (*(getattr(options, name) or ()), *free)
    return replace(options, **added)
