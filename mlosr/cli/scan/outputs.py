"""The files that `mlosr scan` writes."""

from dataclasses import dataclass
from pathlib import Path

from mlosr._core.checks import InputError
from mlosr._core.files import check_output, write_whole
from mlosr.cli.console import echo
from mlosr.data import keeping
from mlosr.data.reading import Reading
from mlosr.io.spreadsheets import to_csv
from mlosr.workbench.scan import handover
from mlosr.workbench.scan.standing import Standing

_ANY_ENDING = [""]


@dataclass(frozen=True)
class Outputs:
    rows: Path | None
    report: Path | None
    review: Path | None
    labelled: Path | None

    def check(self, inputs: list[Path | None]) -> None:
        """All that can be checked before reading. The labelled file's ending depends on its format."""
        taken = set()
        for path, endings in [
            (self.rows, [".csv", ".xlsx"]),
            (self.report, [".html"]),
            (self.review, [".json"]),
            (self.labelled, _ANY_ENDING),
        ]:
            if path:
                check_output(path, endings, inputs)
                # Many disks take no notice of case.
                if (name := str(path.resolve()).casefold()) in taken:
                    raise InputError(f"{path} is given for two outputs. Give each its own name.")
                taken.add(name)

    def check_format(self, labelled: Reading) -> None:
        if self.labelled:
            check_output(self.labelled, [keeping.ending(labelled)], [])

    def write(self, standing: Standing, rate: float) -> list[Path]:
        """Makes every file before it writes one, so that a refusal leaves none."""
        contents = {}
        if self.labelled:
            kept = standing.kept_file()
            contents[self.labelled] = kept.content
            for note in kept.notes:
                echo(f"Note on {self.labelled.name}: {note}", err=True)
        if self.review:
            contents[self.review] = standing.review_file()
        if self.rows and self.rows.suffix.lower() == ".xlsx":
            contents[self.rows] = handover.workbook(standing, rate)
        elif self.rows:
            contents[self.rows] = to_csv(standing.annotated(rate))
        if self.report:
            contents[self.report] = handover.report(standing, rate)
        for path, content in contents.items():
            write_whole(path, content)
        return list(contents)
