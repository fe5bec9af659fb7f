"""Dated files on the Scan page."""

import datetime
import io
from dataclasses import replace

import pandas as pd
import pytest

from mlosr.detection.scan import Backtest, Shift
from mlosr.scan import review
from tests.app.driver import give, sent, words
from tests.app.scanning import asks_before_leaving, choose, download, load, name, press, statuses
from tests.scan.tickets import with_batteries

ROWS = with_batteries()
CUT = datetime.date(2025, 1, 1)


def csv(rows):
    return rows.to_csv(index=False).encode()


def cut_at(app, day):
    assert not app.date_input(key="scan_since").set_value(day).run().exception
    return app


@pytest.fixture
def cut(visit):
    return press(cut_at(give(visit("scan"), csv(ROWS)), CUT), "scan_cut")


def test_older_rows_are_ticked_counted_and_kept(cut):
    assert "85 new rows" in words(cut.markdown)
    assert cut.table[0].value["Since"][0].endswith("2025-02-10")
    older = sent(press(cut, "older"), "scan_cards")
    assert older["ticked"] is None
    rows = [int(card["title"].removeprefix("Labelled row ")) - 1 for card in older["cards"]]
    assert set() < set(rows) <= {150, 151, 152}

    download(name(cut, "power"), "Review file")
    assert not asks_before_leaving(cut)
    assert sent(press(cut, "tick_older"), "scan_cards")["ticked"] == [85 + row for row in rows]
    assert asks_before_leaving(cut)
    label = f"Labelled file, with 24 accepted rows and {len(rows)} older row"
    kept = pd.read_csv(io.BytesIO(download(cut, label)))[:153]
    assert kept.index[kept["tags"].str.contains("power")].tolist() == sorted(rows)
    assert {card["title"][:3] for card in sent(press(cut, "back"), "scan_cards")["cards"]} == {"New"}


def test_decisions_wait_at_their_cut(cut):
    cut_at(name(cut, "power"), datetime.date(2025, 1, 10))
    assert statuses(cut) == ["undecided"]
    assert "decisions on the rows from 2025-01-01 on are not downloaded" in words(cut.warning)
    assert asks_before_leaving(cut)
    assert statuses(press(cut, "back_to_cut_0")) == ["power"]
    assert "decisions on the rows" not in words(cut.warning)


def test_a_review_file_leads_back_to_its_cut(cut, visit):
    saved = download(name(cut, "power"), "Review file")
    app = press(cut_at(give(visit("scan"), csv(ROWS)), datetime.date(2025, 1, 10)), "scan_cut")
    refusal = words(load(app, saved).error)
    assert "2025-01-01 or later" in refusal
    assert "“New from”" in refusal
    assert statuses(load(cut_at(app, CUT), saved)) == ["power"]


@pytest.mark.parametrize("n_files", [1, 2])
def test_unclear_dates_are_asked_about(visit, n_files):
    rows = ROWS.assign(date=ROWS["date"].dt.strftime("01/%m/%Y"), closed=ROWS["date"] + pd.Timedelta(days=40))
    app = give(visit("scan"), csv(rows if n_files == 1 else rows[:153]))
    if n_files == 2:
        give(app, csv(rows[153:]), "new.csv", box=1)
    assert "Name one with “Date column”" in words(app.warning)
    app.selectbox(key="scan_date").set_value("date").run()
    assert "Use “Day first” under “Order in dates”" in words(app.warning)
    app.selectbox(key="scan_day_first").set_value(True).run()
    if n_files == 1:
        press(cut_at(app, CUT), "scan_cut")
    assert not app.warning
    assert app.table[0].value["Since"][0].endswith("2025-02-01")
    assert app.selectbox(key="scan_day_first").value is True


def test_topics_that_stand_out_lead_and_every_change_of_share_is_drawn(visit, monkeypatch):
    def drifting(pair, encoder, scan_pair=review.scan_pair):
        findings = scan_pair(pair, encoder)
        scam, battery = findings.scan.candidates
        scan = replace(
            findings.scan,
            candidates=(replace(scam, stands_out=False, story_under=scam.nearest_label), battery),
            drifts=True,
            backtests=(Backtest(None, None, 150, 3),),
            shifts=tuple(Shift(f"<i>{number}", 0.1, 0.2, 0.01) for number in range(40)),
        )
        return replace(findings, scan=scan)

    monkeypatch.setattr(review, "scan_pair", drifting)
    app = visit("scan")
    first, usual = (table.value for table in app.table[:2])
    assert (first["Topic"].tolist(), usual["Topic"].tolist()) == (["2"], ["1"])
    assert "a new story under" in usual["Marked by"][0]
    assert app.pills(key="scan_choice").value == 2
    assert "decide on Topic 2" in words(choose(app, 0).markdown)
    assert "decide on" not in words(press(choose(app, 2), "dismiss").markdown)
    (chart,) = (one.proto.body for one in app.get("html") if "grew from" in one.proto.body)
    assert chart.count("&lt;i&gt;") == 40
