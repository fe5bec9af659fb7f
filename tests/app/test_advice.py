"""A page's advice can be followed there, and its words agree with its figures."""

import re
from dataclasses import replace

import numpy as np
import pytest

from mlosr import LSMM, SLAN, BatchDetector, Dataset, InputError, baselines, open_set_split
from mlosr._core import memory
from mlosr._core.messages import worded
from mlosr.data.reading import read_file
from mlosr.detection.scan import Scan, rank_among
from mlosr.experiment import compare as comparing
from mlosr.experiment.detect import tie_cautions
from mlosr.experiment.inspect.run import decide, map_rows
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.links import to_query
from mlosr.experiment.slan import run_slan
from mlosr.frames import verdicts
from mlosr.frames.lsmm import sentences
from mlosr.io.options import ReadOptions
from mlosr.scan.findings import scan_pair
from mlosr.scan.inputs import Pair
from mlosr.workbench.compare import view as comparison
from mlosr.workbench.scan.ranked import rounded_up
from mlosr.workbench.shell import text
from mlosr.workbench.shell.reading_controls import as_control
from tests.app.driver import give, press, words
from tests.app.files import CLEAN, changed, opened
from tests.experiment import experiment


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"data.rows": 300, "split.train_share": 0.1}, "The training share is 0.1: raise it"),
        (
            {"data.name": "yeast", "split.unknown": ["Class12", "Class13", "Class3"], "data.sample": 600},
            "'Class3' is most",
        ),
        ({"data.name": "yeast", "split.protocol": True, "data.sample": 900, "seed": 2}, "Try another seed"),
    ],
)
def test_few_training_rows_are_blamed_on_their_cause(settings, advice):
    assert advice in experiment(settings).problem.cautions()[0]


def test_a_rare_label_is_not_blamed_for_a_split_that_fails():
    Y = np.column_stack([np.ones(100, int), np.arange(100) < 8])
    with pytest.raises(InputError, match=r"needed\. Raise train_size\.$"):
        open_set_split(Dataset(np.eye(100), Y, (), ("a", "b")), unknown_labels="b", train_size=0.1)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [({}, ["Lower"]), ({"lsmm.lambda1": 0.001}, []), ({"lsmm.max_iter": 0}, ["Raise"])],
)
def test_lambda1_is_to_be_lowered_only_where_that_can_help(settings, advice):
    assert re.findall("Lower|Raise", sentences.nearly_global(experiment(settings).metric_learner)) == advice


def test_where_there_is_little_to_gain_a_button_opens_stripes(visit):
    app = press(
        visit("lsmm", {"data.name": "discs", "data.rows": "400", "lsmm.max_iter": "1"}), "Try Stripes"
    )
    assert app.session_state["data.name"] == "stripes"
    assert "Try Stripes" not in [button.label for button in app.button]


def test_nobody_is_sent_to_the_rows_that_they_have():
    perfect, undefined = ({"macro_auc": auc, "average_precision": 1.0} for auc in (1.0, np.nan))
    assert "little to gain" in sentences.verdict("LSMM", perfect, perfect, Settings())
    for rows in ("all", "known"):
        said = sentences.verdict("LSMM", undefined, undefined, Settings({"view.rows": rows}))
        assert ("Score all" in said) == (rows == "known")


@pytest.mark.parametrize(
    ("gamma", "alpha", "ending"),
    [(10, 1, "Raise γ, or lower α."), (1000, 1, "Lower α."), (1000, 0.001, "rounds.")],
)
def test_slans_cautions_name_only_sliders_that_can_move(gamma, alpha, ending):
    with pytest.warns(UserWarning, match="nearly empty"):
        run = run_slan(
            experiment({"data.rows": 100, "slan.gamma": gamma, "slan.alpha": alpha, "slan.mu0": 10})
        )
    run.model.converged_ = False
    empty, unconverged = run.cautions()
    assert "nearly empty" in empty
    assert "Lower μ₀" in empty
    assert unconverged.endswith(ending)


@pytest.mark.parametrize(("share", "is_advised"), [("0.6", True), ("0.9", False)])
def test_the_training_share_is_not_to_be_raised_past_its_end(visit, share, is_advised):
    said = words(
        visit("data", {"data.rows": "200", "split.new_share": "0.99", "split.train_share": share}).caption
    )
    assert "out of reach" in said
    assert ("raise the training share" in said) == is_advised


@pytest.mark.parametrize(
    ("settings", "titles"),
    [
        ({"data.name": "discs"}, {"Dimension"}),
        ({"features.components": 2}, {"Dimension"}),
        ({"lsmm.n_components": 2}, {"t-SNE axis", "Dimension"}),
        ({"split.train_share": 0.9, "split.new_share": 0, "split.drift": 1}, {"PCA axis"}),
    ],
)
def test_axes_name_the_projection_that_was_run(settings, titles):
    small = experiment({"data.rows": 100, "lsmm.max_iter": 1} | settings)
    layouts = Embeddings(small.problem, small.metric_learner, 0, "tsne").panels().values()
    assert {layout.axis_titles()[0][:-2] for layout in layouts} == titles
    assert ("t-SNE" in map_rows(small.problem, "tsne").axis_titles[0]) == ("t-SNE axis" in titles)


