"""Dated files, and the labelled rows' own past as the yardstick."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import optimize

from mlosr import BatchDetector, Candidate, Features, InputError, load_dataset, scan_files
from mlosr.cli import main
from mlosr.scan.backtests import _is_burst
from mlosr.scan.topics import TopicSpace
from tests.scan.tickets import BATTERY, TOPICS, tickets, written

CUT = "2025-01-01"
OLDER = tickets(3, "2024-06-01", 3, BATTERY).assign(tags="crash")
BATTERIES = tickets(25, "2025-03-10", 2, BATTERY).assign(tags="battery")
ALL = pd.concat([tickets(300, "2024-03-07", 0), OLDER, tickets(100, CUT, 1), BATTERIES], ignore_index=True)


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    return scan_files(written(tmp_path_factory.mktemp("dated"), "all", ALL), since=CUT)


def test_a_topic_has_its_date_its_timeline_and_its_older_rows(review):
    (topic,) = review.to_dict()["candidates"]
    assert sorted(topic["rows"]) == list(range(404, 429))
    assert (topic["since"], topic["stands_out"]) == ("2025-03-10", True)
    assert set() < set(topic["older_rows"]) <= {301, 302, 303}
    march = ALL[ALL["date"].dt.to_period("M") == "2025-03"]
    expected = {"start": "2025-03-01", "n_rows": len(march), "share": (march["tags"] == "battery").mean()}
    assert expected in topic["timeline"]
    assert review.scan.candidates[0].since == datetime.date(2025, 3, 10)


def test_a_tag_that_only_later_rows_have_is_not_known(review):
    values = review.to_dict()
    assert values["labelled"]["labels"] == sorted(TOPICS)
    assert values["batch_tags"]["not_in_labelled"] == ["battery"]


@pytest.mark.parametrize(
    "spelling",
    [
        lambda dates: dates.dt.strftime("%d/%m/%Y %H:%M"),
        lambda dates: dates.dt.strftime("%m/%d/%y"),
        lambda dates: dates.dt.strftime("%a %b %d %Y %H:%M:%S GMT+0000 (GMT)"),
        lambda dates: dates.dt.strftime("%Y%m%d"),
        lambda dates: (dates - pd.Timestamp(0)).dt.total_seconds().astype(int),
        lambda dates: (dates - pd.Timestamp("1899-12-30")).dt.days,
    ],
)
def test_dates_may_have_any_spelling_and_rows_any_order(tmp_path, spelling):
    shuffled = ALL.sample(frac=1, random_state=0)
    path = written(tmp_path, "all", shuffled.assign(date=spelling(shuffled["date"])))
    (topic,) = scan_files(path, since=datetime.date(2025, 1, 1), date="date").to_dict()["candidates"]
    assert set(shuffled["tags"].iloc[np.array(topic["rows"]) - 1]) == {"battery"}
    assert topic["since"] == "2025-03-10"


def test_two_dated_files_give_the_same(review, tmp_path):
    is_old = ALL["date"] < CUT
    two = scan_files(written(tmp_path, "old", ALL[is_old]), written(tmp_path, "new", ALL[~is_old]))
    assert two.scan.candidates[0].timeline == review.scan.candidates[0].timeline


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.assign(date=table["date"].dt.strftime("01/%m/%Y")), {}, "day_first=True"),
        (lambda table: table.assign(closed=table["date"]), {}, "several columns of dates.*date='date'"),
        (lambda table: table.drop(columns="date"), {}, "no column that looks like dates"),
        (lambda table: table, {"since": "2030"}, "runs from 2024-03-07 to 2025-04-10, and has no row from"),
        (lambda table: table, {"since": "2024-03-09"}, "only 2 labelled rows before"),
        (lambda table: table, {"since": "01/02/2025"}, "day or the month"),
        (lambda table: table, {"since": "soon"}, "'soon' is no date"),
    ],
)
def test_what_is_unclear_is_asked(tmp_path, change, options, message):
    with pytest.raises(InputError, match=message):
        scan_files(written(tmp_path, "all", change(ALL)), **{"since": CUT} | options)


def test_older_rows_gain_the_label_in_place(review, tmp_path):
    path, kept, saved = written(tmp_path, "all", ALL), tmp_path / "kept.csv", tmp_path / "review.json"
    outputs = ["--save-labelled", str(kept), "--save-review", str(saved), "--json"]
    result = CliRunner().invoke(
        main, ["scan", str(path), "--since", CUT, "--accept", "1=power", "--with-older", *outputs]
    )
    older = sorted(review.scan.candidates[0].older_rows)
    assert json.loads(result.stdout)["accepted"][0]["older_rows"] == [row + 1 for row in older]
    expected = ALL["tags"].map(lambda tag: {tag}).tolist()
    for row in [*older, *range(403, 428)]:
        expected[row].add("power")
    data = load_dataset(kept)
    assert [set(np.array(data.label_names)[row == 1]) for row in data.Y] == expected
    assert scan_files(path, since=CUT, review=saved).accepted_older == {"power": older}


def test_older_rows_gain_the_label_beside_added_ones(tmp_path):
    is_old = ALL["date"] < CUT
    review = scan_files(written(tmp_path, "old", ALL[is_old]), written(tmp_path, "new", ALL[~is_old]))
    review.accept(1, "battery")
    review.tick_older([300, 301], "battery")
    review.untick_older(301, "battery")
    review.save_labelled(tmp_path / "kept.csv")
    tags = pd.read_csv(tmp_path / "kept.csv")["tags"].tolist()
    assert tags[300:] == ["crash; battery", "crash", "crash", *["battery"] * 25]


def with_a_story_each_period(n_periods):
    """In each period of 150 rows, 30 on billing also have words that no other period has."""
    table = tickets(150 * n_periods, "2020-01-01", 4)
    for period in range(n_periods):
        story = tickets(
            30, CUT, period, " ".join(f"{word}{'xyzvw'[period]}" for word in ["aa", "bb", "cc", "dd"])
        )
        rows = 150 * period + np.arange(0, 150, 5)
        billing = tickets(30, CUT, 9 + period, TOPICS["billing"])
        table.loc[rows, "text"] = (billing["text"] + " " + story["text"]).to_numpy()
        table.loc[rows, "tags"] = "billing"
    return table


@pytest.mark.parametrize("has_dates", [True, False])
def test_a_story_like_those_of_earlier_periods_does_not_stand_out_and_a_new_subject_does(tmp_path, has_dates):
    table = with_a_story_each_period(5).drop(columns=[] if has_dates else "date")
    old = written(tmp_path, "old", table[:600].sample(frac=1, random_state=0) if has_dates else table[:600])
    usual = scan_files(old, written(tmp_path, "usual", table[600:].drop(columns="tags"))).to_dict()
    assert [period["n_topics"] for period in usual["backtests"]] == [1, 1]
    assert [(one["stands_out"], one["story_under"]) for one in usual["candidates"]] == [(False, "billing")]
    assert not (usual["something_is_new"])
    assert not (usual["needs_review"])
    assert len(usual["flagged"]["rows"]) <= 0.15 * 150

    batch = pd.concat([table[600:], BATTERIES[list(table)]]).drop(columns="tags")
    unusual = scan_files(old, written(tmp_path, "unusual", batch)).to_dict()
    assert [one["stands_out"] for one in unusual["candidates"]] == [False, True]
    assert (unusual["ranking"], unusual["something_is_new"], unusual["needs_review"]) == ([2, 1], True, True)


@pytest.mark.parametrize("order", [None, "tags", "text"])
def test_a_shuffled_or_sorted_file_loses_nothing(tmp_path, order):
    table = with_a_story_each_period(5).drop(columns="date")
    old = table[:600].sort_values(order) if order else table[:600].sample(frac=1, random_state=0)
    scan = scan_files(written(tmp_path, "old", old), written(tmp_path, "new", table[600:])).scan
    alone = BatchDetector(features=Features()).fit(old["text"], old["tags"].str.get_dummies())
    assert [one.stands_out for one in scan.candidates] == [True]
    np.testing.assert_allclose(scan.p_values, alone.scan(table["text"][600:]).p_values)


def test_explained_is_a_non_negative_fit_on_the_labels_means():
    random = np.random.default_rng(0)
    Y, X = random.integers(2, size=(90, 3)), random.normal(size=(110, 8))
    X[:90, :3] += 3 * Y
    X[90:] += [2, 0, -1, 3, 0, 0, 0, 0]
    centred = X - X[:90].mean(axis=0)
    means, group = centred[:90].T @ Y / Y.sum(axis=0), centred[90:]
    fit = means @ optimize.lsq_linear(means, group.mean(axis=0), (0, np.inf), tol=1e-14).x
    products = (group @ group.T)[~np.eye(20, dtype=bool)]
    space = TopicSpace(BatchDetector().fit(X[:90], Y).analyse(X[90:]).rows)
    assert space.explained(np.arange(20)) == pytest.approx(fit @ fit / products.mean(), rel=1e-4)


@pytest.mark.slow
def test_on_a_real_link_blog_language_models_stand_out(shared):
    scan = scan_files(shared / "dated" / "simonw_links.csv", since="2022-01-01").scan
    first = scan.candidates[0]
    assert first.stands_out
    assert {"gpt", "openai"} <= set(first.top_features)
    # The tag generativeai is on 4 earlier rows, and in every month from June 2022 on.
    assert datetime.date(2022, 6, 1) <= first.since <= datetime.date(2022, 8, 31)
    assert any("mastodon" in topic.top_features for topic in scan.candidates)
    assert not any(name.isdigit() and len(name) == 4 for one in scan.candidates for name in one.top_features)


@pytest.mark.parametrize(
    ("rows", "expected"), [(range(20, 40), True), (range(80, 100), False), (range(0, 80, 4), False)]
)
def test_a_burst_is_short_and_over(rows, expected):
    dates = pd.date_range(CUT, periods=100).to_numpy()
    assert _is_burst(Candidate(np.array(rows), (), np.zeros(1)), dates) is expected


def with_a_backlog(blank=""):
    """Tagging stopped 150 rows before the cut, and the labels' shares never change."""
    table = pd.concat([tickets(450, "2023-10-09", 0), tickets(300, CUT, 1)], ignore_index=True)
    table.loc[300:, "text"] += " via portal"
    return table.assign(tags=table["tags"].mask(table.index.isin(range(300, 450)), blank)), table["tags"]


