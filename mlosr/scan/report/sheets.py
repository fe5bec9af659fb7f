"""The workbook: the scanned rows, and then a summary."""

from mlosr.detection import summary
from mlosr.io.spreadsheets import to_excel
from mlosr.scan.report import words
from mlosr.scan.report.values import as_dict
from mlosr.scan.state import ReviewState
from mlosr.workbench.experiment.row_text import shortened

_LONGEST_FEATURE = 200


def workbook(state: ReviewState, rate: float) -> bytes:
    return to_excel(state.annotated(rate), _summary(state, rate))


def _summary(state: ReviewState, rate: float) -> list[tuple[str, str]]:
    values, scan = as_dict(state, rate), state.findings.scan
    sentences = [
        ("Verdict", f"{summary.headline(scan)}. {words.finding(values)}"),
        ("Evidence", words.strength(values)),
        ("Compared", words.compared(values)),
        *(("Caution", caution) for caution in values["cautions"]),
        *(("Accepted", words.acceptance(accepted)) for accepted in values["accepted"]),
        *(_group("Candidate", group) for group in values["candidates"]),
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
    return (
        f"{kind} {group['number']}",
        f"{words.status(group)}. {len(group['rows']):,} rows (p = {group['p_value']:.2g}): {features}",
    )
