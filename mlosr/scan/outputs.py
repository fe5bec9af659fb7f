"""A review's output files, written without overwriting earlier work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.files import check_output, looking_at, write_atomically
from mlosr.data.reading import Reading
from mlosr.io.content import read_bytes
from mlosr.io.spreadsheets import to_csv
from mlosr.scan import kept_file, report, saving
from mlosr.scan.state import ReviewState


@dataclass(frozen=True, kw_only=True)
class OutputPaths:
    """Where to write each file. The decisions come first, as they cannot be computed again."""

    review: Path | None = None
    labelled: Path | None = None
    rows: Path | None = None
    report: Path | None = None

    def check(self, inputs: Iterable[Path | None], labelled: Reading | None = None) -> None:
        """Refuses names that cannot be used. The kept file's suffix is known once `labelled` is read."""
        taken, inputs = set(), list(inputs)
        for path, suffixes in [
            (self.review, [".json"]),
            (self.labelled, [kept_file.suffix(labelled) if labelled else ""]),
            (self.rows, [".csv", ".xlsx"]),
            (self.report, [".html"]),
        ]:
            if path:
                check_output(path, suffixes, inputs)
                # Many disks take no notice of case.
                if (name := str(path.resolve()).casefold()) in taken:
                    raise InputError(f"{path} is given for two outputs. Give each its own name.")
                taken.add(name)

    def write(self, state: ReviewState, rate: float, replaceable: set[str]) -> list[Path]:
        """Makes and checks every file before it writes one, so that a refusal leaves none.

        `replaceable` holds the digests of the files that this review loaded or wrote. Whatever they have
        beyond it was taken back on purpose. It gains those of the new files.
        """
        contents = dict(self._contents(state, rate))
        for path, content in contents.items():
            with looking_at(path):
                has_content = path.is_file() and path.stat().st_size > 0
            if has_content and digest(read_bytes(path)) not in replaceable:
                self._check_nothing_is_lost(path, content, state)
        written: list[Path] = []
        for path, content in contents.items():
            try:
                write_atomically(path, content)
            except InputError as error:
                missing = [str(other) for other in contents if other not in written]
                done = ", ".join(map(str, written)) or "nothing"
                outcome = f" Written: {done}. Not written: {', '.join(missing)}."
                raise InputError(f"{error}{outcome if len(contents) > 1 else ''}") from error
            written.append(path)
            replaceable.add(digest(content))
        return written

    def _contents(self, state: ReviewState, rate: float) -> Iterator[tuple[Path, bytes]]:
        if self.review:
            yield self.review, state.review_file()
        if self.labelled:
            yield self.labelled, state.kept_file.content
        if self.rows:
            is_workbook = self.rows.suffix.lower() == ".xlsx"
            yield self.rows, report.workbook(state, rate) if is_workbook else to_csv(state.annotated(rate))
        if self.report:
            yield self.report, report.as_html(state, rate)

    def _check_nothing_is_lost(self, path: Path, content: bytes, state: ReviewState) -> None:
        if path == self.review:
            saving.check_review(path, content)
        elif path == self.labelled:
            saving.check_kept_file(path, content, state.pair.labelled_file)
        elif path == self.rows:
            saving.check_scanned_rows(path, state.decisions)
