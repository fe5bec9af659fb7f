"""The report: one HTML file that fetches nothing. Only its map needs scripts."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mlosr._core.wording import counted, listed
from mlosr.data.row_text import describe_row, label_names, row_view_of, shortened
from mlosr.detection import summary
from mlosr.drawing import scripts
from mlosr.drawing.cards import SHADING
from mlosr.drawing.markup import Markup, document, json_script, table, tag
from mlosr.scan.inputs import Pair
from mlosr.scan.report import charts, words
from mlosr.scan.report.values import as_dict
from mlosr.scan.report.words import Values
from mlosr.scan.row_map import ScanMap, cards, group_title, map_data, with_status
from mlosr.scan.state import ReviewState

_FOLDER = Path(__file__).parent
_ROWS_OF_A_TOPIC, _FEW_ROWS = 6, 3
_MOST_NAMES = 30
_LONGEST_FEATURE = 60


def as_html(state: ReviewState, rate: float) -> bytes:
    values, own_tags = as_dict(state, rate), state.pair.batch_tags.sentence()
    title = f"Scan of “{values['batch']['name']}” for new labels"
    return document(
        title,
        scripts.style_sheet(_FOLDER / "report.css"),
        tag("p", title, class_="aside"),
        _verdict(state, values),
        _topics(state, values),
        _usual_topics(state, values),
        _shifts(state),
        _section("The batch's own tags", tag("p", own_tags)) if own_tags else None,
        _map(state, values),
        _leads(state, values),
        _data(state.pair, values),
        _section("Method", tag("p", words.method(values))),
        tag("p", f"Made with mlosr {version('mlosr')}.", class_="aside"),
    )


def _section(heading: str, *content: Any) -> Markup:
    return tag("section", tag("h2", heading), content)


def _bullets(items: list[Any]) -> Markup | None:
    return tag("ul", (tag("li", item) for item in items)) if items else None


def _verdict(state: ReviewState, values: Values) -> Markup:
    cautions = _bullets(values["cautions"])
    pair, scan = state.pair, state.findings.scan
    return tag(
        "header",
        tag("h1", summary.headline(scan)),
        tag("p", words.compared(values, pair.since), " ", tag("b", words.finding(scan))),
        cautions and tag("div", tag("b", "Read with caution"), cautions, class_="cautions"),
        _overview(pair, _described(values, summary.standing_out(scan))),
        _bullets([words.acceptance(accepted) for accepted in values["accepted"]]),
        tag("p", words.strength(scan), class_="aside"),
    )


def _described(values: Values, numbers: Iterable[int]) -> list[Values]:
    return [values["candidates"][number - 1] for number in numbers]


def _overview(pair: Pair, topics: list[Values]) -> Markup | None:
    is_dated = any(topic["since"] for topic in topics)
    lines = [
        (
            tag("a", f"Topic {topic['number']}", href=f"#group-{topic['number']}"),
            f"{len(topic['rows']):,}",
            _features(pair, topic["top_features"][:4]),
            *[topic["since"]] * is_dated,
            words.status(topic),
        )
        for topic in topics
    ]
    return (
        table(["Topic", "Rows", "Set apart by", *["Since"] * is_dated, "Decision"], lines) if lines else None
    )


def _topics(state: ReviewState, values: Values) -> Markup | None:
    scan = state.findings.scan
    if topics := _described(values, summary.standing_out(scan)):
        heading = "Topics that stand out" if scan.drifts else "New topics"
        return _section(heading, (_group(state, topic, _ROWS_OF_A_TOPIC) for topic in topics))
    if not values["something_is_new"]:
        return None
    rows = summary.most_suspicious(scan)[: 2 * _ROWS_OF_A_TOPIC]
    return _section("The most unusual rows", _rows(state.pair, rows))


def _usual_topics(state: ReviewState, values: Values) -> Markup | None:
    if not (topics := _described(values, summary.usual(state.findings.scan))):
        return None
    groups = (_group(state, topic, _FEW_ROWS) for topic in topics)
    return _section(summary.USUAL, tag("p", summary.ABOUT_USUAL), groups)


def _leads(state: ReviewState, values: Values) -> Markup | None:
    if not values["leads"]:
        return None
    groups = (_group(state, group, _FEW_ROWS) for group in values["leads"])
    return _section(summary.LEADS, tag("p", summary.ABOUT_LEADS), groups)


def _group(state: ReviewState, group: Values, n_shown: int) -> Markup:
    scan, number = state.findings.scan, group["number"]
    found = summary.groups(scan)[number]
    rows = found.rows.tolist()
    kept = [row for row in rows if row not in state.decisions.unticked]
    facts = [f"{counted(len(rows), 'row')} (p = {group['p_value']:.2g})."]
    if len(kept) < len(rows):
        facts.append(f"The review took out {len(rows) - len(kept):,}.")
    if group["top_features"]:
        facts.append(f"Set apart by: {_features(state.pair, group['top_features'])}.")
    facts.append(words.history(group))
    return tag(
        "article",
        tag(
            "h3",
            group_title(scan, number),
            " ",
            tag("span", words.status(group), class_=group["status"]),
        ),
        tag("p", " ".join(facts)),
        charts.timeline(found) if found.since else None,
        _rows(state.pair, kept[:n_shown], "Typical rows", group["top_features"]) if kept else None,
        _older_rows(state.pair, found.older_rows[:_FEW_ROWS]) if number <= len(scan.candidates) else None,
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


def _older_rows(pair: Pair, rows: Sequence[int]) -> Markup | None:
    """Labelled rows under their numbers in the file, with their labels and any dates."""
    lines, data, dates = [], pair.labelled, pair.dates.values
    for row in rows:
        day = "" if dates is None or np.isnat(dates[row]) else f", {dates[row].astype('datetime64[D]')}"
        text = shortened(pair.labelled_texts[row], 320) if pair.labelled_texts else None
        content = (
            pair.labelled_file.picture_name(pair.labelled_rows[row])
            or text
            or describe_row(data, row, row_view_of(data), 8)
        )
        labels = tag("span", ", ".join(label_names(data.Y[row], data.label_names)), class_="aside")
        lines.append((f"{pair.labelled_rows[row] + 1}{day}", (content, " ", labels)))
    return table(["Labelled row", "The older rows most like it"], lines) if lines else None


def _shifts(state: ReviewState) -> Markup | None:
    if not (shifts := state.findings.scan.shifts):
        return None
    return _section(summary.SHIFTS, tag("p", charts.ABOUT_SHIFTS, class_="aside"), charts.shifts(shifts))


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
    if said := pair.compared.sentence():
        facts.append(said)
    if accuracy := values["prediction_accuracy"]:
        facts.append(f"The scan also predicts each new row's known labels. {accuracy}")
    return _section("What was compared", _bullets(facts))
