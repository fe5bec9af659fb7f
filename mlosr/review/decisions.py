"""What a person has decided about a batch. It is held by rows, so it outlasts a scan with other groups."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

Cells = dict[str, str | float | None]
"""A row's features by their names. A feature that is left out is zero."""


@dataclass(frozen=True)
class Decided:
    """A group that was accepted under a label or, with None, dismissed."""

    rows: tuple[int, ...]
    label: str | None
    words: tuple[str, ...]

    def covers(self, rows: Iterable[int]) -> bool:
        """Whether it holds most of these rows."""
        wanted = set(rows)
        return 2 * len(wanted.intersection(self.rows)) > len(wanted)


@dataclass(frozen=True)
class Remembered:
    """A dismissed group, with enough of its rows to know it in another batch."""

    batch: str
    words: tuple[str, ...]
    examples: tuple[Cells, ...]


@dataclass(frozen=True)
class Decisions:
    """Each step gives a new one, so undoing is going back to the last. Rows are positions in the batch."""

    groups: tuple[Decided, ...] = ()
    unticked: frozenset[int] = frozenset()
    """Rows that are taken out of their group, whatever it is called."""
    ticked: tuple[tuple[int, str], ...] = ()
    """Rows that have a label beyond that of their group, each with that label."""
    remembered: tuple[Remembered, ...] = ()
    """The groups that were dismissed in earlier batches."""

    def of(self, rows: Iterable[int]) -> Decided | None:
        """The decision on a group with these rows, if there is one."""
        wanted = list(rows)
        return next((group for group in self.groups if group.covers(wanted)), None)

    def accepted(self) -> dict[str, list[int]]:
        """Each accepted label's rows, in the batch's order."""
        rows: dict[str, set[int]] = {}
        for group in self.groups:
            if group.label is not None:
                rows.setdefault(group.label, set()).update(set(group.rows) - self.unticked)
        for row, label in self.ticked:
            rows.setdefault(label, set()).add(row)
        return {label: sorted(rows[label]) for label in sorted(rows)}

    def deciding(self, decided: Decided) -> "Decisions":
        """With a group decided. If that renames a label's only group, the rows ticked for it go along."""
        before, reopened = self.of(decided.rows), self.reopening(decided.rows)
        ticked = reopened.ticked
        if before and decided.label is not None:
            orphans = sorted(set(self.ticked) - set(ticked))
            ticked = tuple(dict.fromkeys([*ticked, *((row, decided.label) for row, _ in orphans)]))
        return replace(reopened, groups=(*reopened.groups, decided), ticked=ticked)

    def reopening(self, rows: Iterable[int]) -> "Decisions":
        """Without the decision on a group, and without the ticks for a label that only that group had."""
        before = self.of(rows)
        groups = tuple(group for group in self.groups if group is not before)
        if before is None or any(group.label == before.label for group in groups):
            return replace(self, groups=groups)
        return replace(
            self, groups=groups, ticked=tuple(one for one in self.ticked if one[1] != before.label)
        )

    def ticking(self, rows: Iterable[int], label: str | None) -> "Decisions":
        """With rows given a label or, with None, put back into their groups."""
        wanted = set(rows)
        own = wanted if label is None else wanted & self._rows_of_groups(label)
        added = () if label is None else ((row, label) for row in sorted(wanted - own))
        return replace(
            self, unticked=self.unticked - own, ticked=tuple(dict.fromkeys([*self.ticked, *added]))
        )

    def unticking(self, rows: Iterable[int], label: str | None) -> "Decisions":
        """With a label taken from rows or, with None, the rows taken out of their groups and labels."""
        wanted = set(rows)
        own = wanted if label is None else wanted & self._rows_of_groups(label)
        ticked = tuple(
            (row, name) for row, name in self.ticked if row not in wanted or label not in (None, name)
        )
        return replace(self, unticked=self.unticked | own, ticked=ticked)

    def _rows_of_groups(self, label: str) -> set[int]:
        return {row for group in self.groups if group.label == label for row in group.rows}
