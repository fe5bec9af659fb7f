import functools
import pickle
import socket
import ssl
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_similarity

from mlosr import Features, InputError
from mlosr._core.cache import StageCache, caching
from mlosr._core.progress import listening
from mlosr.cli import main
from mlosr.data import embeddings
from mlosr.data.encoders import minilm

TEXTS = ["my card was lost", "where is my card", "the loan was refused", "my card was lost", ""]


def vectors_of(texts):
    return np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(1, 1, 6) for text in texts])


class FakeEncoder:
    def __init__(self):
        self.seen = []

    def encode(self, texts):
        assert type(texts) is list
        assert {type(text) for text in texts} == {str}
        self.seen += texts
        return vectors_of(texts)


def test_a_dot_product_is_the_mean_of_the_cosines_by_words_and_by_meaning():
    new = ["my loan", "entirely unseen", "", None]
    words, features = Features().fit(TEXTS), Features(encoder=FakeEncoder()).fit(TEXTS)
    meanings = np.zeros((4, 6))
    meanings[:2] = vectors_of(new[:2]) - vectors_of(TEXTS[:4]).mean(axis=0)
    X = features.transform(new)
    expected = (cosine_similarity(words.transform(new)) + cosine_similarity(meanings)) / 2
    assert X.format == "csr"
    np.testing.assert_allclose((X @ X.T).toarray(), expected, atol=1e-6)
    assert (words.n_embedding_columns_, features.n_embedding_columns_) == (0, 6)
    assert features.get_feature_names_out()[-7:].tolist() == ["where", *(f"meaning {n}" for n in range(1, 7))]


def test_embeddings_come_last_in_a_mixed_table_and_are_counted_before_pca():
    table = pd.DataFrame({"title": TEXTS, "body": TEXTS[::-1], "desk": list("aabba"), "age": range(5)})
    table.attrs["text_columns"] = ["title", "body"]
    features = Features(encoder=FakeEncoder()).fit(table)
    names, X = features.get_feature_names_out(), features.transform(table).toarray()
    assert names[-13::6].tolist() == ["desk=b", "title: meaning 6", "body: meaning 6"]
    np.testing.assert_allclose((X[:, -12:-6] ** 2).sum(axis=1), [0.5, 0.5, 0.5, 0.5, 0])
    assert features.set_params(n_components=2).fit(table).n_embedding_columns_ == 12


def test_without_text_an_encoder_changes_nothing():
    X = np.random.default_rng(0).normal(size=(5, 3))
    np.testing.assert_array_equal(Features(encoder="minilm").fit_transform(X), Features().fit_transform(X))


def test_texts_that_are_all_alike_have_no_direction():
    assert Features(encoder=FakeEncoder()).fit_transform(["the same"] * 7)[:, -6:].nnz == 0


def test_a_text_is_encoded_once_across_clones_splits_and_threads():
    encoder, texts = FakeEncoder(), [f"text number {n % 150}" for n in range(400)]
    features = Features(encoder=encoder)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda start: clone(features).fit(texts[start:]).transform(texts), range(0, 400, 50)))
    assert sorted(encoder.seen) == sorted(set(texts))


def test_an_uploads_texts_leave_the_cache_with_it_and_other_texts_stay():
    encoder, cache = FakeEncoder(), StageCache(10**6)

    def embed(texts, owner):
        with caching(cache, owner):
            np.testing.assert_allclose(embeddings.embed(encoder, list(texts)), vectors_of(texts), rtol=1e-6)

    for texts, owner in [("ab", "ann"), ("ba", "ann"), ("s", None)]:
        embed(texts, owner)
    cache.discard("ann")
    assert (encoder.seen, cache.n_bytes) == (list("abs"), 0)
    embed("sab", None)
    assert encoder.seen == list("absab")


def test_cancelled_encoding_resumes_where_it_stopped():
    def cancel(task, done):
        if done:
            raise KeyboardInterrupt

    encoder, texts = FakeEncoder(), [str(n) for n in range(200)]
    with listening(cancel), pytest.raises(KeyboardInterrupt):
        embeddings.embed(encoder, texts)
    assert 0 < len(encoder.seen) < 200
    embeddings.embed(encoder, texts)
    assert encoder.seen == texts


@pytest.mark.parametrize("encoder", ["bert", True, FakeEncoder, vectors_of])
def test_a_bad_encoder_is_refused(encoder):
    with pytest.raises(InputError, match='Use "minilm" for English'):
        Features(encoder=encoder).fit(TEXTS)


