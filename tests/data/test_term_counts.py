import gc
import unicodedata

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from mlosr import Features, scan_files
from mlosr._core.text import token_pattern
from mlosr.data import feature_columns, term_counts
from mlosr.data.feature_text import terms
from mlosr.detection.batch.terms import find_terms

WORDS = [
    "Card",
    "lost,",
    "it’s",
    "naïve",
    "a_b",
    "x—y",
    "😀",
    "हिन्दी",
    "ΟΔΟΣ.",
    "Ａ1",
    "\ud83d",
    "\u2028",
    "3.5",
]


def texts_of(words, n_texts, seed=0):
    random = np.random.default_rng(seed)
    return [
        " ".join(words[at] for at in random.integers(len(words), size=random.integers(9)))
        for _ in range(n_texts)
    ]


def test_terms_are_those_of_the_pattern_alone():
    for text in texts_of(WORDS, 100):
        assert terms(text) == [
            word for _, word in token_pattern().findall(unicodedata.normalize("NFKC", text).lower())
        ]


@pytest.mark.parametrize("max_terms", [25, 1000])
def test_the_weights_are_scikit_learns_whatever_was_split_before(monkeypatch, max_terms):
    monkeypatch.setattr(feature_columns, "_MAX_TERMS", max_terms)
    words = [f"w{number}" for number in range(60)]
    texts, later = texts_of(words[:50], 40), texts_of(words[30:], 9, seed=1)
    expected = TfidfVectorizer(analyzer=terms, sublinear_tf=True, max_features=max_terms).fit(texts)
    with term_counts.remembering_terms():
        Features().fit(later)
        features = Features().fit(texts)
    assert features.get_feature_names_out().tolist() == expected.get_feature_names_out().tolist()
    np.testing.assert_allclose(features.transform(later).toarray(), expected.transform(later).toarray())


def test_the_phrases_are_scikit_learns():
    texts = texts_of(list("abcdefgh"), 80)
    expected = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), binary=True, min_df=4).fit(texts)
    found = find_terms(texts, None, (), np.ones(len(texts), bool))
    assert list(found.names) == expected.get_feature_names_out().tolist()
    np.testing.assert_array_equal(found.presence.toarray(), expected.transform(texts).toarray())


def test_a_review_splits_each_text_once_and_its_texts_go_with_it(monkeypatch, tmp_path):
    split = []
    monkeypatch.setattr(term_counts, "terms", lambda text: split.append(text) or terms(text))
    lines = [f"please look at {text}" for text in texts_of(list("abcdefghijkl"), 220)]
    tagged = [f"{line},{'late' if 'b' in line else 'lost'}" for line in lines[:200]]
    (tmp_path / "old.csv").write_text("\n".join(["text,tags", *tagged]))
    (tmp_path / "new.csv").write_text("\n".join(["text", *lines[200:]]))
    gc.collect()
    before = set(term_counts._of_owner)

    review = scan_files(tmp_path / "old.csv", tmp_path / "new.csv", warn=False)
    review.tick([0], "fresh")
    review.more_like("fresh")
    review.save_report(tmp_path / "report.html")
    assert review.scan.backtests
    assert sorted(split) == sorted({line.strip() for line in lines})

    del review
    gc.collect()
    assert set(term_counts._of_owner) <= before