@pytest.mark.parametrize("has_indicators", [False, True])
@pytest.mark.parametrize("is_batch_tagged", [False, True])
def test_rows_that_nobody_tagged_teach_nothing_about_labels(tmp_path, has_indicators, is_batch_tagged):
    table, tags = with_a_backlog()
    table.loc[450:, "tags"] = tags[450:] if is_batch_tagged else ""
    if has_indicators:
        columns = tags.str.get_dummies().astype("Int64").mask(table["tags"] == "")
        table = table.drop(columns="tags").join(columns)
    review = scan_files(written(tmp_path, "all", table), since=CUT, labels=list(table)[2:])
    assert review.to_frame()["predicted_labels"].tolist() == tags[450:].tolist()
    assert review.scan.shifts == ()
    said = review.to_dict()["prediction_accuracy"]
    assert "On 300 distinct" in said
    assert "150 earlier rows without tags" in said
    # They still show what is not new.
    assert review.scan.candidates == ()


def test_a_change_of_share_is_measured_from_the_tagged_rows(tmp_path):
    table, tags = with_a_backlog()
    table.loc[450:, "tags"] = ""
    table.loc[450::2, "text"] = tickets(150, CUT, 5, TOPICS["refund"])["text"].to_numpy()
    table["text"] = table["text"].str.removesuffix(" via portal")
    shift = scan_files(written(tmp_path, "all", table), since=CUT).scan.shifts[0]
    assert (shift.label, shift.training_share) == ("refund", pytest.approx(np.mean(tags[:300] == "refund")))
    assert shift.batch_share == pytest.approx(0.5 + np.mean(tags[451::2] == "refund") / 2, abs=0.05)


