"""The catalogue's two sets of raw text, each in its publisher's own layout."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mlosr.data.dataset import Dataset


def read_banking(folds: Sequence[Path]) -> Dataset:
    rows = [row for fold in folds for row in json.loads(fold.read_text(encoding="utf-8"))]
    intents = [row.get("intents", []) for row in rows]
    return _tagged_texts([row["text"] for row in rows], intents, sorted(set().union(*intents)))


def read_goemotions(comments: Path, label_list: Path) -> Dataset:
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
