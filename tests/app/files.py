"""Files for a visitor to upload."""

import numpy as np
import pandas as pd

from mlosr.data.reading import read_file
from mlosr.data.samples import tickets_file
from mlosr.experiment import Experiment, uploads
from mlosr.experiment.settings import Settings
from mlosr.io.options import ReadOptions

TICKETS = tickets_file("labelled").read_bytes()


NUMBERS = "x;y;kind;a;b;c\n" + "".join(
    f"{row % 7},5;{'' if row % 9 == 0 else row * row % 11};{'uv'[row % 2]};"
    f"{row % 2};{row % 3 // 2};{row % 5 // 4}\n"
    for row in range(90)
)


LABELS = ["a; b", "=c", "d", "e"]


def table(n_rows=160):
    """A file's cells. The first column tells each row's number."""
    random = np.random.default_rng(0)
    Y = (random.random((n_rows, 4)) < 0.35).astype(int)
    X = (Y @ random.normal(size=(4, 3)) + random.normal(size=(n_rows, 3))).round(2)
    cells = pd.DataFrame(X, columns=["x", "y", "z"]).join(pd.DataFrame(Y, columns=LABELS))
    cells.insert(0, "place", (np.arange(n_rows) + 1.5) / 1000)
    return cells


def changed(row, columns, value):
    cells = table().astype(object)
    cells.loc[row, columns] = value
    return cells.to_csv(index=False).encode()


def opened(content, settings=None, name="mine.csv"):
    upload = uploads.Upload(name, read_file(content, name, ReadOptions(), guess=True))
    named = {"data.name": "upload", "data.digest": upload.digest, "lsmm.max_iter": 2}
    return Experiment.open(Settings(named | (settings or {})), upload)


CLEAN = table().to_csv(index=False).encode()
