"""The sweep, the pin and the method's page tell one story."""

import json
import re

import pytest

from mlosr._core.checks import InputError
from mlosr.data.reading import read_file
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.pins import make_pin, reopen
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.links import to_query
from mlosr.experiment.settings.parameters import SWEEPABLE
from mlosr.experiment.slan import run_slan
from mlosr.experiment.sweep.run import Sweep
from mlosr.experiment.uploads import Upload
from mlosr.io.options import ReadOptions
from mlosr.methods import METHODS, of_kind
from mlosr.workbench.sweep.plots import sweep_figure
from mlosr.workbench.sweep.view.sentences import current_setting, how_to_read, verdict
from tests.app.driver import go, press, scores, settings_of, words
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

SMALL = {"data.name": "stripes", "data.rows": 100, "lsmm.max_iter": 2, "sweep.splits": 2}


def open_sweep(visit, settings):
    app = visit("sweep", {name: str(value) for name, value in (SMALL | settings).items()})
    assert not app.error
    return app


def frames(app):
    """The centre of each frame in the picture, as the axes name it."""
    layout = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]
    axes = [axis for axis in "xy" if "ticktext" in layout[f"{axis}axis"]]
    return {
        shape["name"]: [
            float(layout[f"{axis}axis"]["ticktext"][round((shape[f"{axis}0"] + shape[f"{axis}1"]) / 2)])
            for axis in axes
        ]
        for shape in layout["shapes"]
    }


@pytest.mark.parametrize("learner", of_kind("metric learner"))
@pytest.mark.parametrize("name", SWEEPABLE)
def test_every_parameter_gives_one_figure_under_every_learner(name, learner):
    own = {"metric.learner": learner, "view.rows": "known", "slan.kernel": "linear", "seed": 3}
    before = experiment(SMALL | own | {"sweep.x": name})
    sweep = Sweep.of(before)
    assert make_pin(before.varied(sweep.needed), sweep.method).scores == sweep.run(sweep.current, 3)

    point = (sweep.values[name][2],)
    after = before.varied(sweep.settings_at(point))
    if name.startswith("slan."):
        run = run_slan(after)
        on_page = run.recognition_table()["SLAN"] | run.classification_table()["SLAN, all rows"]
    else:
        has_rank = learner in ("LIMIC", "LJE")
        is_shared = name == "knn.n_neighbors" or (has_rank and name in ("lsmm.n_components", "lsmm.max_iter"))
        title = of_kind("metric learner")[learner if is_shared else "LSMM"].title
        on_page = run_lsmm(after).table("known")[f"ML-kNN, {title}"]
    assert sweep.run(point, 3) == on_page
    assert make_pin(after, Sweep.of(after).method).scores == on_page
    assert Sweep.of(after).current == point


@pytest.mark.parametrize(
    ("learner", "name", "menu", "note"),
    [
        ("LJE", "knn.n_neighbors", "LJE K: neighbours", ""),
        ("LIMIC", "lsmm.n_components", "LIMIC Rank", ""),
        ("LJE", "lsmm.n_clusters", "LSMM C: clusters", "LJE has no C, so LSMM is swept."),
    ],
)
def test_the_best_points_figure_is_the_pins_and_the_pages(visit, learner, name, menu, note):
    app = open_sweep(visit, {"metric.learner": learner, "sweep.x": name, "view.rows": "known"})
    swept = menu.split()[0]
    assert menu in app.selectbox(key="sweep.x").options
    assert f"ML-kNN under {swept}'s metric, on the known-only test rows" in words(app.caption)
    assert note in words(app.caption) if note else "is swept" not in words(app.caption)
    best, own = re.findall(r"a mean of \S+, and \*\*(\S+)\*\* on your split", words(app.markdown))

    for label in ("Pin this run", "Apply the best point", "Pin this run"):
        press(app, label)
    assert "is swept" not in words(app.caption)
    pinned = app.table[0].value.set_index("Run").filter(like="Macro AUC", axis=0).iloc[0]
    assert (pinned.iloc[0][:5], pinned.iloc[-1][:5]) == (own, best)

    table = scores(go(app, "lsmm"), "classifiers")
    assert f"{table[f'ML-kNN, {swept}']['macro_auc']:.3f}" == best
    assert app.session_state["lsmm.partition"] == ("cluster" if note else "semantic")


@pytest.mark.parametrize(
    ("settings", "symbol"),
    [
        ({"sweep.x": "slan.tau", "sweep.metric": "macro_auc"}, "τ"),
        ({"sweep.x": "lsmm.lambda1", "lsmm.max_iter": 0}, "λ₁"),
    ],
)
def test_a_parameter_without_effect_has_no_best_value(visit, settings, symbol):
    app = open_sweep(visit, settings)
    assert f"**{symbol} has no effect** on Macro AUC, so no value is best" in words(app.markdown)
    assert "Apply the best point" not in [button.label for button in app.button]
    assert list(frames(app)) == ["Your setting"]


