"""The batch's most suspicious rows, as data for ranked.js."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr.data.feature_columns import as_strings
from mlosr.detection import summary
from mlosr.scan.findings import Findings
from mlosr.scan.inputs import Pair
from mlosr.scan.row_map import group_title

SCRIPT = Path(__file__).with_name("ranked.js")
MOST_ROWS = 500


def table_data(pair: Pair, findings: Findings, rate: float, statuses: Mapping[int, str]) -> dict[str, Any]:
    """The headings, and each row's cells. `statuses` are those of the groups that have one."""
    scan = findings.scan
    top = summary.most_suspicious(scan)[:MOST_ROWS]
    group_of: dict[int, str] = {}
    for number, group in reversed(summary.groups(scan).items()):
        status = f"\n{statuses[number]}" if number in statuses else ""
        group_of |= dict.fromkeys(group.rows.tolist(), group_title(scan, number) + status)
    columns: list[tuple[str, list[Any]]] = [("Row", [str(row + 1) for row in pair.batch_rows[top]])]
    if name := pair.id_column:
        columns.append((name, as_strings(pair.batch_cells[name].iloc[top])))
    columns += [
        ("Score", [f"{score:.2f}" for score in scan.scores[top]]),
        ("p-value", [f"{p_value:.3f}" for p_value in rounded_up(scan.p_values[top])]),
        ("Flagged", ["yes" if is_flagged else "no" for is_flagged in scan.flagged(rate)[top]]),
        ("Group", [group_of.get(row, "") for row in top]),
        ("Best known labels", [_best_labels(findings, row) for row in top]),
    ]
    if pictures := pair.batch.pictures:
        columns.append(("Picture", [{"photo": base64.b64encode(pictures[row]).decode()} for row in top]))
    headings, cells = zip(*columns, ("Content", _contents(pair, top)), strict=True)
    return {"headings": headings, "rows": list(zip(*cells, strict=True))}


def rounded_up(p_values: Array) -> Array:
    """To three decimals, so that a row just past a false-alarm rate does not seem to be within it."""
    return np.ceil((1000 * p_values).round(9)) / 1000


def _best_labels(findings: Findings, row: int) -> str:
    lines = [f"{score:.2f}  {label}" for label, score in findings.predictions.best(row)]
    return "\n".join(lines) or "none is likely"


def _contents(pair: Pair, rows: list[int]) -> list[str]:
    """The rows' texts in full or, where they have none, their first values."""
    if pair.batch_texts and not pair.batch.pictures:
        return [pair.batch_texts[row] for row in rows]
    if not pair.has_text:
        return [pair.describe(row, 8) for row in rows]
    names = [column.name for column in pair.labelled_file.columns if column.role == "text"]
    texts = (as_strings(pair.batch.X[name].iloc[rows]) for name in names)
    return [" · ".join(filter(None, parts)) for parts in zip(*texts, strict=True)]
