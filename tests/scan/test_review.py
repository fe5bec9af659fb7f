"""Deciding on a scan's groups, and the review file."""

import json

import numpy as np
import pandas as pd
import pytest

from mlosr import InputError, Review, scan_files
from mlosr.data.samples import tickets_file
from mlosr.scan.decisions import Decisions, GroupDecision
from tests.conftest import ROOT

OLD, NEW = tickets_file("labelled"), tickets_file("new")
OPTIONS = {"labels": "tags", "ignore": "status"}


@pytest.fixture(scope="module")
def scanned():
    return scan_files(OLD, NEW, **OPTIONS).state


@pytest.fixture
def review(scanned):
    return Review(scanned.pair, scanned.findings, [Decisions()], inputs=[OLD, NEW])


def rows_of(review, *numbers):
    groups = (*review.scan.candidates, *review.scan.leads)
    return sorted(int(row) for number in numbers for row in groups[number - 1].rows)


def test_groups_with_one_name_are_merged_and_a_known_name_keeps_its_spelling(review):
    review.accept(1, " scam ")
    review.accept(2, "SCAM")
    review.accept(3, "Export")
    assert review.accepted == {"export": rows_of(review, 3), "scam": rows_of(review, 1, 2)}
    assert review.undecided == []


def test_every_step_can_be_undone(review):
    stray, missed = rows_of(review, 1)[0], min(set(range(300)) - set(rows_of(review, 1, 2, 3)))
    steps = [
        lambda: review.untick(stray),
        lambda: review.accept(1, "scam"),
        lambda: review.tick(missed, "scam"),
        lambda: review.dismiss(2),
        lambda: review.accept(1, "phishing"),
        lambda: review.reopen(2),
    ]
    before = []
    for step in steps:
        before.append((review.accepted, review.undecided))
        step()
    assert review.accepted == {"phishing": sorted({*rows_of(review, 1), missed} - {stray})}
    for expected in [*reversed(before), before[0]]:
        review.undo()
        assert (review.accepted, review.undecided) == expected


def test_a_row_can_have_two_labels_and_lose_one(review):
    review.accept(1, "scam")
    review.accept(2, "battery")
    both = rows_of(review, 1)[0]
    review.tick(both, "battery")
    assert review.to_frame()["accepted_labels"][both] == "battery; scam"
    review.untick(both, "scam")
    assert review.to_frame()["accepted_labels"][both] == "battery"
    review.dismiss(2)
    assert list(review.accepted) == ["scam"]


def test_search_finds_the_rows_with_every_word(review):
    cells = pd.read_csv(NEW)
    has_both = cells["text"].str.contains("battery", case=False) & cells["text"].str.contains(
        "hot", case=False
    )
    assert sorted(review.search("HOT battery")) == list(cells.index[has_both]) != []
    assert review.search(cells["id"][7]) == [7]
    assert review.search("(.*") == []


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda review: review.accept([1, 9], "x"), "no topic or lead 9. Use a number from 1 to 3"),
        (lambda review: review.accept(1, " "), "no name"),
        (lambda review: review.tick([0, 300], "x"), "300"),
        (lambda review: review.more_like("x"), "No rows are accepted as 'x'"),
        (lambda review: review.save_labelled("kept.csv"), "No row is accepted"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(review, step, message):
    with pytest.raises(InputError, match=message):
        step(review)
    assert (review.accepted, review.undecided) == ({}, [1, 2])


def test_a_saved_review_is_restored_on_the_same_rows_however_they_are_saved_or_read(review, tmp_path):
    review.accept([1, 3], "scam")
    review.untick(rows_of(review, 3)[:2])
    review.tick(0, "battery")
    review.dismiss(2)
    review.save(tmp_path / "review.json")
    pd.read_csv(NEW, dtype=str).to_csv(tmp_path / "again.csv", sep=";", index=False, encoding="utf-16")
    again = scan_files(OLD, tmp_path / "again.csv", labels="tags", categorical="status", warn=False)
    assert again.load(tmp_path / "review.json").startswith("Restored")
    assert again.accepted == review.accepted


def test_a_stored_file_of_version_1_restores(review):
    review.load(ROOT / "tests/scan/review-v1.json")
    assert review.accepted == {"scam": [0, 1, 173]}
    assert review.undecided == [1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "settings"}, "not a review file"),
        ({"version": 2}, "has version 2, but this mlosr reads 1"),
        ({"unticked": [301]}, "names row 301, but its batch has 300"),
        (
            {"groups": [{"label": "x", "words": [], "rows": ["1"]}]},
            '"rows" is missing, or holds the wrong kind',
        ),
        ({"ticked": [{"row": 1, "label": ""}]}, "no name"),
        ({"labelled": {"digest": "0"}}, "against another labelled file"),
    ],
)
def test_a_review_file_that_does_not_fit_is_refused_with_the_cause(review, tmp_path, change, message):
    review.accept(1, "scam")
    review.save(path := tmp_path / "review.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        review.load(path)
    assert review.accepted == {"scam": rows_of(review, 1)}


def test_renaming_one_of_two_merged_groups_leaves_the_other(review):
    review.accept([1, 2], "scam")
    review.accept(2, "battery")
    assert review.accepted == {"battery": rows_of(review, 2), "scam": rows_of(review, 1)}


def with_decision(scanned, rows):
    return Review(scanned.pair, scanned.findings, [Decisions((GroupDecision(tuple(rows), "scam", ()),))])


def test_a_decision_that_now_covers_two_groups_is_changed_for_one_alone(scanned, review):
    renamed, reopened = (with_decision(scanned, rows_of(review, 1, 2)) for _ in range(2))
    renamed.accept(2, "battery")
    assert renamed.accepted == {"battery": rows_of(review, 2), "scam": rows_of(review, 1)}
    reopened.reopen(1)
    assert reopened.accepted == {"scam": rows_of(review, 2)}


def test_renaming_keeps_the_rows_that_were_accepted_when_the_group_had_others(scanned, review):
    rows = sorted([*rows_of(review, 1)[5:], *rows_of(review, 3)[:2]])
    changed = with_decision(scanned, rows)
    changed.accept(1, "phishing")
    assert changed.accepted == {"phishing": rows}


def test_a_label_that_no_group_has_is_renamed_and_reopened_by_its_name(scanned):
    review = with_decision(scanned, [0, 1])
    review.tick(7, "scam")
    review.rename("scam", "Scam")
    assert review.accepted == {"Scam": [0, 1, 7]}
    review.reopen("Scam")
    assert review.accepted == {}


def test_the_roles_of_one_month_apply_in_the_next(tmp_path):
    random = np.random.default_rng(0)
    for name, n_rows in ("old", 200), ("may", 100), ("june", 100):
        table = pd.DataFrame(random.normal(size=(n_rows, 4))).add_prefix("x")
        table["status"] = "closed" if name == "old" else "open"
        table.loc[:29, "x3"] += 0 if name == "old" else 9
        table.assign(kind=np.where(table["x0"] > 0, "up", "down")).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    old, may, june, saved = (tmp_path / name for name in ("old.csv", "may.csv", "june.csv", "review.json"))
    first = scan_files(old, may, labels="kind", ignore="status")
    first.dismiss(1)
    first.save(saved)
    loaded_later = scan_files(old, june, labels="kind", warn=False)
    loaded_later.load(saved)
    for later in (scan_files(old, june, review=saved), loaded_later):
        assert [group["status"] for group in later.to_dict()["candidates"]] == ["dismissed before"]
        assert later.cautions == []
