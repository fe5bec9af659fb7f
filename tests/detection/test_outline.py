"""A scan as a notebook shows it."""

import pickle

import numpy as np

from mlosr.detection.scan import Candidate, Scan, Shift

P_VALUES = np.arange(1, 501) / 500
GROUP = Candidate(np.arange(40), ("<img src=x>", "\x1b[31m"), np.zeros(900), 0.005, "crash")


def test_a_scan_of_rows_alone_is_one_line():
    scan = Scan(scores=-P_VALUES, p_values=P_VALUES)
    assert repr(scan) == "Scan of 500 rows: 50 flagged at a false-alarm rate of 10%."


def test_a_long_scan_is_cut_short_and_its_text_stays_text():
    shifts = (Shift("<b>billing", 0.2, 0.4, 0.01),) * 30
    scan = Scan(
        scores=-P_VALUES, p_values=P_VALUES, evidence_p_value=0.005, candidates=(GROUP,) * 12, shifts=shifts
    )
    assert repr(GROUP) == r"<Candidate of 40 rows (p = 0.005): '<img src=x>', '\x1b[31m'>"
    assert "12 new topics" in repr(scan)
    assert "and 22 more" in repr(scan)
    assert len(repr(scan).splitlines()) == 20
    assert "&lt;img src=x&gt;" in scan._repr_html_()
    assert "<b>billing" not in scan._repr_html_()


def test_a_scan_that_was_pickled_without_the_later_fields_is_shown():
    group, scan = object.__new__(Candidate), object.__new__(Scan)
    vars(group).update(rows=np.arange(40), top_features=("battery",), profile=np.zeros(9))
    vars(scan).update(scores=-P_VALUES, p_values=P_VALUES, evidence_p_value=0.01, candidates=(group,))
    assert repr(pickle.loads(pickle.dumps(scan))).endswith("Topic 1, 40 rows: 'battery'")
