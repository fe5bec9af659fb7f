"""The report: one HTML file that fetches nothing. Only its map needs scripts."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mlosr._core.wording import counted, listed
from mlosr.data.row_text import shortened
from mlosr.detection import summary
from mlosr.drawing import scripts
from mlosr.drawing.cards import SHADING
from mlosr.scan.inputs import Pair
from mlosr.scan.report import words
from mlosr.scan.report.markup import Markup, json_script, table, tag
from mlosr.scan.report.values import as_dict
from mlosr.scan.report.words import Values
from mlosr.scan.row_map import ScanMap, cards, group_title, map_data, with_status
from mlosr.scan.state import ReviewState

_FOLDER = Path(__file__).parent
_FETCH_NOTHING = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline' data:"
)
_ROWS_OF_A_CANDIDATE, _ROWS_OF_A_LEAD = 6, 3
_MOST_NAMES = 30
_LONGEST_FEATURE = 60


def as_html(state: ReviewState, rate: float) -> bytes:
    values = as_dict(state, rate)
    title = f"Scan of “{values['batch']['name']}” for new labels"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_FETCH_NOTHING),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Markup(scripts.style_sheet(_FOLDER / "report.css"))),
    )
    body = tag(
        "body",
        tag("p", title, class_="aside"),
        _verdict(state, values),
        _candidates(state, values),
        _shifts(state),
        _section("The batch's own tags", tag("p", said))
        if (said := state.pair.batch_tags.sentence())
        else None,
        _map(state, values),
        _leads(state, values),
        _data(state.pair, values),
        _section("Method", tag("p", words.method(values))),
        tag("p", f"Made with mlosr {version('mlosr')}.", class_="aside"),
    )
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n".encode()


def _section(heading: str, *content: Any) -> Markup:
    return tag("section", tag("h2", heading), content)


def _bullets(items: list[Any]) -> Markup | None:
    return tag("ul", (tag("li", item) for item in items)) if items else None


def _verdict(state: ReviewState, values: Values) -> Markup:
    cautions = _bullets(values["cautions"])
    overview = [
        (
            tag("a", f"Candidate {group['number']}", href=f"#group-{group['number']}"),
            f"{len(group['rows']):,}",
            _features(state.pair, group["top_features"][:4]),
            words.status(group),
        )
        for group in values["candidates"]
    ]
    return tag(
        "header",
        tag("h1", summary.headline(state.findings.scan)),
        tag("p", words.compared(values), " ", tag("b", words.finding(values))),
        cautions and tag("div", tag("b", "Read with caution"), cautions, class_="cautions"),
        table(["Group", "Rows", "Set apart by", "Decision"], overview) if overview else None,
        _bullets([words.acceptance(accepted) for accepted in values["accepted"]]),
        tag("p", words.strength(values), class_="aside"),
    )


def _candidates(state: ReviewState, values: Values) -> Markup | None:
    if groups := values["candidates"]:
        return _section("Candidates", (_group(state, group, _ROWS_OF_A_CANDIDATE) for group in groups))
    if not values["something_is_new"]:
        return None
    rows = np.argsort(-state.findings.scan.scores, kind="stable")[: 2 * _ROWS_OF_A_CANDIDATE]
    return _section("The most unusual rows", _rows(state.pair, rows.tolist()))


def _leads(state: ReviewState, values: Values) -> Markup | None:
    if not values["leads"]:
        return None
    groups = (_group(state, group, _ROWS_OF_A_LEAD) for group in values["leads"])
    return _section(summary.LEADS, tag("p", summary.ABOUT_LEADS), groups)


def _group(state: ReviewState, group: Values, n_shown: int) -> Markup:
    scan, number = state.findings.scan, group["number"]
    rows = summary.groups(scan)[number].rows.tolist()
    kept = [row for row in rows if row not in state.decisions.unticked]
    facts = [f"{counted(len(rows), 'row')} (p = {group['p_value']:.2g})."]
    if len(kept) < len(rows):
        facts.append(f"The review took out {len(rows) - len(kept):,}.")
    if group["top_features"]:
        facts.append(f"Set apart by: {_features(state.pair, group['top_features'])}.")
    if group["nearest_label"]:
        facts.append(f"The nearest known label is “{group['nearest_label']}”.")
    return tag(
        "article",
        tag(
            "h3",
            group_title(scan, number),
            " ",
            tag("span", words.status(group), class_=group["status"]),
        ),
        tag("p", " ".join(facts)),
        _rows(state.pair, kept[:n_shown], "Typical rows", group["top_features"]) if kept else None,
        id=f"group-{number}",
    )


def _features(pair: Pair, names: list[str]) -> str:
    if pair.batch.pictures and not (pair.has_text or pair.batch_texts):
        return "how the pictures look"
    return ", ".join(shortened(name, _LONGEST_FEATURE) for name in names)


def _rows(pair: Pair, rows: list[int], heading: str = "Content", distinctive: Sequence[str] = ()) -> Markup:
    """Rows under the user's own ids, or else their numbers in the file."""
    column = pair.id_column
    names = [str(pair.batch_cells[column][row] if column else pair.batch_rows[row] + 1) for row in rows]
    if not pair.batch.pictures:
        return table(
            [column or "Row", heading],
            zip(names, (pair.describe(row, 8, distinctive) for row in rows), strict=True),
        )
    figures = []
    for row, card in zip(rows, cards(pair, rows), strict=True):
        versions = [card[kind] for kind in ("photo", "shaded") if kind in card]
        images = [tag("img", src=f"data:image/jpeg;base64,{version}", alt="") for version in versions]
        figures.append(tag("figure", images, tag("figcaption", pair.describe(row, 8))))
    key = tag("p", SHADING, class_="aside") if pair.batch.patches else None
    return tag("div", tag("div", figures, class_="pictures"), key)


