import re
from unittest.mock import patch

import pytest

from mlosr import SLAN
from mlosr._core import memory
from mlosr.data.builtin import BUILT_IN
from mlosr.experiment.inspect import run as inspection
from mlosr.experiment.settings.kinds import Choice, Number
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.workbench.learn.view import LESSONS
from tests.app.driver import (
    PAGES,
    assert_finished,
    assert_shows_its_result,
    detectors,
    press,
    said,
    sent,
    words,
)
from tests.conftest import ROOT

SMALL = {"data.rows": "200"}


def choices():
    """Each option that is not a default, with a page that it changes."""
    pages = {"slan": "slan", "detect": "detect"}
    pages |= {"view.slan": "slan", "view.detect": "detect", "view.sweep": None}
    pages |= dict.fromkeys(["view.inspect", "view.cell"], "inspect_rows")
    pages |= dict.fromkeys(["lsmm", "metric", "view"], "lsmm")
    for name, parameter in PARAMETERS.items():
        page = pages.get(name, pages.get(name.split(".")[0]))
        if page and isinstance(parameter, Choice):
            yield from ((page, name, option) for option in parameter.options if option != parameter.default)


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("name", BUILT_IN)
def test_every_page_opens_on_a_result(visit, page, name):
    assert_shows_its_result(visit(page, {"data.name": name, **SMALL}), page)


@pytest.mark.usefixtures("catalogue_at_hand")
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("name", ["medical", "birds", "banking"])
def test_every_page_takes_words_tables_and_raw_text(visit, page, name):
    assert_shows_its_result(
        visit(page, {"data.name": name, "split.train_share": "0.2", "lsmm.max_iter": "2"}), page
    )


@pytest.mark.parametrize(("page", "name", "value"), list(choices()))
def test_every_choice_gives_a_result(visit, page, name, value):
    assert_shows_its_result(visit(page, SMALL | {name: value}), page)


@pytest.mark.parametrize("end", ["low", "high"])
@pytest.mark.parametrize(
    ("page", "sections"),
    [
        ("data", "data"),
        ("slan", "split"),
        ("overview", "features seed"),
        ("slan", "slan"),
        ("lsmm", "lsmm knn"),
        ("detect", "detect"),
        ("inspect_rows", "view"),
    ],
)
def test_a_page_draws_its_sliders_at_their_ends(visit, page, sections, end):
    """All at once. tests/experiment tries each by itself."""
    ends = {
        name: str(getattr(parameter, end))
        for name, parameter in PARAMETERS.items()
        if name.split(".")[0] in sections.split() and isinstance(parameter, Number)
    }
    assert_shows_its_result(visit(page, SMALL | ends), page)


@pytest.mark.parametrize("method", inspection.choices())
def test_discs_show_the_region_that_each_detector_rejects(visit, method):
    app = visit("inspect_rows", {"data.name": "discs", "detect.method": method, **SMALL})
    assert_shows_its_result(app, "inspect_rows")
    assert "Shaded: where" in words(app.caption)
    assert " scores it " in words(app.markdown)
    sliders = {name for name in ("slan.tau", "detect.false_alarms") if f"{name}.live" in app.session_state}
    assert sliders == {"slan.tau" if method == "vote" else "detect.false_alarms"}


@pytest.mark.parametrize(("view", "fits_slan"), [({}, False), ({"view.inspect": "votes"}, True)])
def test_inspect_fits_slan_only_to_show_it(visit, view, fits_slan):
    with patch.object(SLAN, "fit", autospec=True, side_effect=SLAN.fit) as fit:
        app = visit("inspect_rows", view | SMALL)
    assert "Batch detector scores it" in words(app.markdown)
    assert fit.called == fits_slan


@pytest.mark.parametrize("view", ["reasons", "rebuilt", "votes", "neighbours"])
@pytest.mark.parametrize(
    ("name", "kind"), [("digits", "tfidf"), ("spectra", "standardise"), ("stripes", "unit")]
)
def test_a_row_is_explained_whatever_the_features(visit, view, name, kind):
    features = {"features.kind": kind, "features.components": "5"}
    app = visit("inspect_rows", {"data.name": name, "view.inspect": view, **features, **SMALL})
    assert_shows_its_result(app, "inspect_rows")


@pytest.mark.parametrize(("name", "is_advised"), [("tickets", True), ("spectra", False)])
def test_a_vote_that_flags_nothing_says_where_to_go(visit, name, is_advised):
    assert ("Detect page" in said(visit("slan", {"data.name": name}))) == is_advised


def test_a_link_to_a_detector_that_this_server_lacks_says_so(visit):
    assert "no detector 'own-Gone'" in words(
        visit("inspect_rows", {"detect.method": "own-Gone", **SMALL}).warning
    )


