"""One way in for built-in sets, catalogue sets and files."""

import difflib
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from mlosr._core.arrays import sample_rows
from mlosr._core.checks import InputError, check_number
from mlosr._core.files import looking_at
from mlosr.data.builtin import BUILT_IN
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.catalogue_reading import read_catalogue_set
from mlosr.data.dataset import Dataset
from mlosr.data.encoders.pictures import NETWORK
from mlosr.data.reading import Reading, assign_roles, parse_file
from mlosr.data.splits import subsample
from mlosr.io.content import read_bytes, unpacked_name
from mlosr.io.formats.mulan import label_list_beside, read_label_list
from mlosr.io.inference.roles import COLUMN_OPTIONS
from mlosr.io.options import ReadOptions
from mlosr.io.picture_folder import read_file_or_folder
from mlosr.io.table import Table


def load_dataset(
    source: str | Path,
    *,
    labels: str | Sequence[str] | None = None,
    n_labels: int | None = None,
    text: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    numeric: str | Sequence[str] = (),
    date: str | Sequence[str] | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    tag_separator: str | None = None,
    encoder: str | None = None,
    n_rows: int | None = None,
    noise: float | None = None,
    expect_blanks: bool = False,
) -> Dataset:
    """Load a multi-label data set by name or from a file.

    The options from `labels` to `tag_separator` say how a file is read, and are refused with a name. One
    that is left out is worked out from the file; where the file is ambiguous, the error names the option.

    Parameters
    ----------
    source : str or Path
        The name of a built-in or catalogue set, or a file: CSV, TSV, Excel (.xlsx), Parquet, JSON, JSON
        Lines, ARFF, MATLAB, NumPy (.npz), fastText, LIBSVM or extreme-classification text, plain or packed as
        gzip, bzip2, xz or zip. Or a folder or zip of pictures, with one such table of their file names and
        labels, or a folder for each label. A name wins over a file that is called the same, but a `Path` is
        always a file or folder.

        The built-in sets are "yeast", "tickets", and the generated "spectra", "digits", "stripes" and
        "discs". A catalogue set, such as "enron", is downloaded once, into the folder that the environment
        variable MLOSR_DATA names, or else the user's cache folder. `mlosr fetch` lists them.
    labels : str or sequence of str, optional
        The label columns, each saying yes or no to one label; or a column of tags, or several to be pooled.
    n_labels : int, optional
        How many columns are labels: the first ones, or the last if negative. Give this or `labels`. With
        neither, the labels are those of a Mulan XML file beside an ARFF file, or those that the file
        declares, or its column named "tags" or "labels".
    text : str or sequence of str, default=()
        Columns to read as free text, whatever they look like.
    ignore : str or sequence of str, default=()
        Columns to leave out. Identifiers, dates and empty columns are left out unless they are given a role.
    categorical : str or sequence of str, default=()
        Columns to read as categories.
    numeric : str or sequence of str, default=()
        Columns to read as numbers. A cell that is no number is read as missing.
    date : str, optional
        The column of the rows' dates, where several could be. It is no feature, and a scan goes by it.
    sheet : str, optional
        The name of a workbook's sheet.
    header : bool, optional
        Whether the table's first row names the columns. If not, they are "column 1" onwards.
    skip_rows : int, optional
        How many lines of text, or rows of a sheet, stand above the table.
    delimiter : str, optional
        The character between the cells of a text table, or "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        The encoding of a text file, such as "cp1251".
    tag_separator : str, optional
        What stands between the tags in a cell, or "tab", "space" or "newline", or "none" if a cell is one
        tag. Several of the usual ones, as in ",;|", mean any one of them.
    encoder : {"dinov2", "colours"}, optional
        How pictures become features, unless their table has an embedding. "dinov2", the default for your own,
        is a pretrained network that sees what is in them; it downloads 88 MB on first use. "colours", the
        default for the set "image", sees only colour and coarse layout. For texts, see `Features`.
    n_rows : int, optional
        A generated set is made with this many rows. Any other is cut to at most this many, drawn at random
        but the same on every call, and kept in their order.
    noise : float, optional
        For a generated set only: the standard deviation of the noise in its features. By default the set's
        own, which is 0.02 or less.
    expect_blanks : bool, default=False
        Whether a row whose label columns are all blank has no label, as in the app. Otherwise it is refused.

    Returns
    -------
    Dataset
        Its X is as read, neither scaled nor encoded: `Features` turns it into numbers.

    Raises
    ------
    InputError
        If the set cannot be found, downloaded or read, or a file is ambiguous in a way that one of the
        options settles. The message gives the cause and the remedy.

    Warns
    -----
    UserWarning
        If the file can be read, but the result looks wrong. `mlosr info` shows all that was skipped or
        merged, and each column's role.

    Examples
    --------
    >>> load_dataset("yeast")
    <Dataset 'yeast': 2417 rows, 103 features, 14 labels>
    """
    if n_rows is not None:
        check_number("n_rows", n_rows, low=1, whole=True)
    options = options_of(
        labels=labels,
        n_labels=n_labels,
        text=text,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        date=date,
        sheet=sheet,
        header=header,
        skip_rows=skip_rows,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        tag_separator=tag_separator,
        encoder=encoder,
    )
    if noise is not None:
        check_number("noise", noise, low=0)
        if not _is_generated(source):
            raise InputError(f"noise applies to generated sets only, and {source} is not one. Leave it out.")
    if _is_generated(source) and options == ReadOptions():
        return BUILT_IN[str(source)].load(n_rows, noise)
    if is_named(source):
        return load_named(str(source), options, n_rows)
    reading = read_path(source, options, expect_blanks=expect_blanks)
    for warning in reading.warnings:
        warnings.warn(warning, UserWarning, stacklevel=2)
    return subsample(reading.data, n_rows)


