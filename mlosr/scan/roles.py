"""The roles that a user gave to columns, as a review file carries them to the next scan."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

Roles = Mapping[str, tuple[str, ...]]
"""The columns that were given to each option in `ROLE_OPTIONS`."""

ROLE_OPTIONS = ("labels", "text", "ignore", "categorical", "numeric", "date")


def roles_in(options: ReadOptions) -> Roles:
    return {name: columns for name in ROLE_OPTIONS if (columns := getattr(options, name))}


def with_roles(options: ReadOptions, roles: Roles, table: Table) -> ReadOptions:
    """The options with saved roles added, for those of the table's columns that they leave without one."""
    taken = {column for columns in roles_in(options).values() for column in columns}
    added: dict[str, Any] = {}
    for name, columns in roles.items():
        free = [one for one in columns if one not in taken and (table.family(one) or one in table.names)]
        if name != "labels":
            added[name] = (*getattr(options, name), *free)
        elif free and options.labels is None and options.n_labels is None:
            added[name] = tuple(free)
    return replace(options, **added)
