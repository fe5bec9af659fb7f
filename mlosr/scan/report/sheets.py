"""The workbook: the scanned rows, and then a summary."""

import pandas as pd

from mlosr.data.reading import Reading
from mlosr.data.row_text import shortened
from mlosr.detection import summary
from mlosr.io.formats.delimited import read_delimited
from mlosr.io.writing.workbook import as_number, to_excel
from mlosr.scan.report import words
from mlosr.scan.report.values import as_dict
from mlosr.scan.state import ReviewState

_LONGEST_FEATURE = 200


def workbook(state: ReviewState, rate: float) -> bytes:
    table = _with_numbers(state.annotated(rate), state.pair.batch_file)
    return to_excel([list(table), *table.itertuples(index=False)], "Scan", _summary(state, rate))


def _with_numbers(annotated: pd.DataFrame, batch: Reading) -> pd.DataFrame:
    """The table with numbers in the columns that hold them, as delimited text has only texts."""
    for at, field in batch.table.fields.items() if batch.table.reader is read_delimited else ():
        name, role = batch.columns[at].name, batch.columns[at].role
        if field.numbers and name in annotated and role not in ("text", "tags"):
            decimal = next(iter(field.numbers)) if len(field.numbers) == 1 else batch.options.decimal or "."
            cells = [as_number(cell, decimal) for cell in annotated[name]]
            annotated[name] = pd.Series(cells, annotated.index, dtype=object)
    return annotated


def _summary(state: ReviewState, rate: float) -> list[tuple[str, str]]:
    values, scan = as_dict(state, rate), state.findings.scan
    sentences = [
        ("Verdict", f"{summary.headline(scan)}. {words.finding(scan)}"),
        ("Evidence", words.strength(scan)),
        ("Compared", words.compared(values, state.pair.since)),
        ("Set aside", state.pair.compared.sentence()),
        *(("Caution", caution) for caution in values["cautions"]),
        *(("Accepted", words.acceptance(accepted)) for accepted in values["accepted"]),
        *(_group("Topic", values["candidates"][number - 1]) for number in summary.standing_out(scan)),
        *(_group("Usual topic", values["candidates"][number - 1]) for number in summary.usual(scan)),
        *(_group("Unconfirmed lead", group) for group in values["leads"]),
        *(("Changed label", f"{shift.label} {summary.change(shift)}.") for shift in scan.shifts),
        ("The batch's own tags", state.pair.batch_tags.sentence()),
        ("Flags", words.flags(values)),
        ("Predicted labels", values["prediction_accuracy"]),
        ("Method", words.method(values)),
    ]
    return [(heading, sentence) for heading, sentence in sentences if sentence]


def _group(kind: str, group: words.Values) -> tuple[str, str]:
    features = ", ".join(shortened(feature, _LONGEST_FEATURE) for feature in group["top_features"])
    size = f"{len(group['rows']):,} rows (p = {group['p_value']:.2g})"
    return (
        f"{kind} {group['number']}",
        f"{words.status(group)}. {size}: {features}. {words.history(group)}".strip(),
    )
