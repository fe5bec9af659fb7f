"""Reads the catalogue's sets, each in its publisher's own layout."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mlosr._core.arrays import stack_rows
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.reading import read_file
from mlosr.io.content import read_bytes, unpacked_name
from mlosr.io.options import ReadOptions

_ENRON_ITEM = re.compile(r"^([1-4])\.(\d+) (.+?)(?: \(.*\))? *$", re.MULTILINE)


def read_catalogue_set(name: str) -> Dataset:
    """A catalogue set, which is downloaded first if need be."""
    from mlosr.data.download import fetch

    entry, folder = CATALOGUE[name], fetch(name)
    paths = [folder / file.name for file in entry.files]
    if name == "banking":
        return _read_banking(paths)
    if name == "goemotions":
        return _read_goemotions(*paths)

    options = ReadOptions(n_labels=entry.n_labels if entry.labels_first else -entry.n_labels)
    parts = [
        read_file(read_bytes(path), path.name, options, guess=False).data
        for path in paths
        if unpacked_name(path.name).suffix in (".arff", ".mat")
    ]
    Xs = [part.X for part in parts]
    X = pd.concat(Xs, ignore_index=True) if isinstance(Xs[0], pd.DataFrame) else stack_rows(*Xs)
    data = replace(parts[0], X=X, Y=stack_rows(*(part.Y for part in parts)))
    if name == "enron":
        return replace(data, label_names=_enron_label_names(data.label_names, folder / "categories.txt"))
    return data


def _enron_label_names(codes: Iterable[str], categories: Path) -> tuple[str, ...]:
    """Each code with its description. C.C9 is taken for item 3.9, as the 53 codes match the 53 items."""
    descriptions = {}
    for section, item, description in _ENRON_ITEM.findall(categories.read_text(encoding="utf-8")):
        letter = "ABCD"[int(section) - 1]
        descriptions[f"{letter}.{letter}{item}"] = description
    return tuple(f"{code} {descriptions[code]}" for code in codes)


def _read_banking(folds: Sequence[Path]) -> Dataset:
    rows = [row for fold in folds for row in json.loads(fold.read_text(encoding="utf-8"))]
    intents = [row.get("intents", []) for row in rows]
    return _tagged_texts([row["text"] for row in rows], intents, sorted(set().union(*intents)))


def _read_goemotions(comments: Path, label_list: Path) -> Dataset:
    emotions = label_list.read_text(encoding="utf-8").split()
    with comments.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    tags = [[emotions[int(number)] for number in numbers.split(",")] for _, numbers, _ in rows]
    return _tagged_texts([text for text, _, _ in rows], tags, emotions)


def _tagged_texts(texts: list[str], tags: list[list[str]], label_names: list[str]) -> Dataset:
    columns = {name: column for column, name in enumerate(label_names)}
    Y = np.zeros((len(texts), len(label_names)), dtype=np.int64)
    for row, row_tags in enumerate(tags):
        for tag in row_tags:
            Y[row, columns[tag]] = 1
    return Dataset(pd.DataFrame({"text": texts}), Y, ("text",), tuple(label_names))
