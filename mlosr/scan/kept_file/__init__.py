"""The labelled file with rows of a batch added, to be the next scan's labelled file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import listed
from mlosr.data.reading import Reading
from mlosr.io.cells import MISSING_VALUES, value_key
from mlosr.io.content import unpacked_name, zipped
from mlosr.io.formats.fasttext import read_fasttext
from mlosr.io.inference.label_source import SOURCE_NAME, source_column, source_text
from mlosr.io.inference.long_format import VERDICT
from mlosr.io.inference.separators import NO_SEPARATOR, USUAL_SEPARATORS, split_tags
from mlosr.io.limits import LIMITS
from mlosr.io.notes import Notes
from mlosr.io.sequences import is_nested, items_of
from mlosr.io.table import Table
from mlosr.io.writing import edited_file, is_writable, written_suffix
from mlosr.io.writing.edit import Edit
from mlosr.scan.kept_file.batch_cells import PictureCopies, cells_of_rows
from mlosr.scan.kept_file.label_cells import IndicatorCells, TagCells, is_long, label_columns
from mlosr.scan.kept_file.round_trip import RoundTrip


@dataclass(frozen=True)
class Addition:
    """A row of the new file's reading, and the labels that it is to have."""

    row: int
    accepted: tuple[str, ...]
    predicted: tuple[str, ...]
    own: tuple[str, ...] = ()
    """The tags that the row has in the batch, which the labelled file may lack."""

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys((*self.own, *self.accepted, *self.predicted)))


@dataclass(frozen=True)
class KeptFile:
    """The labelled file with the accepted rows, ready to be written."""

    suffix: str
    """As in ".csv" or ".jsonl.gz"."""
    content: bytes
    notes: tuple[str, ...] = ()
    """Whatever could not be kept as it was."""


def suffix(labelled: Reading) -> str:
    """The suffix that the kept file will have."""
    table = labelled.table
    return ".zip" if table.pictures else written_suffix(table, table.file_name)


def spelled(label: str, labelled: Reading, accepted: Collection[str]) -> str:
    """A label's name as the file will hold it: a known or accepted label's, if it would be read as that."""
    if not isinstance(label, str) or not (name := " ".join(label.split())):
        raise InputError("The label has no name. Give it one.")
    for known in (*labelled.data.label_names, *accepted):
        if value_key(known) == value_key(name):
            return known
    table = labelled.table
    if not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise InputError(f"{name!r} holds a character that cannot be seen. Type the name again.")
    if name.lower() in MISSING_VALUES | {"none"}:
        raise InputError(f"{name!r} would be read as no label. Choose another name.")
    if name.startswith("=") or items_of(name) is not None or is_nested(name):
        raise InputError(f"{name!r} would be read as a formula or a list. Start the name with a letter.")
    if labelled.options.tag_separator is None:
        if table.position(name) is not None or name == SOURCE_NAME:
            raise InputError(
                f"Each label of {table.file_name} is a column, and another column is named {name!r}. "
                "Choose another name."
            )
    elif marks := _separators_in(name, labelled):
        instead = re.sub(f" ?[{re.escape(''.join(marks))}]+ ?", "_", name)
        raise InputError(
            f"{name!r} would be read as several labels, as {listed(marks)} separates tags in "
            f"{table.file_name}. Use a name such as {instead!r}."
        )
    return name


def _separators_in(name: str, labelled: Reading) -> list[str]:
    """The file's separator, and the usual ones that no tag holds yet, which the reader would ask about."""
    table, separator = labelled.table, labelled.options.tag_separator or NO_SEPARATOR
    if table.reader is read_fasttext:
        return [mark for mark in " ," if mark in name]
    texts = table.as_field(label_columns(labelled)[0]).texts.unique()
    if all(items_of(text) is not None for text in texts if text):
        return []
    if len(split_tags(name, separator)) > 1:
        return [mark for mark in separator if mark in name]
    known = "".join(labelled.data.label_names)
    unusual = [mark for mark in USUAL_SEPARATORS if mark in name and mark not in known]
    return [] if labelled.given.tag_separator else unusual


