"""Which column of a table names the pictures, and which file each name means."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import excerpt, listed
from mlosr.io.picture_folder import PictureFolder, has_picture_suffix
from mlosr.io.table import Table

_USUAL_HEADING = re.compile(r"file|path|name|image|img|photo|pic|(?<![a-z])id\b", re.IGNORECASE)


class PictureNames:
    """The names that a table, at its place in a folder, may give to the folder's pictures."""

    def __init__(self, folder: PictureFolder, table_path: str) -> None:
        self._folder_name, self._start = folder.name, posixpath.dirname(table_path)
        self._paths = set(folder.pictures)
        top = posixpath.commonpath([posixpath.dirname(path) for path in self._paths])
        self._by_end: dict[str, list[str]] = defaultdict(list)
        self._by_path_below_top: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            below_top = _loose(path.removeprefix(top).lstrip("/"))
            for spelling in (below_top, posixpath.splitext(below_top)[0]):
                self._by_path_below_top[spelling].append(path)
            for end in _ends(_loose(f"/{path}")):
                for spelling in (end, posixpath.splitext(end)[0]):
                    self._by_end[spelling].append(path)

    def column(self, table: Table, among: Collection[int], ignored: Collection[int]) -> int | None:
        """The column that names pictures, if any does. `ignored` columns give way to others that do."""
        ranks = {}
        for column in among:
            names = set(table.fields[column].texts) - {""}
            have_suffixes = 2 * sum(map(has_picture_suffix, names)) > len(names)
            n_found = sum(bool(self._matches(name)) for name in names)
            if have_suffixes or (2 * n_found > len(names) and not table.fields[column].is_binary):
                is_usual = bool(_USUAL_HEADING.search(table.names[column]))
                are_distinct = 2 * len(names) > table.n_rows
                ranks[column] = (n_found > 0, have_suffixes, column not in ignored, is_usual, are_distinct)
        best = [column for column, rank in ranks.items() if rank == max(ranks.values())]
        for rival in best[1:]:
            pairs = zip(table.fields[best[0]].texts, table.fields[rival].texts, strict=True)
            if any(self._matches(name) != self._matches(other) for name, other in pairs):
                first, second = table.names[best[0]], table.names[rival]
                raise InputError(
                    f"{table.file_name} names pictures in both {first!r} and {second!r}.",
                    "remove one of those columns",
                    Remedy("use {}", ignore=[second]),
                )
        return best[0] if best else None

    def paths(self, table: Table, column: int) -> list[str]:
        """Each row's picture."""
        names = table.fields[column].texts.tolist()
        matches = [self._matches(name) for name in names]
        if missing := [row for row, found in enumerate(matches) if not found]:
            raise self._missing(table, names, missing)
        first_names: dict[str, str] = {}
        for row, (name, found) in enumerate(zip(names, matches, strict=True)):
            if len(found) > 1:
                raise InputError(
                    f"{table.place(row)}: {excerpt(name)} could be any of {listed(found)}. "
                    "Write it with its folder and suffix."
                )
            first = first_names.setdefault(found[0], name)
            if len({posixpath.dirname(_loose(_as_path(each))) for each in (first, name)} - {""}) > 1:
                raise InputError(
                    f"{table.place(row)}: {excerpt(name)} and {excerpt(first)} both lead to "
                    f"{excerpt(found[0])}. Keep the pictures in the folders that the table names."
                )
        return [found[0] for found in matches]

    def _matches(self, name: str) -> list[str]:
        if not name or self._leads_outside(name):
            return []
        if (path := self._from_table(name)) in self._paths:
            return [path]
        written = _loose(_as_path(name))
        if found := self._by_end.get(_loose(f"/{path}")) or self._by_end.get(written):
            return found
        # The name may begin with the folders in which the pictures once were.
        return next(filter(None, map(self._by_path_below_top.get, _ends(written))), [])

    def _from_table(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._start, _as_path(name)))

    def _leads_outside(self, name: str) -> bool:
        return self._from_table(name).startswith("../")

    def _missing(self, table: Table, names: list[str], rows: list[int]) -> InputError:
        name, place = names[rows[0]], table.place(rows[0])
        if not name:
            cause = "the row names no picture"
        elif self._leads_outside(name):
            cause = f"{excerpt(name)} leads outside {self._folder_name}"
        else:
            cause = f"{self._folder_name} has no picture {excerpt(name)}"
        count = f" In all, {len(rows):,} of {len(names):,} rows lack their picture." if len(rows) > 1 else ""
        return InputError(f"{place}: {cause}.{count} Add the picture, correct the name, or remove the row.")


def _as_path(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def _loose(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _ends(path: str) -> list[str]:
    """The path, and then what is left of it after each slash."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
