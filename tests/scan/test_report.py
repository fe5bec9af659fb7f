"""The report, the workbook's summary and the plain values."""

import base64
import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import openpyxl
import pandas as pd
import pytest

from mlosr import InputError, Review, load_dataset, scan_files
from mlosr.data.samples import tickets_file
from mlosr.detection.scan import Backtest, Shift
from mlosr.scan import report
from mlosr.scan.decisions import Decisions
from tests.io.pictures import album, colours_of, folder_of
from tests.scan.marked_up_files import LABEL, MARKUP, marked_up_review
from tests.scan.tickets import with_batteries, written

OLD, NEW = tickets_file("labelled"), tickets_file("new")


class Page(HTMLParser):
    """What a reader without scripts gets."""

    def __init__(self, content):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self.text += data


@pytest.fixture(scope="module")
def scanned():
    return scan_files(OLD, NEW, labels="tags", ignore="status").state


def review_of(scanned, **changes):
    findings = replace(scanned.findings, scan=replace(scanned.findings.scan, **changes))
    return Review(scanned.pair, findings, [Decisions()], inputs=[OLD, NEW])


def test_the_values_are_json_and_count_rows_from_one(scanned):
    review = review_of(scanned, shifts=(Shift("billing", 0.2, 0.4, 0.01),))
    review.accept(2, "battery")
    values, tickets = review.to_dict(), pd.read_csv(NEW)
    assert json.loads(json.dumps(values, allow_nan=False)) == values
    assert [(group["status"], group["label"]) for group in values["candidates"]] == [
        ("undecided", None),
        ("accepted", "battery"),
    ]
    (accepted,), answers = values["accepted"], pd.read_csv(tickets_file("answers"))["tags"]
    positions = [row - 1 for row in accepted["rows"]]
    assert answers[positions].str.contains("battery").mean() > 0.9
    assert accepted["ids"] == tickets["id"][positions].tolist()
    assert values["shifts"] == [
        {"label": "billing", "training_share": 0.2, "batch_share": 0.4, "p_value": 0.01, "is_counted": False}
    ]


def test_with_one_file_rows_are_numbered_as_in_that_file(tmp_path):
    both = pd.concat([pd.read_csv(OLD), pd.read_csv(NEW)], ignore_index=True)
    both.to_csv(tmp_path / "both.csv", index=False)
    group = scan_files(tmp_path / "both.csv", labels="tags", ignore="status").to_dict()["candidates"][0]
    assert group["ids"] == both["id"][[row - 1 for row in group["rows"]]].tolist()


def test_evidence_without_a_candidate_needs_review_until_its_leads_are_decided(scanned):
    review = review_of(scanned, candidates=())
    assert review.to_dict()["needs_review"]
    assert "The most unusual rows" in Page(report.as_html(review.state, 0.1)).text
    review.dismiss(range(1, len(review.scan.leads) + 1))
    assert not review.to_dict()["needs_review"]
    assert review_of(scanned, candidates=(), leads=()).to_dict()["needs_review"]
    assert not review_of(scanned, candidates=(), evidence_p_value=0.4).to_dict()["needs_review"]


def test_the_report_says_it_all_without_scripts_and_fetches_nothing(scanned, tmp_path):
    review = review_of(scanned, shifts=(Shift("billing", 0.2, 0.4, 0.01),), cautions=("Too few rows.",))
    stray, typical = review.scan.candidates[1].rows[:2]
    review.accept(2, "battery")
    review.dismiss(1)
    review.untick(stray)
    review.save_report(tmp_path / "report.html")
    page, tickets = Page((tmp_path / "report.html").read_bytes()), pd.read_csv(NEW)
    for expected in [
        "Something is new",
        "300 new rows",
        "600 labelled rows",
        "Topic 1 Dismissed",
        "Topic 2 Accepted as “battery”",
        "Lead 3 Undecided",
        "billing grew from 20% to about 40%",
        "Too few rows.",
        tickets["id"][typical] + tickets["text"][typical],
        scanned.findings.predictions.accuracy(),
    ]:
        assert expected in page.text
    assert tickets["id"][stray] not in page.text
    links = [own[name] for _, own in page.tags for name in ("src", "href") if name in own]
    assert all(link.startswith(("data:", "#")) for link in links)
    with pytest.raises(InputError, match=r"\.html"):
        review.save_report(tmp_path / "report.csv")