def test_a_row_has_no_label_if_it_says_so_or_is_in_a_labelled_file(tmp_path):
    blank, none = with_a_backlog()[0], with_a_backlog("none")[0]
    cut = scan_files(written(tmp_path, "all", none), since=CUT)
    two = scan_files(written(tmp_path, "old", blank[:450]), written(tmp_path, "new", blank[450:]))
    assert cut.to_frame()["predicted_labels"].tolist() == two.to_frame()["predicted_labels"].tolist()
    assert "On 450 distinct" in cut.to_dict()["prediction_accuracy"]


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """An export with two columns of dates and some blank tags, and a review of it."""
    folder = tmp_path_factory.mktemp("reviewed")
    table = ALL.assign(closed=ALL["date"] + pd.Timedelta(days=40), date=ALL["date"].dt.strftime("01/%m/%Y"))
    path = written(folder, "all", table.assign(tags=table["tags"].replace("battery", "")))
    review = scan_files(path, since="01/02/2025", date="date", day_first=True)
    review.accept(1, "power")
    review.save(folder / "review.json")
    return path, folder / "review.json", review.accepted


def test_a_review_resumes_at_its_own_cut(reviewed):
    path, saved, accepted = reviewed
    assert scan_files(path, review=saved).accepted == accepted
    result = CliRunner().invoke(main, ["scan", str(path), "--review", str(saved), "--json"])
    assert "Restored the review in review.json, of the rows whose 'date' is 2025-02-01 or" in result.stderr
    assert len(json.loads(result.stdout)["accepted"][0]["rows"]) == len(accepted["power"])


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--since 2025-01-01 --day-first", "setting --since 2025-02-01."),
        ("--since 2025-02-01 --date closed", "setting --date date."),
        ("--blank-is-new --day-first", "setting --since 2025-02-01."),
    ],
)
def test_a_review_is_refused_at_another_cut(reviewed, flags, advice):
    path, saved, _ = reviewed
    before = saved.read_bytes()
    arguments = ["scan", str(path), *flags.split(), "--review", str(saved), "--save-review", str(saved)]
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, saved.read_bytes()) == (1, before)
    assert result.stderr.strip().endswith(advice)


def test_a_cut_does_not_carry_over_to_another_export(reviewed, tmp_path):
    path, saved, _ = reviewed
    later = written(tmp_path, "all", pd.read_csv(path)[:-1])
    result = CliRunner().invoke(main, ["scan", str(later), "--review", str(saved)])
    assert result.exit_code == 2
    assert "review.json holds no cut of all.csv" in result.stderr
    review = scan_files(later, since="2025-03-01", day_first=True, review=saved)
    assert review.accepted == {}
    review.save(tmp_path / "both.json")
    assert list(scan_files(path, review=tmp_path / "both.json").accepted) == ["power"]


def test_dates_written_as_numbers_draw_no_caution_once_the_file_is_cut_at_one(tmp_path):
    table = ALL.assign(date=(ALL["date"] - pd.Timestamp("1899-12-30")).dt.days)
    assert scan_files(written(tmp_path, "all", table), since=CUT).cautions == []
    with pytest.warns(UserWarning, match="Left out 'date'"):
        scan_files(written(tmp_path, "old", table[:303]), written(tmp_path, "new", table[303:]))