@pytest.mark.parametrize(
    ("encode", "cause"),
    [
        (lambda texts: np.ones(len(texts)), r"shape \(3,\)"),
        (lambda texts: np.ones((1, 4)), r"shape \(1, 4\)"),
        (lambda texts: [[1] * len(text) for text in texts], "not an array of numbers"),
        (lambda texts: np.full((len(texts), 2), np.nan), "NaN or infinity for the text 'my card"),
        (lambda texts: np.eye(len(texts)), "vectors of 1 and 3 numbers"),
    ],
)
def test_bad_output_is_refused(encode, cause):
    with pytest.raises(InputError, match=cause):
        Features(encoder=SimpleNamespace(encode=encode)).fit(TEXTS).transform(["another"])


def test_features_pickled_without_the_encoder_attributes_still_work():
    features = Features().fit(TEXTS)
    expected = features.transform(TEXTS).toarray()
    del features.encoder, features._meanings
    assert (repr(features), features.n_embedding_columns_) == ("Features()", 0)
    assert clone(features).get_params()["encoder"] is None
    np.testing.assert_array_equal(features.transform(TEXTS).toarray(), expected)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    minilm.load.cache_clear()
    with pytest.raises(InputError, match=r"mlosr\[encoder\]"):
        Features(encoder="minilm").fit(["a text that no other test has"])


def test_offline_the_message_says_how_to_get_the_model(minilm_folder, offline_hub):
    result = CliRunner().invoke(main, ["fetch", "minilm"])
    assert result.exit_code == 1
    assert "`mlosr fetch minilm` when online" in result.stderr


@pytest.mark.parametrize(
    ("trusted", "message"),
    [("", "could not be verified; SSL_CERT_FILE can"), ("absent.pem", "correct SSL_CERT_FILE")],
)
def test_a_certificate_error_is_named_with_its_remedy(minilm_folder, monkeypatch, trusted, message):
    hub = pytest.importorskip("huggingface_hub")

    def refuse(*_, **__):
        raise ssl.SSLCertVerificationError(1, "certificate verify failed: self-signed certificate")

    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", refuse)
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
    monkeypatch.setenv("SSL_CERT_FILE", trusted)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    hub.close_session()
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"https://127.0.0.1:{server.getsockname()[1]}"
        monkeypatch.setattr(hub, "hf_hub_download", functools.partial(hub.hf_hub_download, endpoint=address))
        with pytest.raises(InputError, match=message):
            minilm.fetch()
    hub.close_session()


def test_a_model_at_hand_needs_no_network_and_a_damaged_one_is_noticed(minilm_at_hand, offline_hub):
    assert CliRunner().invoke(main, ["fetch", "minilm"]).stdout == f"minilm: {minilm_at_hand}\n"
    (minilm_at_hand / "tokenizer.json").write_text("{}", encoding="utf-8")
    assert not minilm.FILES.is_downloaded()
    with pytest.raises(InputError, match="could not be downloaded"):
        minilm.fetch()


def test_a_download_reports_progress_can_be_cancelled_and_prints_nothing(minilm_at_hand, capfd):
    def cancel(task, done):
        if done:
            raise LookupError(task)

    (minilm_at_hand / "tokenizer.json").write_text("{}", encoding="utf-8")
    with listening(cancel), pytest.raises(LookupError, match="Downloading"):
        minilm.fetch()
    minilm.fetch()
    assert minilm.FILES.is_downloaded()
    assert capfd.readouterr() == ("", "")


def test_minilm_gives_the_cosines_that_sentence_transformers_publishes(minilm_at_hand):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = minilm.load().encode(texts)
    # The published figures are those of the model before quantisation.
    cosines = (vectors @ vectors.T)[np.triu_indices(3, 1)]
    np.testing.assert_allclose(cosines, [0.6660, 0.1046, 0.1411], atol=0.03)


def test_a_minilm_vector_depends_on_its_first_256_tokens_alone(minilm_at_hand, monkeypatch):
    texts = ["card " * 254, "card " * 254 + "loan " * 900, "card " * 253 + "loan", "half an emoji \ud83d"]
    together = minilm.load().encode(texts)
    monkeypatch.setattr(minilm, "n_threads", lambda: 1)
    np.testing.assert_array_equal(together, [minilm.load().encode([text])[0] for text in texts])
    np.testing.assert_array_equal(together[0], together[1])
    assert not np.array_equal(together[0], together[2])


def test_minilm_matches_texts_that_share_no_word_and_is_not_pickled(minilm_at_hand):
    known = ["my card was stolen", "what is the exchange rate", "the app keeps crashing"]
    saved = pickle.dumps(Features(encoder="minilm").fit(known))
    features = pickle.loads(saved)
    new = features.transform(["someone took our wallet", "euros into dollars", "software freezes"])
    assert (new @ features.transform(known).T).toarray().argmax(axis=1).tolist() == [0, 1, 2]
    assert len(saved) < 50_000