def test_pictures_are_shown_as_thumbnails(tmp_path):
    old = folder_of(album(["red", "green", "blue"] * 20), tmp_path / "old")
    new = folder_of(album(["red", "green", "blue"] * 8 + ["yellow"] * 12, 1, table=False), tmp_path / "new")
    page = Page(report.as_html(scan_files(old, new, labels="tags", encoder="colours", warn=False).state, 0.1))
    shown = [base64.b64decode(own["src"].partition(",")[2]) for tag, own in page.tags if tag == "img"]
    assert colours_of(shown[:6]) == ["yellow"] * 6


def test_the_workbook_has_the_rows_first_and_then_a_summary(scanned):
    state = review_of(scanned, shifts=(Shift("=1+1", 0.2, 0.4, 0.01),)).state
    sheets = pd.read_excel(
        io.BytesIO(report.workbook(state, 0.1)), sheet_name=None, header=None, engine="calamine"
    )
    assert list(sheets) == ["Scan", "Summary"]
    assert sheets["Scan"][0].tolist() == ["id", *pd.read_csv(NEW)["id"]]
    summary = dict(sheets["Summary"].to_numpy().reshape(-1, 2))
    assert summary["Verdict"].startswith("Something is new")
    assert "battery" in summary["Topic 2"]
    assert summary["Changed label"] == "=1+1 grew from 20% to about 40%."


def test_the_workbook_is_read_again_without_naming_a_sheet(scanned, tmp_path):
    (tmp_path / "out.xlsx").write_bytes(report.workbook(scanned, 0.1))
    assert len(load_dataset(tmp_path / "out.xlsx", labels="predicted_labels").Y) == 300


def test_the_users_text_stays_text(tmp_path):
    review = marked_up_review(tmp_path)
    content = report.as_html(review.state, 0.1)
    page, names = Page(content), [tag for tag, _ in Page(content).tags]
    assert not {"img", "i", "s", "u"}.intersection(names)
    assert names.count("script") == len(re.findall(b"</script", content)) == 2
    assert b"\x1b" not in content
    for text in (MARKUP, "=<i>T-", "<s>old", "<u>export", "\ufffd[31m", LABEL):
        assert text in page.text
    workbook = openpyxl.load_workbook(io.BytesIO(report.workbook(review.state, 0.1)))
    assert "f" not in {cell.data_type for sheet in workbook for row in sheet for cell in row}
    assert review.to_dict()["accepted"][0]["label"] == LABEL


def test_a_dated_topic_has_its_line_its_day_and_only_its_own_older_rows(tmp_path):
    rows = with_batteries()
    review = scan_files(written(tmp_path, "all", rows), since="2025-01-01")
    (topic,) = review.scan.candidates
    review.tick_older(topic.older_rows[0], "power")
    page = Page(report.as_html(review.state, 0.1))
    for expected in ["from 2025-01-01 on", "It took off on 2025-02-10", "1 older row accepted"]:
        assert expected in page.text
    assert [row for row in range(153) if rows["text"][row] in page.text] == sorted(topic.older_rows)
    line = next(own["d"] for _, own in page.tags if "L" in own.get("d", ""))
    heights = [100 - float(point.split(",")[1]) for point in line.partition("L")[2].split()]
    shares = [period.share for period in topic.timeline]
    assert heights == pytest.approx([100 * share / max(shares) for share in shares], abs=0.1)


@pytest.mark.parametrize("stands_out", [True, False])
def test_topics_that_are_usual_come_last_and_do_not_count_as_new(scanned, stands_out):
    scam, battery = scanned.findings.scan.candidates
    topics = (replace(scam, stands_out=False, story_under="export"), replace(battery, stands_out=stands_out))
    state = review_of(
        scanned, candidates=topics, drifts=True, backtests=(Backtest(None, None, 150, 3),)
    ).state
    said = Page(report.as_html(state, 0.1)).text
    verdict = (
        f"Of these, 1 stands out, on {len(battery.rows)} of the 300 new rows."
        if stands_out
        else "None stands out."
    )
    assert f"The batch has 2 new topics, where 1 earlier period brought 3. {verdict}" in said
    assert ("Something is new" in said) == stands_out
    assert (said.index("Topic 2 Undecided") < said.index("usual for this file", 300)) == stands_out
    assert "a new story under “export”" in said
    assert "seem to be enough" not in said
    sheet = pd.read_excel(io.BytesIO(report.workbook(state, 0.1)), "Summary", header=None, engine="calamine")
    summary = dict(sheet.to_numpy().reshape(-1, 2))
    assert summary["Verdict"].endswith(verdict)
    assert "a new story under “export”" in summary["Usual topic 1"]
