"""One way in for built-in sets, catalogue sets and files."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mlosr._core.arrays import stack_rows
from mlosr._core.checks import InputError, check_number
from mlosr.data.builtin import BUILT_IN
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.download import fetch
from mlosr.data.readers.content import read_bytes, unpacked_name
from mlosr.data.readers.enron import describe_codes
from mlosr.data.readers.formats import READERS, read_table
from mlosr.data.readers.labels import split_labels
from mlosr.data.readers.mulan import label_list_beside, read_label_list
from mlosr.data.readers.raw_text import read_banking, read_goemotions
from mlosr.data.readers.table import Table
from mlosr.data.splits import subsample


def load_dataset(
    source: str | Path,
    *,
    labels: str | Sequence[str] | None = None,
    n_labels: int | None = None,
    n_rows: int | None = None,
    noise: float | None = None,
) -> Dataset:
    """Load a multi-label data set by name or from a file.

    Parameters
    ----------
    source : str or Path
        The name of a built-in or catalogue set, or an ARFF or MATLAB file, which may be packed with gzip
        or bzip2. A `Path` is always a file. A catalogue set is downloaded once, into the folder that the
        environment variable MLOSR_DATA names, or else the user's cache folder.
    labels : str or sequence of str, optional
        The names of a file's label columns.
    n_labels : int, optional
        How many of a file's columns are labels: the first ones, or the last if negative. With neither
        option, an ARFF file's labels come from the Mulan XML file beside it, or else MEKA's -C option.
    n_rows : int, optional
        A generated set is made with this many rows. Any other is cut to a fixed random subsample of them.
    noise : float, optional
        For a generated set: the standard deviation of the noise in its features.

    Returns
    -------
    Dataset

    Raises
    ------
    ValueError
        If the set cannot be found, downloaded or read. The message gives the cause and the remedy.
    """
    if n_rows is not None:
        check_number("n_rows", n_rows, low=1, whole=True)
    if (
        isinstance(source, str)
        and source in BUILT_IN
        and BUILT_IN[source].generated
        and labels is n_labels is None
    ):
        check_number("noise", noise or 0, low=0)
        return BUILT_IN[source].load(n_rows, noise)
    if noise is not None:
        raise InputError(f"noise applies to generated sets only, and {source} is not one. Leave it out.")
    return subsample(_load_whole(source, labels, n_labels), n_rows)


def _load_whole(source: str | Path, labels: str | Sequence[str] | None, n_labels: int | None) -> Dataset:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"The source is of type {type(source).__name__}. Pass a data set's name or a path.")
    if isinstance(source, str) and (source in BUILT_IN or source in CATALOGUE):
        if labels is not None or n_labels is not None:
            raise InputError(f"{source} comes with its labels. Choose label columns only for a file.")
        return BUILT_IN[source].load() if source in BUILT_IN else replace(_read_named(source), name=source)
    if isinstance(source, str) and _is_meant_as_name(source):
        names = [*BUILT_IN, *CATALOGUE]
        near = difflib.get_close_matches(source.lower(), names)
        remedy = f"Did you mean {' or '.join(near)}?" if near else f"Use one of: {', '.join(names)}."
        raise InputError(f"There is no data set or file named {source!r}. {remedy}")
    path = Path(source)
    return _read_file(path.expanduser() if path.parts[:1] == ("~",) else path, labels, n_labels)


def _is_meant_as_name(source: str) -> bool:
    return not any(mark in source for mark in "./\\") and not Path(source).is_file()


def _read_file(path: Path, labels: str | Sequence[str] | None, n_labels: int | None) -> Dataset:
    table = read_table(read_bytes(path), path.name)
    if labels is None and n_labels is None:
        labels = _listed_labels(path, table)
    return split_labels(table, labels=labels, n_labels=n_labels)


def _listed_labels(path: Path, table: Table) -> list[str] | None:
    # The list outranks -C, which Weka's filters leave unchanged when they move columns.
    if unpacked_name(path.name).suffix.lower() == ".arff" and (label_list := label_list_beside(path)):
        return read_label_list(read_bytes(label_list), label_list.name, table)
    return None


def _read_named(name: str) -> Dataset:
    entry, folder = CATALOGUE[name], fetch(name)
    paths = [folder / file.name for file in entry.files]
    if name == "banking":
        return read_banking(paths)
    if name == "goemotions":
        return read_goemotions(*paths)

    parts = [
        read_table(read_bytes(path), path.name)
        for path in paths
        if unpacked_name(path.name).suffix in READERS
    ]
    table = replace(parts[0], cells=stack_rows(*(part.cells for part in parts)), lines=None)
    data = split_labels(table, n_labels=entry.n_labels if entry.labels_first else -entry.n_labels)
    if name == "enron":
        return replace(data, label_names=describe_codes(data.label_names, folder / "categories.txt"))
    return data
