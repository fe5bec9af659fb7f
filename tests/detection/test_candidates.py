import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr import Features, open_set_split
from mlosr.data.builtin import BUILT_IN
from mlosr.detection.batch import BatchDetector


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


def scan_numbers(known, batch):
    return BatchDetector().fit(known, np.arange(known.shape[0])[:, None] % 2 == [0, 1]).scan(batch)


@pytest.mark.parametrize(("form", "offset"), [(np.asarray, 0), (np.asarray, 100), (sparse.csr_array, 0)])
def test_a_feature_can_mark_a_group_by_being_low(form, offset):
    known, batch = np.random.default_rng(0).normal(size=(2, 200, 6)) + offset
    batch[:35, 2] -= 8
    batch[35:60, 4] += 8
    low, high = scan_numbers(form(known), form(batch)).candidates
    assert (low.top_features[0], high.top_features[0]) == ("x2", "x4")
    assert len(set(low.rows) ^ set(range(35))) <= 3
    assert len(set(high.rows) ^ set(range(35, 60))) <= 3
    assert (low.profile[2], high.profile[4]) == pytest.approx((-8, 8), abs=0.9)


def test_a_group_of_under_ten_rows_is_only_a_lead():
    known = np.random.default_rng(0).random((300, 4))
    scan = scan_numbers(known, known[:9] + 5)
    assert scan.candidates == ()
    assert sorted(scan.leads[0].rows) == list(range(9))


def test_a_single_feature_makes_one_group():
    known = np.arange(50.0)[:, None]
    (group,) = scan_numbers(known, known[:20] + 100).candidates
    assert sorted(group.rows) == list(range(20))


@pytest.mark.parametrize("seed", range(3))
def test_the_sample_tickets_give_exactly_their_two_topics(seed):
    split = open_set_split(
        BUILT_IN["tickets"].load(), unknown_labels=["battery", "phishing"], random_state=seed
    )
    scan = BatchDetector(features=Features()).fit(split.X_train, split.Y_train).scan(split.X_test)
    phishing, battery = scan.candidates
    for candidate, has_it in zip((battery, phishing), split.Y_unknown.T, strict=True):
        assert has_it[candidate.rows].sum() > 0.8 * max(has_it.sum(), len(candidate.rows))
    assert battery.top_features[0] == "battery"
    assert {"scam", "email"} <= set(phishing.top_features[:4])


@pytest.mark.parametrize(
    ("topics", "name"),
    [
        (["meine Karte fehlt", "mein Kredit läuft", "mein Akku überhitzt"], "akku überhitzt"),
        (["我的账单", "我的快递", "我的电池"], "电池"),
        (["моя карта", "моя посылка", "моя батарея"], "батарея"),
    ],
)
def test_a_candidate_is_named_by_a_word_or_phrase_in_any_language(topics, name):
    known, batch = np.arange(200) % 2, np.arange(150) % 3
    detector = BatchDetector(features=Features()).fit(
        tickets([topics[at] for at in known], 0), known[:, None] == [0, 1]
    )
    (candidate,) = detector.scan(tickets([topics[at] for at in batch], 1)).candidates
    assert candidate.top_features[0] == name


def test_texts_beside_an_embedding_name_its_candidates_and_change_nothing_else():
    topics = np.concatenate([np.arange(200) % 2, np.arange(150) % 3])
    X = 6 * np.eye(3, 16)[topics] + np.random.default_rng(0).normal(size=(350, 16))
    texts, Y = tickets(np.array(["card", "loan", "crypto"])[topics], 0), topics[:200, None] == [0, 1]
    plain = BatchDetector().fit(X[:200], Y).scan(X[200:])
    named = BatchDetector().fit(X[:200], Y, texts=texts[:200]).scan(X[200:], texts=texts[200:])
    assert (plain.candidates[0].top_features[0], named.candidates[0].top_features[0]) == ("x2", "crypto")
    pd.testing.assert_frame_equal(named.to_frame(), plain.to_frame())
