import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr import Features, open_set_split
from mlosr.data.builtin import BUILT_IN
from mlosr.detection.batch import BatchDetector
from mlosr.detection.candidates import find_groups


def tickets(topics, seed):
    """Every call uses each filler word equally often, so that only the topics differ."""
    fillers = np.random.default_rng(seed).permutation(5 * len(topics)).reshape(-1, 5) % 60
    return [f"please {topic} w{' w'.join(map(str, row))}" for topic, row in zip(topics, fillers, strict=True)]


@pytest.mark.parametrize("form", [list, pd.Series, lambda texts: pd.DataFrame({"text": texts})])
def test_words_found_only_in_the_batch_name_the_candidates(form):
    known, topics = (
        np.array(["card", "loan"] * 100),
        np.array(["card", "loan", "crypto", "card", "visa"] * 40),
    )
    detector = BatchDetector(features=Features()).fit(form(tickets(known, 0)), known[:, None] == known[:2])
    candidates = detector.scan(form(tickets(topics, 1))).candidates
    assert {candidate.top_features[0] for candidate in candidates} == {"crypto", "visa"}
    for candidate in candidates:
        assert np.sum(topics[candidate.rows] == candidate.top_features[0]) >= 35
        assert np.mean(topics[candidate.rows] == candidate.top_features[0]) > 0.9
        assert "please" not in candidate.top_features[:3]


def test_each_hidden_compound_is_one_candidate_whose_profile_peaks_where_it_does():
    data = BUILT_IN["spectra"].load()
    split = open_set_split(data, unknown_labels=BUILT_IN["spectra"].unknown_labels)
    detector = BatchDetector().fit(split.X_train, split.Y_train, feature_names=data.feature_names)
    candidates = detector.scan(split.X_test).candidates[:2]
    compounds = [split.Y_unknown[candidate.rows].mean(axis=0).argmax() for candidate in candidates]
    assert sorted(compounds) == [0, 1]
    assert not set(candidates[0].rows) & set(candidates[1].rows)
    for candidate, compound in zip(candidates, compounds, strict=True):
        has_it = split.Y_unknown[:, compound] == 1
        peak = np.argmax(split.X_test[has_it].mean(axis=0) - split.X_train.mean(axis=0))
        assert has_it[candidate.rows].mean() > 0.95
        assert has_it[candidate.rows[:10]].all()
        assert candidate.profile.argmax() == peak
        assert data.feature_names[peak] in candidate.top_features[:2]


@pytest.mark.parametrize(("form", "offset"), [(np.asarray, 0), (np.asarray, 100), (sparse.csr_array, 0)])
def test_a_feature_can_mark_a_group_by_being_low(form, offset):
    known, suspects = np.random.default_rng(0).normal(size=(2, 60, 6)) + offset
    suspects[:35, 2] -= 8
    suspects[35:, 4] += 8
    low, high = find_groups(form(suspects), np.arange(60), form(known), 0)
    assert (low.top_columns[0], high.top_columns[0]) == (2, 4)
    assert low.rows.max() < 35 <= high.rows.min()
    assert (low.profile[2], high.profile[4]) == pytest.approx((-8, 8), abs=0.7)


def test_too_few_or_unremarkable_rows_make_no_group():
    known = np.random.default_rng(0).random((50, 4))
    assert find_groups(known + 5, np.arange(9), known, 0) == ()
    assert find_groups(known, np.arange(50), known, 0) == ()
    assert find_groups(known, np.argsort(known[:, 0])[-15:], known, 0) == ()


def test_a_single_feature_makes_one_group():
    known = np.arange(50.0)[:, None]
    (group,) = find_groups(known + 100, np.arange(20), known, 0)
    assert sorted(group.rows) == list(range(20))
