"""The user's decisions on a batch. They refer to rows, so they survive a rescan that finds other groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from mlosr._core.wording import excerpt

Cells = dict[str, str | float | None]
"""A row's features by their names. A feature that is left out is zero."""


@dataclass(frozen=True)
class Cut:
    """How one file was divided into labelled rows and a batch."""

    file: str
    """A digest of the whole file's cells."""
    since: str | None
    """The batch's first moment in ISO 8601, or None if the batch is the rows that have no label."""
    column: str | None
    day_first: bool | None

    def __str__(self) -> str:
        return (
            f"rows whose {excerpt(self.column or '')} is {self.since} or later"
            if self.since
            else "rows without a label"
        )


@dataclass(frozen=True)
class ScannedFiles:
    """The identity of the scanned files."""

    labelled: str
    batch: str
    """Digests of the files' cells, whatever roles their columns were given."""
    batch_name: str = field(compare=False)
    n_rows: int
    cut: Cut | None = field(default=None, compare=False)


@dataclass(frozen=True)
class GroupDecision:
    """A group that was accepted under a label or, with None, dismissed."""

    rows: tuple[int, ...]
    label: str | None
    words: tuple[str, ...]

    def covers(self, rows: Iterable[int]) -> bool:
        """Whether the group contains more than half of these rows."""
        wanted = set(rows)
        return 2 * len(wanted.intersection(self.rows)) > len(wanted)


@dataclass(frozen=True)
class DismissedGroup:
    """A dismissed group, with example rows by which to recognise it in another batch."""

    batch: str
    words: tuple[str, ...]
    examples: tuple[Cells, ...]


@dataclass(frozen=True)
class Decisions:
    """An immutable set of decisions, so undo restores the previous one. Rows are positions in the batch."""

    groups: tuple[GroupDecision, ...] = ()
    unticked: frozenset[int] = frozenset()
    """Rows that are taken out of their group, whatever it is called."""
    ticked: tuple[tuple[int, str], ...] = ()
    """Rows that have a label beyond that of their group, each with that label. Labelled row i is ~i."""
    remembered: tuple[DismissedGroup, ...] = ()
    """The groups that were dismissed in earlier batches."""
    earlier: tuple[tuple[ScannedFiles, "Decisions"], ...] = ()
    """All that was decided on earlier batches, so that one review file can serve month after month."""

    def of(self, rows: Iterable[int]) -> GroupDecision | None:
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
            rows.setdefault(label, set()).update([row] if row >= 0 else [])
        return {label: sorted(rows[label]) for label in sorted(rows)}

    def accepted_older(self) -> dict[str, list[int]]:
        """The labelled rows that were given each label."""
        rows: dict[str, list[int]] = {}
        for row, label in sorted(self.ticked, reverse=True):
            if row < 0:
                rows.setdefault(label, []).append(~row)
        return rows

    def on_this_batch(self) -> "Decisions":
        return replace(self, remembered=(), earlier=())

    def holds(self, other: "Decisions") -> bool:
        """Whether these decisions include all that `other` made on the same batch."""
        return self.facts() >= other.facts()

    def split_among(self, groups: Sequence[Sequence[int]]) -> "Decisions":
        """A copy in which a decision that covers several of these groups is split into one for each."""
        parts = []
        for decided in self.groups:
            others = [set(rows) for rows in groups if self.of(rows) is decided][1:]
            own = [tuple(row for row in decided.rows if row in rows) for rows in others]
            rest = tuple(row for row in decided.rows if not any(row in rows for rows in others))
            parts += [replace(decided, rows=rows) for rows in (rest, *own)]
        return replace(self, groups=tuple(parts))

    def renaming(self, label: str, new_label: str) -> "Decisions":
        """A copy with a label renamed."""
        groups = (replace(one, label=new_label) if one.label == label else one for one in self.groups)
        ticked = ((row, new_label if name == label else name) for row, name in self.ticked)
        return replace(self, groups=tuple(groups), ticked=tuple(dict.fromkeys(ticked)))

    def without(self, label: str) -> "Decisions":
        """A copy without the groups and ticks that give a label."""
        groups = tuple(group for group in self.groups if group.label != label)
        return replace(self, groups=groups, ticked=tuple(one for one in self.ticked if one[1] != label))

    def deciding(self, decided: GroupDecision) -> "Decisions":
        """A copy with a group decided. If that renames a label's only group, its ticked rows follow."""
        before, reopened = self.of(decided.rows), self.reopening(decided.rows)
        ticked = reopened.ticked
        if before and before.label is not None and decided.label is not None:
            # The group may have had other rows when it was accepted, and those are the ones that were read.
            decided = replace(decided, rows=before.rows)
        if before and decided.label is not None:
            orphans = sorted(set(self.ticked) - set(ticked))
            ticked = tuple(dict.fromkeys([*ticked, *((row, decided.label) for row, _ in orphans)]))
        return replace(reopened, groups=(*reopened.groups, decided), ticked=ticked)

    def reopening(self, rows: Iterable[int]) -> "Decisions":
        """A copy without the decision on a group, or the ticks for a label that only that group had."""
        before = self.of(rows)
        groups = tuple(group for group in self.groups if group is not before)
        if before is None or before.label is None or any(group.label == before.label for group in groups):
            return replace(self, groups=groups)
        return self.without(before.label)

    def ticking(self, rows: Iterable[int], label: str | None) -> "Decisions":
        """A copy with rows given a label or, with None, put back into their groups."""
        wanted = set(rows)
        own = wanted if label is None else wanted & self.rows_of_groups(label)
        added = () if label is None else ((row, label) for row in sorted(wanted - own))
        return replace(
            self, unticked=self.unticked - own, ticked=tuple(dict.fromkeys([*self.ticked, *added]))
        )

    def unticking(self, rows: Iterable[int], label: str | None) -> "Decisions":
        """A copy with a label taken from rows or, with None, the rows out of their groups and labels."""
        wanted = set(rows)
        own = wanted if label is None else wanted & self.rows_of_groups(label)
        ticked = tuple(
            (row, name) for row, name in self.ticked if row not in wanted or label not in (None, name)
        )
        return replace(self, unticked=self.unticked | own, ticked=ticked)

    def facts(self) -> set[tuple[str, int, str | None]]:
        """Each row with its accepted label or, if it was dismissed, with None; and the unticked rows."""
        labelled = [(row, label) for label, rows in self.accepted().items() for row in rows]
        dismissed = [(row, None) for one in self.groups if one.label is None for row in one.rows]
        decided = {("decided", row, label) for row, label in (*labelled, *self.ticked, *dismissed)}
        return {*decided, *(("unticked", row, None) for row in self.unticked)}

    def rows_of_groups(self, label: str) -> set[int]:
        """The rows of the groups that were accepted under a label, ticked or not."""
        return {row for group in self.groups if group.label == label for row in group.rows}