def test_a_researchers_own_detector_joins_the_table(visit, monkeypatch):
    example = ROOT / "docs" / "examples" / "own_detector.py"
    name = re.search(r"class (\w+)", example.read_text(encoding="utf-8"))[1]
    monkeypatch.setenv("MLOSR_DETECTORS", f"{example}:{name}")
    assert name in detectors(visit("detect", SMALL))


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(
    "settings",
    [
        {"split.unknown": ""},
        {"split.protocol": "true", "split.batch_labels": "0"},
        {"features.components": "1"},
        {"data.rows": "100", "split.train_share": "0.2", "knn.n_neighbors": "50", "data.noise": "0"},
    ],
    ids=str,
)
def test_odd_experiments_give_a_result(visit, page, settings):
    assert_shows_its_result(visit(page, SMALL | settings), page)


@pytest.mark.parametrize(
    ("lesson", "name"), [(lesson, name) for lesson in LESSONS for name in LESSONS[lesson].controls]
)
def test_every_end_of_a_lessons_controls_gives_a_result(visit, lesson, name):
    parameter = PARAMETERS[name]
    for value in parameter.options if isinstance(parameter, Choice) else (parameter.low, parameter.high):
        assert_finished(visit("learn", {"learn.lesson": lesson, name: str(value)}))


def test_data_that_is_too_large_is_refused_with_a_subsample_on_offer(visit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "MEMORY_LIMIT", 1)
        app = visit("slan", {"data.name": "yeast", "seed": "11"})
    assert "of memory" in words(app.error)
    assert_shows_its_result(press(app, "Use a subsample of 1,208 rows"), "slan")
    assert app.number_input(key="data.sample").value == 1208


def test_one_known_label_stops_slan_but_not_lsmm(visit):
    settings = {
        "data.name": "discs",
        "split.unknown": ["East", "North-east", "North-west", "West", "South-west"],
    }
    assert "Make another label known" in words(visit("slan", settings).error)
    assert_shows_its_result(visit("lsmm", settings), "lsmm")


def test_a_split_with_too_little_names_the_label_and_leaves_the_sidebar(visit):
    app = visit(
        "data",
        {"data.name": "yeast", "split.unknown": [f"Class{n}" for n in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12)]},
    )
    assert "most to blame" in words(app.error)
    assert_shows_its_result(app.multiselect(key="split.unknown").set_value(["Class1"]).run(), "data")


def test_an_empty_graph_is_explained(visit):
    assert "graph is nearly empty" in words(
        visit("slan", {"features.kind": "unit", "slan.mu0": "10"}).warning
    )


def test_mistakes_in_the_address_are_named_until_a_setting_changes(visit):
    app = visit("slan", {"slan.tau": "high", "split.unknown": "Gone", "slan.beta": "0.37"})
    assert "slan.tau is 'high'" in words(app.warning)
    assert "no label 'Gone'" in words(app.warning)
    beta = sent(app, "slan.tau.live")["sliders"][3]
    assert beta["value"] == 0.37
    assert {0.2, 0.37, 0.5} < set(beta["stops"])
    assert not press(app, "Reset to the paper's values").warning


def test_another_data_set_opens_on_its_own_split(visit):
    app = visit("data", SMALL).selectbox(key="data.name").set_value("discs").run()
    assert app.multiselect(key="split.unknown").value == ["North-east"]
    assert app.slider(key="data.rows").value == 900


def test_the_papers_protocol_gives_its_table_1(visit, catalogue_at_hand):
    app = visit("data", {"data.name": "enron"}).toggle(key="split.protocol").set_value(True).run()
    assert app.table[1].value.iloc[0].tolist() == ["1,702", "1,001", "24", "3.124", "0.130", "548", "0.322"]
    assert app.selectbox(key="features.kind").value == "none"
    app.slider(key="split.batch_labels.shown").set_value(0).run()
    assert "**0** have" in words(app.markdown)


def test_buttons_set_the_papers_values(visit):
    app = press(visit("slan", {**SMALL, "slan.gamma": "1"}), "Reset to the paper's values")
    assert sent(app, "answer")["values"]["slan.gamma"] == 10
    app = press(visit("lsmm", SMALL), "Paper preset")
    assert [app.session_state[f"lsmm.{name}"] for name in ("init", "n_components", "max_iter")] == [
        "random",
        48,
        200,
    ]
    assert len(press(app, "Draw at random").multiselect(key="split.unknown").value) == 2


def test_a_failed_download_says_which_file_to_put_where(visit, monkeypatch, tmp_path):
    blocked = tmp_path / "a file"
    blocked.touch()
    monkeypatch.setenv("MLOSR_DATA", str(blocked))
    app = visit("overview", {"data.name": "scene"})
    assert str(blocked / "scene" / "Scene.arff.bz2") in words(app.error)
    assert_shows_its_result(app.selectbox(key="data.name").set_value("discs").run(), "overview")


@pytest.mark.usefixtures("catalogue_at_hand")
def test_banking77_opens_on_a_subsample_that_can_be_lifted(visit):
    app = visit("data")
    app.selectbox(key="data.name").set_value("banking77").run()
    assert app.number_input(key="data.sample").value == 3000
    assert "age_limit" in app.multiselect(key="split.unknown").value
    app.number_input(key="data.sample").set_value(0).run()
    assert app.table[1].value["Rows"].tolist() == ["13,083"]
