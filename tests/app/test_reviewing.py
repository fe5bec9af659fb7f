"""Deciding on the Scan page."""

import gc
import io
import weakref

import numpy as np
import pandas as pd
import pytest

from mlosr.data.samples import tickets_file
from mlosr.scan import inputs
from tests.app.driver import give, sent, words
from tests.app.files import TICKETS
from tests.app.scanning import (
    asks_before_leaving,
    choose,
    download,
    exports,
    load,
    name,
    press,
    statuses,
)
from tests.conftest import ROOT

BATCH = tickets_file("new").read_bytes()


@pytest.fixture
def own(visit):
    return give(give(visit("scan")), BATCH, "new.csv", box=1)


def test_each_decision_shows_in_the_table_and_on_the_map_and_can_be_undone(visit):
    app = name(visit("scan"), "scam")
    assert "decide on Topic 2" in words(app.markdown)
    press(choose(app, 2), "dismiss")
    assert statuses(app) == ["scam", "dismissed"]
    assert [group["words"] for group in sent(app, "map")["groups"][:2]] == ["1: ✓ scam", "2: dismissed"]
    assert sent(app, "scan_cards")["ticked"] is None
    assert statuses(press(app, "reopen")) == ["scam", "undecided"]
    assert statuses(app.selectbox(key="scan_existing_label").set_value("scam").run()) == ["scam", "scam"]
    assert statuses(name(app, "fraud")) == ["scam", "fraud"]
    assert statuses(app.selectbox(key="scan_existing_label").set_value("crash").run()) == ["scam", "crash"]
    seen = [statuses(press(app, "undo"))[1] for _ in range(6)]
    assert seen == ["fraud", "scam", "undecided", "dismissed", "undecided", "undecided"]
    assert app.button(key="undo").disabled
    assert "no name" in words(name(app, " ").error)


def test_every_row_can_be_read_found_and_ticked(visit):
    app = name(visit("scan"), "scam")
    accepted, texts = sent(app, "scan_cards")["ticked"], pd.read_csv(io.BytesIO(BATCH))["text"]
    suggested = [card["row"] for card in sent(press(app, "more"), "scan_cards")["cards"]]
    assert len(suggested) == 30
    assert not set(suggested) & set(accepted)
    found = sent(app.text_input(key="scan_search").set_value("REFUND").run(), "scan_cards")
    assert {card["row"] for card in found["cards"]} == set(
        texts.index[texts.str.contains("refund", case=False)]
    )
    assert found["label"] == "scam"
    assert set(found["ticked"]) == set(accepted) & {card["row"] for card in found["cards"]}

    session, rows = choose(app, 0).session_state["_reviews_of_samples"].page, []
    for page in range(sent(app, "scan_cards")["nPages"]):
        session.turn_to(page)
        rows += [card["row"] for card in sent(app.run(), "scan_cards")["cards"]]
    assert sorted(rows) == list(range(300))


def test_a_label_that_no_group_has_can_be_read_renamed_and_reopened(visit):
    app = name(choose(visit("scan"), 0), "rare")
    assert sent(app, "scan_cards")["label"] == "rare"
    app.session_state["_reviews_of_samples"].page.review.tick([4, 9], "rare")
    assert sent(choose(app.run(), "rare"), "scan_cards")["ticked"] == [4, 9]
    assert sent(name(app, "seldom"), "scan_cards")["label"] == "seldom"
    assert sent(app, "scan_cards")["ticked"] == [4, 9]
    assert len(sent(press(app, "reopen"), "scan_cards")["cards"]) == 60


def test_the_ranked_table_has_the_files_ids_and_whole_texts(visit):
    batch = pd.read_csv(io.BytesIO(BATCH))
    batch.loc[0, "text"] += " and <b>so</b> on" * 100
    app = give(give(visit("scan")), batch.to_csv(index=False).encode(), "new.csv", box=1)
    ranked = sent(app, "ranked")
    shown = pd.DataFrame(ranked["rows"], columns=ranked["headings"]).set_index("id")
    assert shown["Content"].to_dict() == batch.set_index("id")["text"].to_dict()
    best = shown["Best known labels"]
    assert best.str.match(r"\d\.\d\d  \w+|none is likely").all()
    assert best[shown["Content"].str.contains("refund") & shown["Group"].eq("")].str.contains("refund").all()
    assert app.session_state["_reviews_of_uploads"].page.findings.predictions.accuracy() in words(app.caption)


def test_decisions_outlast_a_slider_a_change_of_roles_and_another_page(own, monkeypatch):
    own.selectbox(key="scan_existing_label").set_value("crash").run()
    accepted = pd.read_csv(io.BytesIO(download(own, "Batch (CSV)")))["accepted_labels"]
    with monkeypatch.context() as patch:
        patch.setattr(inputs, "_cells_digest", lambda *_: pytest.fail("digested again"))
        own.session_state["detect.false_alarms"] = 0.3
        assert statuses(own.run())[0] == "crash"
    next(button for button in own.button if button.label == "Keep **status**").click().run()
    assert asks_before_leaving(own.switch_page(str(ROOT / "pages" / "learn.py")).run())
    own.switch_page(str(ROOT / "pages" / "scan.py")).run()
    assert pd.read_csv(io.BytesIO(download(own, "Batch (CSV)")))["accepted_labels"].equals(accepted)


def test_files_are_locked_while_decisions_would_go_with_them(own):
    def are_locked():
        back = next(button for button in own.button if button.label.startswith("Back to the sample"))
        return {box.disabled for box in [back, *own.file_uploader] if "review" not in box.label}

    assert are_locked() == {False}
    press(own, "dismiss")
    assert are_locked() == {True}
    assert "not downloaded" in words(exports(own).caption)
    download(own, "Review file")
    assert are_locked() == {False}
    assert not asks_before_leaving(own)

    name(own, "scam")
    session = own.session_state["_reviews_of_uploads"].page
    held = [weakref.ref(one) for one in (session.pair, session.pair.batch_file, session.progress)]
    del session
    own.checkbox(key="discard_decisions").check().run()
    next(button for button in own.button if button.label.startswith("Back to the sample")).click().run()
    gc.collect()
    assert [one() for one in held] == [None] * 3
    assert not asks_before_leaving(own)


def test_a_review_file_is_restored_recalled_or_refused(visit):
    review = download(press(choose(name(visit("scan"), "scam"), 2), "dismiss"), "Review file")
    app = load(visit("scan"), review)
    assert "Restored the review in review.json" in words(app.success)
    assert statuses(app) == ["scam", "dismissed"]
    assert not asks_before_leaving(app)
    assert "review.json" in words(load(app, b"{}").error)
    assert statuses(app) == ["scam", "dismissed"]

    give(give(app, TICKETS), b"".join(BATCH.splitlines(True)[:-20]), "later.csv", box=1)
    assert "another batch" in words(load(app, review).success)
    assert sorted(statuses(app)) == ["dismissed before", "undecided"]


def test_the_rows_of_a_topic_begin_with_the_columns_that_mark_it(visit):
    random = np.random.default_rng(0)
    old, new = (pd.DataFrame(random.normal(size=(n, 20))).add_prefix("gene") for n in (200, 150))
    old["tags"] = np.where(old["gene0"] > 0, "up", "down")
    new.loc[:39, "gene17"] += 9
    app = give(visit("scan"), old.to_csv(index=False).encode())
    app = give(app, new.to_csv(index=False).encode(), "new.csv", box=1)
    assert {card["text"].split(" = ")[0] for card in sent(app, "scan_cards")["cards"]} == {"gene17"}
    assert b"<td>gene17 = " in download(app, "Report")
