from urllib.parse import parse_qs, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlosr import LSMM, SLAN
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.kinds import Choice, Names, Number, Switch
from mlosr.experiment.settings.links import from_query, to_query
from mlosr.experiment.settings.parameters import PARAMETERS
from tests.experiment import experiment


def values(parameter):
    if isinstance(parameter, Number):
        return (st.integers if parameter.whole else st.floats)(parameter.low, parameter.high)
    if isinstance(parameter, Choice):
        return st.sampled_from(list(parameter.options))
    if isinstance(parameter, Names):
        return st.lists(st.text(min_size=1), max_size=3)
    return st.booleans() if isinstance(parameter, Switch) else st.text(min_size=1)


@given(
    st.fixed_dictionaries({}, optional={name: values(parameter) for name, parameter in PARAMETERS.items()})
)
def test_a_link_holds_the_settings_exactly(chosen):
    settings = Settings(chosen)
    query = parse_qs(urlencode(to_query(settings), doseq=True), keep_blank_values=True)
    assert from_query(query) == (settings, [])


def test_the_defaults_that_version_1_links_omit_never_change():
    frozen = {
        "data.name": "spectra",
        "data.sample": 0,
        "split.train_share": 0.6,
        "split.protocol": False,
        "split.batch_labels": None,
        "features.kind": "auto",
        "features.components": 0,
        "seed": 0,
        "slan.tau": 0.8,
        "slan.mu0": 0.1,
        "slan.alpha": 0.1,
        "slan.beta": 0.1,
        "slan.gamma": 10,
        "slan.mu1": 0.1,
        "slan.kernel_width": 1,
        "slan.kernel": "rbf",
        "lsmm.partition": "semantic",
        "lsmm.lambda1": 100,
        "lsmm.lambda2": 0.001,
        "lsmm.alpha": 0.4,
        "lsmm.gamma": 2,
        "lsmm.n_targets": 20,
        "lsmm.n_imposters": 20,
        "lsmm.n_clusters": 3,
        "lsmm.n_components": 32,
        "lsmm.max_iter": 40,
        "lsmm.init": "pca",
        "metric.learner": "LSMM",
        "knn.n_neighbors": 10,
        "detect.false_alarms": 0.1,
        "detect.space": "features",
        "detect.method": "batch",
        "view.rows": "all",
    }
    assert frozen.items() <= from_query({"v": ["1"]})[0].items()


@pytest.mark.parametrize(("section", "estimator"), [("slan", SLAN()), ("lsmm", LSMM())])
def test_the_app_opens_on_the_librarys_defaults(section, estimator):
    arguments = {
        name.removeprefix(f"{section}."): value for name, value in Settings().section(section).items()
    }
    assert arguments.items() <= estimator.get_params().items()
    assert experiment().method({"lsmm": "LSMM"}.get(section, section)).arguments == arguments


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("slan.tau", "1.5", "slan.tau is 1.5. Use a number of at least 0 and at most 1."),
        ("slan.tau", "nan", "slan.tau is nan"),
        ("slan.alpha", "lots", "slan.alpha is 'lots'"),
        ("seed", "1.5", "seed is '1.5'. Use a whole number"),
        ("seed", "9" * 400, "Use a whole number"),
        ("slan.tua", "0.5", "no setting called 'slan.tua'. Did you mean slan.tau?"),
        ("data.name", "yeest", "Did you mean yeast?"),
        ("data.name", "../secret.arff", "Use one of: spectra"),
        ("split.protocol", "maybe", "Use true or false"),
        ("v", "2", "reads version 1"),
    ],
)
def test_a_bad_value_is_named_and_the_rest_is_kept(name, text, complaint):
    settings, complaints = from_query({name: [text], "slan.beta": ["5"]})
    assert settings.changed() == {"slan.beta": 5}
    assert len(complaints) == 1
    assert complaint in complaints[0]


def test_stale_labels_are_named():
    opened = experiment({"split.unknown": ["Elvol", "Gone"], "view.label": "Lost"})
    settings, complaints = opened.settings, opened.complaints
    assert (settings["split.unknown"], settings["view.label"]) == (("Elvol",), None)
    assert ["'Gone'" in complaints[0], "'Lost'" in complaints[1]] == [True, True]


def test_hiding_no_label_is_kept_apart_from_the_opening_labels():
    assert experiment({"split.unknown": []}).settings["split.unknown"] == ()
    assert experiment({"data.name": "yeast"}).settings["split.unknown"] == ("Class1",)
