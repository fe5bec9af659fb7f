"""Adds labels and lines to a fastText file."""

from mlosr.io.cells import as_text
from mlosr.io.writing.edit import Cells, Edit, TextFile

_TEXT, _LABELS = 0, 1


def write_fasttext(content: bytes, edit: Edit) -> bytes:
    table = edit.table
    assert table.lines is not None
    file = TextFile(content, edit)
    lines = file.lines()
    for row, cells in edit.changed.items():
        lines[table.lines[row] - 1] = _labels(cells) + lines[table.lines[row] - 1]
    if not lines[-1].endswith(("\r", "\n")):
        lines.append(file.line_end)
    lines += [
        _labels(cells) + " ".join(as_text(cells[_TEXT]).split()) + file.line_end for cells in edit.added
    ]
    edit.notes.add("fastText has no columns, so the kept file does not say which labels were predicted.")
    return file.encoded("".join(lines))


def _labels(cells: Cells) -> str:
    return "".join(f"__label__{label} " for label in cells[_LABELS])
