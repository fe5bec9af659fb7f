import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mlosr import Features
from mlosr.data.feature_columns import has_text
from mlosr.data.reading import read_file
from mlosr.data.samples import tickets_file
from mlosr.detection.scan import Candidate, Scan
from mlosr.io.options import ReadOptions
from mlosr.scan import row_map
from mlosr.scan.inputs import Pair
from mlosr.scan.layout import neighbour_layout


def pair_of(table):
    content = table.to_csv(index=False).encode()
    return Pair.of(read_file(content, "rows.csv", ReadOptions(labels=("tags",)), guess=True), None)


def numbers(n_rows):
    """Every other row is new."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 3)), columns=list("abc"))
    return table.assign(tags=np.resize(["x", "", "y", ""], n_rows))


def scan_with(n_rows, *groups):
    candidates = tuple(Candidate(np.array(rows), ("a",), np.zeros(3)) for rows in groups)
    return Scan(scores=np.zeros(n_rows), p_values=np.linspace(0.01, 1, n_rows), candidates=candidates)


@pytest.mark.parametrize("seed", range(4))
def test_twenty_topics_lie_apart_even_among_empty_texts(seed):
    random, topics = np.random.default_rng(seed), np.repeat(np.arange(20), 20)
    is_own_word = topics[:, None] == np.arange(400) // 20
    words = random.random(is_own_word.shape) < np.where(is_own_word, 0.3, 0.01)
    X = sparse.csr_array(normalize(np.vstack([words, np.zeros((50, 400))])))
    places = neighbour_layout(X)
    neighbours = NearestNeighbors(n_neighbors=5).fit(places[:400]).kneighbors()[1]
    assert (topics[neighbours] == topics[:, None]).mean() > 0.9
    np.testing.assert_array_equal(neighbour_layout(X), places)


def test_well_joined_rows_do_not_fall_into_a_line():
    texts = pd.read_csv(tickets_file("labelled"))[["text"]][:200]
    widths = np.ptp(neighbour_layout(Features().fit_transform(texts)), axis=0)
    assert widths[1] > widths[0] / 3


def test_identical_rows_have_a_place():
    assert np.isfinite(neighbour_layout(np.ones((11, 2)))).all()


def test_the_groups_do_not_move_the_points():
    pair = pair_of(numbers(80))
    one, other = (row_map.ScanMap.of(pair, scan, None) for scan in (scan_with(40), scan_with(40, range(12))))
    np.testing.assert_array_equal(one.places, other.places)
    assert "Drawn are" not in one.how_to_read()


def test_a_sample_keeps_a_small_group_whole_beside_a_huge_one(monkeypatch):
    monkeypatch.setattr(row_map, "_MOST_ROWS_OF_A_FILE", 50)
    monkeypatch.setattr(row_map, "_MOST_ROWS_OF_GROUPS", 40)
    scan = scan_with(200, range(100), range(190, 200))
    drawn = row_map.ScanMap.of(pair_of(numbers(400)), scan, None)
    data = json.loads(json.dumps(row_map.map_data(drawn, scan, 0.1), allow_nan=False))
    assert data["groups"][1]["rows"] == list(range(190, 200))
    assert 30 <= len(data["groups"][0]["rows"]) < 40
    assert "50 of 200 labelled rows and 50 of 200 new ones" in drawn.how_to_read()


def test_cards_number_the_rows_as_their_file_does():
    new, labelled = row_map.cards(pair_of(numbers(40)), [1, 21])
    assert (new["title"], new["labels"]) == ("New row 4", [])
    assert (labelled["title"], labelled["labels"]) == ("Labelled row 3", [["y", "known"]])


@pytest.mark.parametrize(("cell", "is_text"), [("my card {} was lost on the train", True), ("open", False)])
def test_a_pair_knows_whether_it_has_text(cell, is_text):
    pair = pair_of(numbers(40).assign(note=[cell.format(row) for row in range(40)]))
    assert pair.has_text == has_text(pair.labelled.X) == is_text
