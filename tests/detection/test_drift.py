"""A new label is told from a known one that grew, and found while it is small."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.small_topics import DRIFT, draw
from mlosr import BatchDetector, Features, load_dataset, open_set_split
from mlosr.detection.batch import evidence, features
from mlosr.detection.batch.null_hypothesis import ShareModel
from mlosr.detection.scan import rank_among
from tests.detection.samples import clouds, word_counts

NAMES = ["billing", "login", "refund", "crash"]
EVEN, GROWN = [100, 100, 100, 100], [220, 60, 60, 60]


def scan_topics(batch_counts, seed=0):
    """Training rows are spread evenly over four topics. A fifth count is of a new one."""
    training, batch = np.arange(600) % 4, np.repeat(np.arange(len(batch_counts)), batch_counts)
    X = word_counts(np.concatenate([training, batch]), seed)
    detector = BatchDetector(features=Features()).fit(X[:600], np.eye(4)[training], label_names=NAMES)
    return detector.scan(X[600:]), batch


@pytest.mark.slow
def test_a_known_label_that_grew_is_a_shift_and_is_neither_new_nor_flagged():
    scans = [scan_topics(GROWN, seed) for seed in range(20)]
    # A test at 5% is wrong in more than 3 of 20 with a chance of 1.6%.
    assert sum(scan.evidence_p_value <= 0.05 for scan, _ in scans) <= 3
    assert all(scan.difference_p_value == 1 / 200 for scan, _ in scans)
    assert np.mean([scan.flagged(0.1)[batch == 0].mean() for scan, batch in scans]) < 0.13
    for scan, _ in scans:
        assert (scan.shifts[0].label, scan.shifts[0].training_share) == ("billing", 0.25)
        assert scan.shifts[0].batch_share == pytest.approx(0.55, abs=0.04)


@pytest.mark.parametrize("n_new", [60, 200])
def test_a_new_label_beside_a_grown_one_is_kept_apart_from_it(n_new):
    scan, batch = scan_topics([*GROWN, n_new])
    (candidate,) = scan.candidates
    assert candidate.p_value <= 0.05
    assert np.sum(batch[candidate.rows] == 4) > 0.8 * max(n_new, len(candidate.rows))
    assert scan.shifts[0].label == "billing"
    assert roc_auc_score(batch == 4, scan.scores) > 0.95
    assert scan.flagged(0.1)[batch == 0].mean() < 0.15
    assert 0.3 < roc_auc_score(batch[batch < 4] == 0, scan.scores[batch < 4]) < 0.7


def test_a_new_label_alone_shifts_no_known_one():
    scan, _ = scan_topics([*EVEN, 40])
    assert (len(scan.candidates), scan.shifts) == (1, ())


def test_a_batch_like_the_training_rows_gets_leads_and_nothing_else():
    scan, _ = scan_topics(EVEN)
    assert scan.candidates == scan.shifts == ()
    assert min(scan.evidence_p_value, scan.difference_p_value) > 0.05
    assert 1 <= len(scan.leads) <= 3
    assert all(lead.p_value >= scan.evidence_p_value for lead in scan.leads)


def test_a_fresh_story_under_a_known_label_names_that_label():
    X, Y = clouds(700)
    story = np.flatnonzero(Y[400:, 1])[:30]
    X[400 + story, 8] += 8
    scan = BatchDetector().fit(X[:400], pd.DataFrame(Y[:400], columns=NAMES[:3])).scan(X[400:])
    assert scan.candidates[0].nearest_label == "login"


def test_the_frame_numbers_the_candidates_and_then_the_leads():
    scan, _ = scan_topics([*EVEN, 40])
    frame = scan.to_frame(0.2)
    assert frame["flagged"].tolist() == (scan.p_values <= 0.2).tolist()
    assert set(frame.index[frame["candidate"].notna()]) == set(scan.candidates[0].rows)
    assert set(frame.index[frame["lead"].eq(2).fillna(False)]) == set(scan.leads[0].rows)
    assert not (frame["candidate"].notna() & frame["lead"].notna()).any()


def test_the_probabilities_are_those_of_a_logistic_regression():
    random = np.random.default_rng(0)
    outputs = random.random((500, 4))
    in_batch = random.random(500) < outputs[:, 0]
    mixtures = outputs**2 / np.sum(outputs**2, axis=1, keepdims=True)
    expected = LogisticRegression(tol=1e-8).fit(mixtures, in_batch).predict_proba(mixtures)[:, 1]
    assert ShareModel(outputs, in_batch).probabilities() == pytest.approx(expected, abs=1e-3)


def test_a_weight_counts_like_so_many_copies():
    known, scores = np.array([3.0, 1, 2, 0]), np.array([0.5, 2, 9])
    assert rank_among(scores, known, np.array([4.0, 0, 2, 2])) == pytest.approx(
        rank_among(scores, np.array([3.0, 3, 2, 0]))
    )


def test_a_repeated_row_scores_in_the_middle_and_higher_as_it_grows_commoner():
    X, Y = clouds(500)
    training = np.concatenate([np.arange(300), np.repeat([1, 2], 20)])
    batch = np.concatenate([[0, 1], np.repeat(2, 80), np.arange(300, 500)])
    once, rarer, commoner = BatchDetector().fit(X[training], Y[training]).scan(X[batch]).p_values[:3]
    assert once == pytest.approx(0.5, abs=0.05)
    assert 0.1 < commoner < 0.2
    assert rarer > 0.8


def test_rows_that_differ_only_in_words_of_their_own_are_flagged_as_often_as_asked():
    def flagged(seed):
        numbers = np.random.default_rng(seed).permutation(1000)[:270].reshape(90, 3)
        texts = ["order {} order {} order {}".format(*row) for row in numbers]
        detector = BatchDetector(features=Features(), random_state=seed).fit(
            texts[:60], np.eye(3)[np.arange(60) % 3]
        )
        return detector.scan(texts[60:]).flagged(0.1).mean()

    assert 0.05 < np.mean([flagged(seed) for seed in range(20)]) < 0.15


def scan_against_a_sample(batch_counts, monkeypatch):
    """The fourth label has 15 of 5,015 training rows, of which about 200 are sampled."""
    monkeypatch.setattr(features, "_FEWEST_SAMPLED", 200)
    monkeypatch.setattr(features, "_SAMPLED_PER_BATCH_ROW", 1)
    training = np.concatenate([np.arange(5000) % 3, np.full(15, 3)])
    batch = np.repeat(np.arange(5), batch_counts)
    X = word_counts(np.concatenate([training, batch]), 0)
    detector = BatchDetector(features=Features()).fit(X[:5015], np.eye(4)[training], label_names=NAMES)
    scan = detector.scan(X[5015:])
    assert scan.approximations[0].startswith("a sample of 21")
    return scan, batch


def test_a_sample_of_many_training_rows_keeps_a_rare_label_known(monkeypatch):
    scan, batch = scan_against_a_sample([30, 30, 30, 40, 40], monkeypatch)
    assert [np.bincount(batch[candidate.rows]).argmax() for candidate in scan.candidates] == [4]


def test_a_shift_starts_from_the_share_among_all_training_rows_and_not_the_samples(monkeypatch):
    scan, _ = scan_against_a_sample([90, 10, 10, 15, 20], monkeypatch)
    assert (scan.shifts[0].label, scan.shifts[0].training_share) == ("billing", 1667 / 5015)


def test_a_new_label_is_found_within_cells(monkeypatch):
    monkeypatch.setattr(evidence, "CELL_ROWS", 250)
    X, Y = clouds(900)
    X[-30:, 8] += 8
    (candidate,) = (
        BatchDetector().fit(sparse.csr_array(X[:600]), Y[:600]).scan(sparse.csr_array(X[600:])).candidates
    )
    assert len(set(candidate.rows) ^ set(range(270, 300))) <= 3


@pytest.mark.slow
@pytest.mark.usefixtures("catalogue_at_hand")
def test_real_messages_give_up_a_small_label_in_spite_of_drift():
    draws = [draw("banking", seed, 40, DRIFT) for seed in range(4)]
    scans = (
        BatchDetector(features=Features()).fit(one.X_train, one.Y_train).scan(one.X_batch) for one in draws
    )
    found, extra = np.mean(
        [one.judge([c.rows for c in scan.candidates]) for one, scan in zip(draws, scans, strict=True)], axis=0
    )
    assert found >= 0.75
    assert extra <= 0.5


def test_new_rows_outside_the_candidates_make_no_known_label_grow():
    split = open_set_split(load_dataset("digits"), unknown_labels=["4", "7"])
    scan = BatchDetector().fit(split.X_train, split.Y_train).scan(split.X_test)
    assert scan.evidence_p_value <= 0.05
    assert scan.shifts == ()


@pytest.mark.parametrize("n_fresh", [0, 1])
def test_rows_that_both_sets_have_are_no_evidence(n_fresh):
    X, Y = clouds(300 + n_fresh)
    for seed in range(10):
        for batch in (X, X[np.argsort(X[:, 3])[:100]]):
            scan = BatchDetector(random_state=seed).fit(X[:300], Y[:300]).scan(batch)
            assert scan.min_new_share == 0
            assert scan.candidates == ()
            assert scan.evidence_p_value == 1 or n_fresh


def test_a_new_label_is_found_in_an_export_that_repeats_the_labelled_rows():
    X, Y = clouds(520)
    X[-20:, 8] += 8
    (candidate,) = BatchDetector().fit(X[:400], Y[:400]).scan(X).candidates
    assert sorted(candidate.rows) == list(range(500, 520))