def test_a_rounded_figure_stays_on_its_side_of_the_threshold():
    for n_known in range(1, 3000, 7):
        for p in np.array([1, n_known // 10, n_known // 10 + 1]).clip(1) / n_known:
            shown = float(text.beside(p, 0.1, 1, as_percent=True).removesuffix("%"))
            assert shown > 0
            assert (shown > 10) == (p > 0.1)
    assert [text.beside(score, 1, 2) for score in (0, 0.999, 1.0004, 1.5)] == [
        "0.00",
        "1.00",
        "1.0004",
        "1.50",
    ]
    assert [text.percent(share) for share in (0, 0.004, 0.996, 1)] == ["0%", "under 1%", "over 99%", "100%"]
    assert rounded_up(np.array([0.07, 0.1, 0.1004, 0.0002])).tolist() == [0.07, 0.1, 0.101, 0.001]
    assert verdicts.quality(0.849) == verdicts.quality(0.851) != verdicts.quality(0.844)


def test_with_nothing_to_find_no_flags_are_told_from_a_few():
    said = [
        verdicts.detection("SLAN", {"false_alarm_rate": rate}, np.zeros(500, bool)) for rate in (0, 0.002)
    ]
    assert said[0].endswith("flags **0%** of the rows, all of which are known.")
    assert said[1].endswith("flags **under 1%** of the rows, all of which are known.")


def test_a_tie_that_keeps_a_detector_from_the_rate_is_named():
    known, new = np.random.default_rng(0).random((2, 300))

    def cautions(top, rate):
        scores = new.clip(max=top)
        return tie_cautions(
            "Forest", Scan(scores=scores, p_values=rank_among(scores, known.clip(max=top))), rate
        )

    (said,) = cautions(0.7, 0.1)
    assert f"gives {np.sum(new >= 0.7)} of the 300 test rows the same score" in said
    limit = float(re.search(r"no row at any rate below ([\d.]+)%", said)[1])
    assert limit == pytest.approx(100 * np.mean(known >= 0.7), abs=0.4)
    assert not cautions(0.7, 0.5)
    assert not any(cautions(1, rate) for rate in np.arange(1, 51) / 100)


def test_inspect_says_that_muenlforest_cannot_follow_the_slider_on_slashdot(visit, catalogue_at_hand):
    tied = {"data.name": "slashdot", "data.sample": 400, "seed": 2, "detect.method": "muenlforest"}
    assert not decide(experiment(tied), "muenlforest").flagged.any()
    assert "cannot follow the false alarms" in words(visit("inspect_rows", to_query(Settings(tied))).warning)


@pytest.mark.parametrize(
    "estimator",
    [
        SLAN,
        LSMM,
        BatchDetector,
        baselines.LIFT,
        baselines.LIMIC,
        baselines.LJE,
        baselines.MuENLForest,
        baselines.HOMI,
    ],
)
def test_a_fit_that_is_too_large_names_no_argument_on_a_page(estimator, monkeypatch):
    data = opened(CLEAN).source.data
    monkeypatch.setattr(memory, "MEMORY_LIMIT", 1)
    with pytest.raises(memory.TooLargeError) as refusal:
        estimator().fit(data.X, data.Y).scan(data.X + 1)
    assert not re.search(r"_|ratio|\"auto\"|, \.", worded(refusal.value.message, as_control))


@pytest.mark.parametrize("estimator", [SLAN, LSMM, BatchDetector])
def test_too_few_rows_are_not_called_x_on_a_page(estimator):
    with pytest.raises(InputError) as refusal:
        estimator().fit([[1.0, 2.0]], [[1, 0]])
    assert not re.search(r"\bX\b|Pass", worded(refusal.value.message, as_control))


def test_a_refused_value_is_named_by_its_row_in_the_file():
    whole = opened(CLEAN, {"features.kind": "tfidf", "data.sample": 50})
    with pytest.raises(InputError, match="Under Features, choose Standardised") as refusal:
        whole.problem  # noqa: B018
    row, value, column = re.match(r"Row (\d+) of mine has (\S+) in '(\w)'", str(refusal.value)).groups()
    data = whole.upload.reading.data
    assert data.X[int(row) - 1, data.feature_names.index(column)] == float(value) < 0


@pytest.mark.parametrize("faulty", [0, 1])
def test_a_scan_names_the_file_and_row_of_a_refused_value(faulty):
    files = [read_file(CLEAN, name, ReadOptions(), guess=True) for name in ("old.csv", "new.csv")]
    X = files[faulty].data.X.copy()
    X[41, 2] = 1e200
    files[faulty] = replace(files[faulty], data=replace(files[faulty].data, X=X))
    with pytest.raises(InputError, match=rf"^Row 42 of {files[faulty].data.name} has 1e\+200 in 'y'"):
        scan_pair(Pair.of(*files), None)


def test_beating_the_paper_is_set_beside_the_other_methods():
    stored = comparing.stored_comparison("slan")
    precision, f = (
        comparison.verdict("slan", comparing.shown_part(stored, metric, batch), metric)
        for metric, batch in (("average_precision", "none"), ("f_measure", "all"))
    )
    assert "the other methods are better than **all 26** of their published figures" in precision
    assert "better than 11 of their 27 published figures, and worse than 10." in f


def test_a_live_comparison_ends_with_a_table_or_a_reason(visit):
    app = visit("compare", {"data.rows": "200", "split.drift": "1"})
    assert not app.sidebar.multiselect
    assert "Test rows:" not in words(app.sidebar.caption)
    app.multiselect(key="methods_slan").set_value(["OC-SVM"]).run().button(key="run").click().run()
    assert list(app.table[1].value["Method"]) == [r"OC\-SVM"]
    assert "These methods have no Average precision here" in words(app.caption)

    app = give(visit("compare", {"data.name": "upload"}), changed(slice(None), "x", 1e200))
    app.multiselect(key="methods_slan").set_value(["OC-SVM", "iForest"]).run().button(key="run").click().run()
    assert "No method gave a figure" in words(app.info)
    assert "OC-SVM, iForest failed. mine has 1e+200 in " in words(app.warning)

    app = visit("compare", {"data.name": "tickets", "data.sample": "60"}).button(key="run").click().run()
    assert words(app.error).endswith("Choose the other paper, or another data set.")