def options_of(**given: Any) -> ReadOptions:
    """The options for reading from `load_dataset`'s arguments, where one name may stand for a list."""
    if unknown := given.keys() - {option.name for option in fields(ReadOptions)}:
        raise InputError(f"There is no option {unknown.pop()!r}. Use those of load_dataset.")
    given = {
        name: value for name, value in given.items() if value is not None or name not in ("labels", "date")
    }
    for name in given.keys() & COLUMN_OPTIONS:
        given[name] = _names(name, given[name])
    return ReadOptions(**given)


def is_named(source: object) -> bool:
    return isinstance(source, str) and (source in BUILT_IN or source in CATALOGUE)


def load_named(name: str, options: ReadOptions, n_rows: int | None = None) -> Dataset:
    has_photographs = name in CATALOGUE and CATALOGUE[name].row_view == "photo"
    if options != ReadOptions(encoder=options.encoder if has_photographs else None):
        raise InputError(
            f"{name} comes with its labels and roles. Give options for reading only with a file."
        )
    whole = BUILT_IN[name].load() if name in BUILT_IN else replace(read_catalogue_set(name), name=name)
    data = subsample(whole, n_rows)
    if options.encoder != NETWORK.name:
        return data
    from mlosr.data.photographs import with_network_features

    return with_network_features(data, sample_rows(len(whole.Y), len(data.Y)))


def read_path(
    source: str | Path, options: ReadOptions, *, like: Reading | None = None, expect_blanks: bool = False
) -> Reading:
    """`read_file` without guesses, for a file on disk, which may have a Mulan label list beside it.

    With `like`, the file is a new batch, whose labels are passed over.
    """
    path, table = _path_of(source), parse_path(source, options, like)
    are_labels_unsaid = like is None and options.labels is None and options.n_labels is None
    # The list outranks -C, which Weka's filters leave unchanged when they move columns.
    if are_labels_unsaid and _is_arff(path) and (label_list := label_list_beside(path)):
        options = replace(
            options, labels=tuple(read_label_list(read_bytes(label_list), label_list.name, table))
        )
    return assign_roles(
        table, options, guess=False, labelled=like is None, like=like, expect_blanks=expect_blanks
    )


def parse_path(source: str | Path, options: ReadOptions, like: Reading | None = None) -> Table:
    """The table in a file or folder on disk, before its columns have roles."""
    path = _path_of(source)
    return parse_file(read_file_or_folder(path), path.name, options, like)


def _path_of(source: str | Path) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The source is of type {type(source).__name__}. Pass a data set's name or a path.")
    if isinstance(source, str) and _is_meant_as_name(source):
        names = [*BUILT_IN, *CATALOGUE]
        near = difflib.get_close_matches(source.lower(), names)
        remedy = f"Did you mean {' or '.join(near)}?" if near else f"Use one of: {', '.join(names)}."
        raise InputError(f"There is no data set or file named {source!r}. {remedy}")
    path = Path(source)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def _names(keyword: str, names: str | Iterable[str]) -> tuple[str, ...]:
    if not isinstance(names, Iterable):
        raise InputError(f"{keyword} is {names!r}. Give a column's name, or a list of names.")
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _is_generated(source: object) -> bool:
    return isinstance(source, str) and source in BUILT_IN and BUILT_IN[source].generated


def _is_meant_as_name(source: str) -> bool:
    with looking_at(Path(source)):
        return not any(mark in source for mark in "./\\") and not Path(source).exists()


def _is_arff(path: Path) -> bool:
    return unpacked_name(path.name).suffix.lower() == ".arff"