def with_rows_added(
    labelled: Reading, new: Reading, additions: Sequence[Addition], relabelled: Sequence[Addition] = ()
) -> KeptFile:
    """The labelled file and these rows. It is read back, and refused unless it gives just those.

    If `new` is `labelled`, the rows are already there, and gain their labels in place. So do the
    `relabelled` ones, which are rows of `labelled`.
    """
    notes = Notes()
    if not is_writable(labelled.table):
        _check_size_as_csv(labelled.table, len(additions))
    pictures = PictureCopies(labelled, new, [addition.row for addition in additions], notes)
    edit, labels = _edit(labelled, new, additions, relabelled, pictures, notes)
    content = edited_file(edit)
    if own := labelled.table.pictures:
        path = PurePosixPath(own.table_path)
        path = path.with_name(unpacked_name(path.name).stem + written_suffix(labelled.table, path.name))
        files = {name: read() for name, read in own.folder.files.items() if name != own.table_path}
        content = zipped(files | pictures.files | {str(path): content})
    round_trip = RoundTrip(labelled, labels)
    if options := round_trip.options_needed(content, f"kept{suffix(labelled)}"):
        notes.add(
            "By default, the kept file is not read as the labelled file was.",
            Remedy("read it with {}", **options),
        )
    return KeptFile(suffix(labelled), content, tuple(each.text for each in notes))


def _check_size_as_csv(table: Table, n_added: int) -> None:
    n_columns = len(table.names)
    if (
        n_columns >= LIMITS["columns of a table"]
        or n_columns * (table.n_rows + n_added) > LIMITS["cells of a table"]
    ):
        raise InputError(
            f"The format of {table.file_name} cannot be written, and it is too large for a CSV. "
            "Download the scanned batch, and add its accepted rows with the program that made the file."
        )


def _edit(
    labelled: Reading,
    new: Reading,
    additions: Sequence[Addition],
    relabelled: Sequence[Addition],
    pictures: PictureCopies,
    notes: Notes,
) -> tuple[Edit, list[tuple[Reading, int, set[str]]]]:
    """The change to the file, and each added row with its labels as they will be read."""
    table = labelled.table
    edit = Edit(table, notes, labelled.given.skip_rows or 0)
    column = source_column(table)
    source = edit.add_column(edit.free_name(SOURCE_NAME)) if column is None else edit.heading_of(column)
    verdicts = {
        edit.heading_of(at): "accept" for at, each in enumerate(labelled.columns) if each.why == VERDICT[1]
    }
    parts = [(new, additions), (labelled, relabelled)]
    files = [file for file, own in parts for _ in own]
    additions = _in_one_spelling([*additions, *relabelled], labelled)
    kind = IndicatorCells if labelled.options.tag_separator is None else TagCells
    writer = kind(labelled, edit, list(dict.fromkeys(name for each in additions for name in each.labels)))
    for name, other in writer.read_as.items():
        if other != name:
            notes.add(
                f"The file has no place for the name {name!r}, so that label will be read as {other!r}."
            )
    # Without a header, only this column tells what a new label was called.
    said_as = writer.read_as if table.naming == "name" else {}
    rows = [
        cells
        for file, own in parts
        if own
        for cells in cells_of_rows(labelled, file, [one.row for one in own], edit)
    ]
    labels = []
    for file, addition, cells in zip(files, additions, rows, strict=True):
        labels.append((file, addition.row, {writer.read_as.get(name, name) for name in addition.labels}))
        lines = []
        for part in [[name] for name in addition.labels] if is_long(labelled) else [addition.labels]:
            origins = (addition.accepted, () if file is labelled else addition.own, addition.predicted)
            said = ([said_as.get(name, name) for name in names if name in part] for names in origins)
            lines.append(writer.cells(part) | verdicts | {source: source_text(*said)})
        if file is labelled:
            row = int(labelled.rows[addition.row])
            if column is not None:
                earlier = table.fields[column].texts.iloc[row]
                lines[0][source] = "; ".join(filter(None, [earlier, lines[0][source]]))
            if (
                verdicts
                and not addition.own
                and (tags := table.as_field(label_columns(labelled)[0]).texts.iloc[row])
            ):
                notes.add(f"{table.place(row)}: the accepted labels replace the rejected {tags!r}.")
            edit.change(row, lines.pop(0))
        picture = {} if file is labelled else pictures.cells(addition.row, edit)
        edit.added += [cells | picture | line for line in lines]
    return edit, labels


def _in_one_spelling(additions: Sequence[Addition], labelled: Reading) -> list[Addition]:
    """The additions with one name for those that would be read as one label: the file's own, or the first."""
    known = labelled.data.label_names
    firsts = {value_key(name): name for name in known}

    def usual(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name if name in known else firsts.setdefault(value_key(name), name) for name in names)

    return [
        Addition(each.row, usual(each.accepted), usual(each.predicted), usual(each.own)) for each in additions
    ]