def _shifts(state: ReviewState) -> Markup | None:
    changes = [
        (tag("b", shift.label), f" {summary.change(shift)} of the rows (p = {shift.p_value:.2g}).")
        for shift in state.findings.scan.shifts
    ]
    return _section(summary.SHIFTS, _bullets(changes)) if changes else None


def _map(state: ReviewState, values: Values) -> Markup:
    """Only the groups' rows have cards, so the report does not pass on the whole of both files."""
    pair, scan = state.pair, state.findings.scan
    row_map = ScanMap.of(pair, scan, state.findings.encoder)
    data = map_data(row_map, scan, values["false_alarm_rate"])
    described = zip(data["groups"], [*values["candidates"], *values["leads"]], strict=True)
    data["groups"] = [with_status(drawn, group["status"], group["label"]) for drawn, group in described]
    shown = cards(pair, (row for group in data["groups"] for row in group["rows"]))
    said = ["Each point is a row. Rows that are alike lie together; sizes and gaps mean little."]
    if len(row_map.ids) < row_map.n_new + row_map.n_labelled:
        said.append(f"Drawn is a sample of {len(row_map.ids):,} rows, which favours the named groups.")
    return _section(
        "Map",
        tag("div", tag("p", "Open this file in a web browser to see the map."), class_="drawing", id="map"),
        tag("p", " ".join([*said, words.flags(values)]), class_="aside"),
        json_script({"map": data, "cards": shown}, "map-data"),
        tag("script", type="module", src=scripts.address(_FOLDER / "report.js")),
    )


def _data(pair: Pair, values: Values) -> Markup:
    labels, features = pair.labelled.label_names, pair.labelled.feature_names
    facts = [f"{counted(len(labels), 'known label')}: {listed(labels, _MOST_NAMES)}."]
    if pair.labelled.pictures:
        facts.append(f"The pictures were compared by {counted(len(features), 'number')} each.")
    else:
        facts.append(f"Rows were compared by {counted(len(features), 'column')}: {listed(features)}.")
        if left_out := [column.name for column in pair.labelled_file.columns if column.role == "ignored"]:
            facts.append(f"Columns that were left out: {listed(left_out, _MOST_NAMES)}.")
    if accuracy := values["prediction_accuracy"]:
        facts.append(f"The scan also predicts each new row's known labels. {accuracy}")
    return _section("What was compared", _bullets(facts))