@pytest.mark.parametrize(("slope", "is_slight"), [(0.01, True), (0.3, False)])
def test_an_effect_smaller_than_the_luck_of_a_split_is_called_slight(slope, is_slight):
    sweep = Sweep.of(experiment(SMALL | {"sweep.x": "slan.tau"}))
    results = {(point, seed): {"auroc": 0.5 + slope * point[0] + 0.1 * seed} for point, seed in sweep.steps()}
    assert ("hardly matters" in verdict(sweep, results, "auroc")) == is_slight


def test_a_map_frames_the_best_cell_and_the_current_one_and_spares_an_idle_parameter(visit):
    own = {"lsmm.lambda1": 0.37, "knn.n_neighbors": 45, "lsmm.max_iter": 0}
    app = open_sweep(visit, own | {"sweep.x": "lsmm.lambda1", "sweep.y": "knn.n_neighbors"})
    base = experiment(SMALL | own)

    def total(k):
        runs = (run_lsmm(base.varied({"knn.n_neighbors": k, "seed": seed})) for seed in (0, 1))
        return sum(run.scores("learned")["macro_auc"] for run in runs)

    best = max([1, 2, 4, 7, 14, 26, 45, 50], key=total)
    assert frames(app) == {"Your setting": [0.37, 45], "Best": [0.37, best]}
    assert f"is at **K = {best}**" in words(app.markdown)
    assert "**λ₁ has no effect**" in words(app.markdown)
    press(app, "Apply the best point")
    assert [app.session_state[name] for name in own] == [0.37, best, 0]


@pytest.mark.parametrize("second", ["none", "slan.mu0"])
def test_a_point_with_one_split_has_no_spread(second):
    sweep = Sweep.of(experiment(SMALL | {"sweep.x": "slan.tau", "sweep.y": second, "sweep.splits": 3}))
    assert "nothing to compare" in verdict(sweep, {(sweep.current, 0): {"auroc": 0.6}}, "auroc")
    results = {(point, 0): {"auroc": 0.6} for point in sweep.points()}

    def shown():
        summary = sweep.summary(results, "auroc")
        return sweep_figure(sweep, summary, None, {}, None, "").data, how_to_read(sweep, summary, {})

    (_, points), caption = shown()
    assert set(points["hovertext"]) == {"0.600 on 1 split"}
    assert "the figure on one split" in caption
    assert "mean" not in current_setting(sweep, results, "auroc")

    results[sweep.current, 1] = {"auroc": 0.8}
    (band, points), caption = shown()
    assert set(points["hovertext"]) == {"0.600 on 1 split", "0.700 ± 0.141 on 2 splits"}
    assert "over 1 to 2 splits" in caption
    if second == "none":
        assert list(band["y"]) == pytest.approx([0.7 + 0.02**0.5, 0.7 - 0.02**0.5])
    else:
        assert set(points["text"]) == {".60", ".70±.14"}


@pytest.mark.parametrize("swept", ["slan.tau", "knn.n_neighbors"])
def test_the_address_gives_a_new_visitor_the_same_pins(visit, swept):
    app = press(open_sweep(visit, {"sweep.x": swept, "metric.learner": "LJE"}), "Pin this run")
    app.number_input(key="seed").set_value(4).run()
    table, link = press(app, "Pin this run").table[0].value, to_query(settings_of(app))
    assert list(table) == ["Run", "1", "2"]
    again = visit("sweep", link)
    assert again.table[0].value.equals(table)
    assert not settings_of(press(again, "Clear the pins")).only("pins").changed()


def test_a_damaged_pin_is_named_and_can_be_cleared(visit):
    app = open_sweep(visit, {"sweep.x": "slan.tau", "pins.slan": "v=1&slan.tau=7"})
    assert "A pinned run is not shown" in words(app.warning)
    assert not app.table
    assert not press(app, "Clear the pins").warning


def test_a_pin_on_an_upload_holds_none_of_its_rows_and_is_scored_on_no_other():
    def uploaded(step):
        rows = [f"{i * step % 17}.125,{i % 7}.5,{'abc'[i % 3]}|{'abc'[i % 2]}" for i in range(90)]
        upload = Upload(
            "own.csv",
            read_file("\n".join(["x,y,labels", *rows]).encode(), "own.csv", ReadOptions(), guess=True),
        )
        return Experiment.open(Settings({"data.name": "upload", "data.digest": upload.digest}), upload)

    pin = make_pin(uploaded(3), METHODS["slan"])
    assert ".125" not in pin.text
    assert reopen(pin.text, METHODS["slan"], uploaded(3)).scores == pytest.approx(pin.scores, nan_ok=True)
    for other in (uploaded(5), experiment(SMALL)):
        with pytest.raises(InputError, match="Give that file again"):
            reopen(pin.text, METHODS["slan"], other)
