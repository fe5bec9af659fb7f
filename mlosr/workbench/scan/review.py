"""A scan of two files, and the decisions on it. The Scan page, the command and Python share it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.checks import InputError, check_number
from mlosr._core.files import check_output, write_whole
from mlosr.data import keeping
from mlosr.data.loading import options_of
from mlosr.detection import summary
from mlosr.detection.scan import Candidate
from mlosr.io.content import read_bytes
from mlosr.review import similar
from mlosr.review.decisions import Decided, Decisions
from mlosr.workbench.scan import handover
from mlosr.workbench.scan.run import Findings, Pair, scan_pair
from mlosr.workbench.scan.standing import Standing


def scan_files(
    labelled: str | Path,
    new: str | Path | None = None,
    *,
    encoder: Any = None,
    new_sheet: str | None = None,
    **options: Any,
) -> "Review":
    """Scan a file of new rows for labels that a labelled file lacks, as `mlosr scan` does.

    Parameters
    ----------
    labelled, new : str or Path
        Files with the same features. Without `new`, the rows of `labelled` that have no label are the batch.
    encoder : "minilm", optional
        Compares English texts by meaning as well as by words.
    new_sheet : str, optional
        The sheet of `new`, if it is a workbook.
    **options
        How to read the files: the arguments of `load_dataset` from `labels` to `tag_separator`.

    Returns
    -------
    Review
    """
    pair = Pair.of_paths(labelled, new, options_of(**options), new_sheet)
    return Review(pair, scan_pair(pair, encoder), [Decisions()], inputs=(labelled, new))


class Review:
    """A scanned batch, and what you have decided about it. `scan_files` makes one.

    Groups go by their numbers: candidates count from 1, and leads go on from them. Rows are positions in
    the batch, from 0. No `save` method overwrites a file that was read.

    Attributes
    ----------
    scan : Scan
    accepted : dict of str to list of int
        Each accepted label's rows.
    undecided : list of int
        The candidates that are neither accepted nor dismissed, now or in a review that was loaded.
    """

    def __init__(
        self,
        pair: Pair,
        findings: Findings,
        history: list[Decisions],
        inputs: Iterable[str | Path | None] = (),
    ) -> None:
        self._pair, self._findings, self.scan = pair, findings, findings.scan
        self._history = history
        self._inputs = [Path(path) for path in inputs if path is not None]

    @property
    def standing(self) -> Standing:
        return Standing(self._pair, self._findings, self._history[-1])

    @property
    def _decisions(self) -> Decisions:
        return self._history[-1]

    @property
    def accepted(self) -> dict[str, list[int]]:
        return self._decisions.accepted()

    @property
    def undecided(self) -> list[int]:
        return self.standing.undecided()

    def accept(self, groups: int | Iterable[int], label: str) -> None:
        """Gives the groups' rows a label, which may be a known one. Groups with one label are merged."""
        self._decide(groups, keeping.spelled(label, self._pair.labelled_file, self.accepted))

    def dismiss(self, groups: int | Iterable[int]) -> None:
        """Says that the groups are no label. A saved review knows them again in a later batch."""
        self._decide(groups, None)

    def reopen(self, groups: int | Iterable[int]) -> None:
        """Takes back the decisions on the groups."""
        decisions = self._decisions
        for group in self._groups(groups):
            decisions = decisions.reopening(group.rows)
        self._step(decisions)

    def tick(self, rows: int | Iterable[int], label: str | None = None) -> None:
        """Gives rows a label or, without one, puts them back into their groups."""
        spelled = label and keeping.spelled(label, self._pair.labelled_file, self.accepted)
        self._step(self._decisions.ticking(self._rows(rows), spelled or None))

    def untick(self, rows: int | Iterable[int], label: str | None = None) -> None:
        """Takes an accepted label from rows or, without one, takes them out of their groups and labels."""
        if label is not None:
            self._check_accepted(label)
        self._step(self._decisions.unticking(self._rows(rows), label))

    def undo(self) -> None:
        """Takes back the last step, if there is one."""
        if len(self._history) > 1:
            self._history.pop()

    def more_like(self, label: str, n_rows: int = 20) -> list[int]:
        """The rows most like those accepted for a label, the likeliest first. They are not ticked."""
        check_number("n_rows", n_rows, low=1, whole=True)
        self._check_accepted(label)
        if not (accepted := self.accepted[label]):
            return []
        pair, own = self._pair, (group.rows for group in self._decisions.groups if group.label == label)
        unticked = sorted(set().union(*own) - set(accepted))
        order = similar.most_alike(pair.labelled, pair.batch, self._findings.encoder, accepted, unticked)
        return order[:n_rows].tolist()

    def search(self, words: str) -> list[int]:
        """The rows whose cells hold all of these words, in any case, the most suspicious first."""
        order = np.argsort(-self.scan.scores, kind="stable").tolist()
        wanted, texts = words.casefold().split(), self._pair.searchable_texts
        return [row for row in order if all(word in texts[row] for word in wanted)]

    def to_frame(self, false_alarm_rate: float = 0.1) -> pd.DataFrame:
        """The batch's own columns, and then those that `mlosr scan -o` adds."""
        return self.standing.annotated(false_alarm_rate)

    def to_dict(self, false_alarm_rate: float = 0.1) -> dict[str, Any]:
        """What `mlosr scan --json` prints. Its rows count from 1 in the batch's file."""
        return handover.as_dict(self.standing, false_alarm_rate)

    def load(self, path: str | Path) -> str:
        """Restores a saved review of the same files. Of other files, it takes over the dismissed groups.

        Returns a sentence that says which it did. A file that does not fit raises `InputError`.
        """
        decisions, said = self.standing.after_loading(read_bytes(Path(path)), Path(path).name)
        self._step(decisions)
        self._inputs.append(Path(path))
        return said

    def save(self, path: str | Path) -> None:
        """Writes the decisions as a review file (.json), which holds the typical rows of dismissed groups."""
        self._write(path, ".json", self.standing.review_file())

    def save_labelled(self, path: str | Path) -> None:
        """Writes the labelled file with the accepted rows added, in its own format."""
        kept = self.standing.kept_file()
        self._write(path, kept.ending, kept.content)

    def save_report(self, path: str | Path, false_alarm_rate: float = 0.1) -> None:
        """Writes a report to pass on, as one .html file that opens offline."""
        self._write(path, ".html", handover.report(self.standing, false_alarm_rate))

    def __repr__(self) -> str:
        name = self._pair.batch.name
        return f"<Review of {name!r}: accepted {list(self.accepted)}, undecided {self.undecided}>"

    def _decide(self, groups: int | Iterable[int], label: str | None) -> None:
        decisions = self._decisions
        for group in self._groups(groups):
            decisions = decisions.deciding(Decided(tuple(group.rows.tolist()), label, group.top_features))
        self._step(decisions)

    def _step(self, decisions: Decisions) -> None:
        if decisions != self._decisions:
            self._history.append(decisions)

    def _groups(self, numbers: int | Iterable[int]) -> list[Candidate]:
        groups, wanted = summary.groups(self.scan), _listed(numbers)
        for number in wanted:
            if number not in groups:
                there_are = f"Use a number from 1 to {len(groups)}." if groups else "This scan has none."
                raise InputError(f"There is no candidate or lead {number!r}. {there_are}")
        return [groups[number] for number in wanted]

    def _rows(self, rows: int | Iterable[int]) -> list[int]:
        for row in (wanted := _listed(rows)):
            check_number("A row", row, low=0, high=len(self.scan.scores) - 1, whole=True)
        return list(map(int, wanted))

    def _check_accepted(self, label: str) -> None:
        if label not in self.accepted:
            raise InputError(f"No rows are accepted as {label!r}. Accept a group or tick rows first.")

    def _write(self, path: str | Path, ending: str, content: bytes) -> None:
        check_output(Path(path), [ending], self._inputs)
        write_whole(Path(path), content)


def _listed(numbers: Any) -> list[Any]:
    return list(numbers) if isinstance(numbers, Iterable) else [numbers]
