"""Reads the catalogue's sets, each in its publisher's own layout."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mlosr._core.arrays import stack_rows
from mlosr.data.catalogue import CATALOGUE, Entry
from mlosr.data.dataset import Dataset
from mlosr.data.reading import read_file
from mlosr.io.content import read_bytes, unpacked_name
from mlosr.io.options import ReadOptions

_ENRON_ITEM = re.compile(r"^([1-4])\.(\d+) (.+?)(?: \(.*\))? *$", re.MULTILINE)
_MIN_PROJECTS_WITH_TAG = 20


def read_catalogue_set(name: str) -> Dataset:
    """A catalogue set, which is downloaded first if need be."""
    from mlosr.data.download import fetch
    from mlosr.data.photographs import read_photographs

    if CATALOGUE[name].row_view == "photo":
        data = read_photographs(name)
    else:
        entry, folder = CATALOGUE[name], fetch(name)
        paths = [folder / file.name for file in entry.files]
        data = _READERS[name](paths) if name in _READERS else _read_matrices(paths, entry)
    return replace(data, catalogue_name=name)


def _read_matrices(paths: Sequence[Path], entry: Entry) -> Dataset:
    """A set whose ARFF or MATLAB files are joined in order."""
    options = ReadOptions(n_labels=entry.n_labels if entry.labels_first else -entry.n_labels)
    parts = [
        read_file(read_bytes(path), path.name, options, guess=False).data
        for path in paths
        if unpacked_name(path.name).suffix in (".arff", ".mat")
    ]
    Xs = [part.X for part in parts]
    X = pd.concat(Xs, ignore_index=True) if isinstance(Xs[0], pd.DataFrame) else stack_rows(*Xs)
    return replace(parts[0], X=X, Y=stack_rows(*(part.Y for part in parts)))


def _read_enron(paths: Sequence[Path]) -> Dataset:
    data = _read_matrices(paths, CATALOGUE["enron"])
    categories = paths[0].with_name("categories.txt")
    return replace(data, label_names=_enron_label_names(data.label_names, categories))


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


def _read_banking77(halves: Sequence[Path]) -> Dataset:
    rows = pd.concat(pd.read_csv(half, keep_default_na=False) for half in halves)
    intents = rows["category"].tolist()
    return _tagged_texts(rows["text"].tolist(), [[intent] for intent in intents], sorted(set(intents)))


def _read_projects(paths: Sequence[Path]) -> Dataset:
    projects = json.loads(paths[0].read_text(encoding="utf-8"))
    counts = Counter(tag for project in projects for tag in set(project["tags"]))
    common = {tag for tag, count in counts.items() if count >= _MIN_PROJECTS_WITH_TAG}
    texts = [f"{project['title']}. {project['description']}" for project in projects]
    tags = [[tag for tag in project["tags"] if tag in common] for project in projects]
    return _tagged_texts(texts, tags, sorted(common))


def _read_goemotions(paths: Sequence[Path]) -> Dataset:
    comments, label_list = paths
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


_READERS: dict[str, Callable[[Sequence[Path]], Dataset]] = {
    "enron": _read_enron,
    "banking": _read_banking,
    "goemotions": _read_goemotions,
    "banking77": _read_banking77,
    "projects": _read_projects,
}
