"""`mlosr info`."""

import csv
import json
from typing import TYPE_CHECKING

import click

from mlosr.cli.console import progress_bar

if TYPE_CHECKING:
    from mlosr.data.dataset import Dataset


@click.command()
@click.argument("source", metavar="DATA")
@click.option("--labels", multiple=True, metavar="NAMES", help="The label columns, separated by commas.")
@click.option(
    "--n-labels", type=int, metavar="N", help="The first N columns are labels; -N means the last N."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(source: str, labels: tuple[str, ...], n_labels: int | None, as_json: bool) -> None:
    """Show how a data set or a file is read."""
    from mlosr.data.loading import load_dataset

    names = [name.strip() for row in csv.reader(labels, skipinitialspace=True) for name in row]
    with progress_bar():
        data = load_dataset(source, labels=names if labels else None, n_labels=n_labels)
    counts = dict(zip(data.label_names, data.Y.sum(axis=0).tolist(), strict=True))
    n_rows, n_features = data.X.shape
    content = _content_digest(data)
    if as_json:
        summary = {"rows": n_rows, "features": n_features, "labels": counts, "digest": content}
        click.echo(json.dumps(summary, indent=2))
        return
    click.echo(f"{data.name}: {n_rows:,} rows, {n_features:,} features, {len(counts):,} labels")
    click.echo(f"digest: {content}\n\n{'rows':>9}  label")
    for label, count in counts.items():
        click.echo(f"{count:>9,}  {label if label.isprintable() else repr(label)}")


def _content_digest(data: "Dataset") -> str:
    """Covers names and values, but not the file's name or whether the numbers are stored densely."""
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from mlosr._core.digest import digest

    numbers, words = data.X, {}
    if isinstance(numbers, pd.DataFrame):
        for name, column in numbers.select_dtypes(exclude=["number", "bool"]).items():
            words[name] = [None if pd.isna(value) else str(value) for value in column]
        numbers = numbers.drop(columns=list(words)).to_numpy(dtype=np.float64)
    cells = sparse.csr_array(numbers, dtype=np.float64, copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    # NaN has many bit patterns.
    values = np.where(np.isnan(cells.data), np.nan, cells.data)
    layout = cells.indptr.astype(np.int64), cells.indices.astype(np.int64)
    return digest((data.feature_names, data.label_names, layout, values, words, data.Y))
