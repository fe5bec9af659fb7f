"""Nothing that the visitor chose is lost to a switch, an example or the Back button."""

import json

import pytest

from mlosr.experiment.settings.links import to_query
from tests.app.driver import give, go, press, settings_of, words
from tests.app.files import NUMBERS

OWN = {"data.rows": "200", "features.kind": "standardise", "split.train_share": "0.8", "slan.tau": "0.6"}
WAY_BACK = "Back to my experiment"


def set_protocol(app, *, on):
    return app.toggle(key="split.protocol").set_value(on).run()


@pytest.mark.parametrize("kind", ["standardise", "none"])
@pytest.mark.parametrize("by", ["switch", "button"])
def test_the_protocol_gives_back_what_it_borrowed(visit, by, kind):
    app = visit("data", OWN | {"features.kind": kind})
    own = settings_of(app)
    assert settings_of(set_protocol(app, on=True)) == own | {"split.protocol": True, "features.kind": "none"}
    app = set_protocol(app, on=False) if by == "switch" else press(app, "Choose them myself")
    assert settings_of(app) == own


def test_choices_made_under_the_protocol_stay(visit):
    app = press(set_protocol(visit("data", OWN), on=True), "Train on the paper's 60%")
    app.selectbox(key="features.kind").set_value("unit").run()
    after = settings_of(press(app, "Choose them myself"))
    assert (after["features.kind"], after["split.train_share"]) == ("unit", 0.6)


@pytest.mark.parametrize(("kind", "afterwards"), [("standardise", "standardise"), ("none", "auto")])
def test_a_link_under_the_protocol_keeps_its_features_and_share(visit, kind, afterwards):
    app = visit("data", OWN | {"split.protocol": "true", "features.kind": kind})
    assert (app.session_state["features.kind"], app.session_state["split.train_share"]) == (kind, 0.8)
    assert press(app, "Choose them myself").session_state["features.kind"] == afterwards


def test_examples_offer_the_way_back_to_each_experiment_of_the_visitors(visit):
    app = visit("overview", OWN)
    own = settings_of(app)
    assert WAY_BACK not in [button.label for button in app.button]
    press(app, "SLAN works")
    app.number_input(key="seed").set_value(5).run()
    second = settings_of(app)
    press(go(app, "overview"), "SLAN works")
    go(app, "learn").radio(key="learn.lesson").set_value("vote").run()
    assert press(app, "Open this in SLAN").session_state["seed"] == 0
    for expected in (second, own):
        assert settings_of(press(go(app, "slan"), WAY_BACK)) == expected | {"learn.lesson": "vote"}
    assert WAY_BACK not in [button.label for button in app.button]


def test_a_revealed_answer_stays_for_its_lesson_until_it_is_hidden_again(visit):
    app = visit("learn", {"learn.lesson": "metrics", "learn.hide": "true"})
    assert not app.latex
    assert press(app, "Reveal").latex
    assert app.radio(key="learn.pattern").set_value("fields").run().latex
    assert settings_of(app)["learn.hide"]
    assert not press(app, "Hide it again").latex
    assert app.toggle(key="learn.hide").set_value(False).run().latex


def test_play_ends_at_the_last_iteration(visit, monkeypatch):
    monkeypatch.setattr("mlosr.workbench.learn.view.metrics._SECONDS_A_FRAME", 0)
    app = press(visit("learn", {"learn.lesson": "metrics", "learn.iteration": "3"}), "Play")
    assert settings_of(app)["learn.iteration"] == 20
    assert "Play" in [button.label for button in app.button]


@pytest.mark.parametrize("by", ["button", "menu"])
def test_a_lessons_controls_come_from_its_link_and_stay_in_that_lesson(visit, by):
    app = visit(
        "learn", {"learn.lesson": "vote", "learn.tau": "0.3", "learn.row": "known", "slan.tau": "0.6"}
    )
    drawn = [json.loads(one.proto.json) for one in app.get("bidi_component")]
    assert [data["values"]["learn.tau"] for data in drawn if "vote" in data] == [0.3]
    if by == "button":
        press(app, "Next lesson")
    else:
        app.radio(key="learn.lesson").set_value("flatter").run()
    assert settings_of(app).only("learn", "slan").changed() == {"learn.lesson": "flatter", "slan.tau": 0.6}


def test_the_drawing_and_the_pins_outlast_lessons_examples_and_a_settings_file(visit):
    drawing = {"learn.preset": "islands", "learn.drawing": "3aabkkcuub", "learn.test_x": "7"}
    app = press(visit("slan", OWN | drawing), "Pin this run")

    def work():
        return [app.session_state[name] for name in (*drawing, "pins.slan")]

    made = work()
    assert (*made[:3], len(made[3])) == ("islands", "3aabkkcuub", 7, 1)
    go(app, "learn").radio(key="learn.lesson").set_value("vote").run()
    assert work() == made
    for page, label in [("learn", "Open this in SLAN"), ("overview", "SLAN works"), ("slan", WAY_BACK)]:
        press(go(app, page), label)
        assert work() == made
    app.session_state["away"] = True
    app.run().file_uploader(key="settings_file").upload("s.json", b'{"version": 1, "seed": 4}')
    app.session_state["away"] = True
    assert app.run().session_state["seed"] == 4
    assert work() == made


def test_going_back_takes_no_pin_away(visit):
    app = press(visit("slan", OWN), "Pin this run")
    app.query_params.clear()
    app.query_params.update(OWN | {"slan.tau": "0.5"})
    after = settings_of(app.run())
    assert (after["slan.tau"], len(after["pins.slan"])) == (0.5, 1)


def corrected_upload(visit):
    """A visitor who has left a column out, and the address from before they did."""
    app = give(visit("data", {"data.name": "upload"}), NUMBERS.encode())
    before = to_query(settings_of(app.multiselect(key="split.unknown").set_value(["c"]).run()))
    app.selectbox(key="data_column").set_value("kind").run()
    app.selectbox(key="data_role").set_value("ignored").run()
    return app, before


def test_a_correction_keeps_the_hidden_labels_and_outlasts_going_back(visit):
    app, before = corrected_upload(visit)
    corrected = settings_of(app)
    assert corrected["split.unknown"] == ("c",)
    assert corrected["data.digest"] != before["data.digest"][0]
    app.query_params.clear()
    app.query_params.update(before)
    assert settings_of(app.run()) == corrected
    assert "still read as you last chose" in words(app.warning)


def test_a_link_that_outranks_a_correction_says_so(visit):
    _, link = corrected_upload(visit)
    app = give(visit("scan", link), NUMBERS.encode())
    app.selectbox(key="labelled_column").set_value("kind").run()
    app.selectbox(key="labelled_role").set_value("ignored").run()
    assert "in place of your corrections" in words(go(app, "data").warning)
    assert app.session_state["data.digest"] == link["data.digest"][0]
