import logging
import ssl
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pooch
import pytest

from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.download import cache_folder, fetch, is_downloaded
from mlosr.data.loading import load_dataset
from tests.data.local_server import FILES, serving_toy_set


@pytest.fixture
def server(monkeypatch):
    with serving_toy_set(monkeypatch) as server:
        yield server


def cached_files():
    return {path.name: path.read_bytes() for path in (cache_folder() / "toy").iterdir()}


def test_the_cache_folder_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("MLOSR_DATA", str(tmp_path))
    assert cache_folder() == tmp_path
    monkeypatch.delenv("MLOSR_DATA")
    assert cache_folder() == pooch.os_cache("mlosr")


def test_a_set_is_downloaded_once_and_in_silence(server, capfd, caplog, monkeypatch):
    monkeypatch.setattr(pooch.get_logger(), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO)
    assert not is_downloaded("toy")
    assert load_dataset("toy").Y.sum() == 5000
    assert is_downloaded("toy")
    assert fetch("toy") == cache_folder() / "toy"
    assert cached_files() == FILES
    assert server.requested == list(FILES)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_progress_runs_from_nothing_to_all(server):
    reports = []
    with listening(lambda *report: reports.append(report)):
        fetch("toy")
    tasks, shares = zip(*reports, strict=True)
    assert set(tasks) == {"Downloading toy"}
    assert list(shares) == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert any(0.2 < share < 0.8 for share in shares)


def test_cancelling_leaves_no_half_file(server):
    def cancel_midway(task, done):
        if done > 0.3:
            raise KeyboardInterrupt

    with listening(cancel_midway), pytest.raises(KeyboardInterrupt):
        fetch("toy")
    assert cached_files() == {}


def test_only_a_damaged_file_is_fetched_again(server):
    (fetch("toy") / "toy.xml").write_bytes(FILES["toy.xml"].upper())
    fetch("toy")
    assert server.requested == [*FILES, "toy.xml"]
    assert cached_files() == FILES


def test_a_damaged_file_that_cannot_be_replaced_is_named(server):
    (fetch("toy") / "toy.xml").write_bytes(b"cut")
    server.files.clear()
    assert not is_downloaded("toy")
    with pytest.raises(InputError, match=r"toy\.xml at hand .* fails its checksum"):
        fetch("toy")


@pytest.mark.parametrize(
    ("content", "hang_up_after", "cause"),
    [
        (None, None, "answered 404"),
        (b"<html>Please sign in</html>", None, "wrong checksum"),
        (FILES["toy.arff"] + b"more", None, "longer file"),
        (FILES["toy.arff"], 20000, "connection failed"),
    ],
    ids=["absent", "other content", "too long", "cut off"],
)
def test_a_failed_download_says_which_file_to_put_where(server, content, hang_up_after, cause):
    server.files["toy.arff"], server.hang_up_after = content, hang_up_after
    with pytest.raises(InputError, match=cause) as caught:
        fetch("toy")
    assert f"save {server.url}/toy.arff as {cache_folder() / 'toy' / 'toy.arff'}" in str(caught.value)
    assert "toy.xml" in str(caught.value)
    assert cached_files() == {}


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_after_a_pause(server, status):
    server.statuses = [status, status]
    fetch("toy")
    assert cached_files() == FILES
    assert server.pauses == [1, 2]


def test_a_server_that_stays_busy_is_given_up_on(server):
    server.statuses = [503] * 10
    with pytest.raises(InputError, match="answered 503"):
        fetch("toy")
    assert server.requested == ["toy.arff"] * 3


def use_https(monkeypatch):
    files = tuple(replace(file, url=file.url.replace("http:", "https:")) for file in CATALOGUE["toy"].files)
    monkeypatch.setitem(CATALOGUE, "toy", replace(CATALOGUE["toy"], files=files))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named(server, monkeypatch, scheme):
    server.statuses = [407] * 3
    if scheme == "https":
        use_https(monkeypatch)
    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv(f"{scheme}_proxy", server.url)
    with pytest.raises(InputError, match=r"proxy wants a user name and password \(407\)"):
        fetch("toy")


def test_a_file_of_certificates_that_is_absent_is_named(server, monkeypatch, tmp_path):
    use_https(monkeypatch)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match="correct REQUESTS_CA_BUNDLE"):
        fetch("toy")


def test_a_certificate_that_is_not_trusted_is_named(server, monkeypatch):
    def refuse(*args, **kwargs):
        raise ssl.SSLCertVerificationError(1, "certificate verify failed: self-signed certificate")

    use_https(monkeypatch)
    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", refuse)
    with pytest.raises(InputError, match="certificate could not be verified"):
        fetch("toy")


def test_a_download_is_as_readable_as_any_other_new_file(server, tmp_path):
    (tmp_path / "other").touch()
    assert (fetch("toy") / "toy.xml").stat().st_mode == (tmp_path / "other").stat().st_mode


def test_a_folder_that_cannot_be_written_is_found_before_downloading(server):
    cache_folder().touch()
    assert not is_downloaded("toy")
    with pytest.raises(InputError, match=r"cannot be written to .* MLOSR_DATA"):
        fetch("toy")
    assert server.requested == []


def test_two_callers_can_fetch_at_once(server):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(fetch, ["toy", "toy"])) == [cache_folder() / "toy"] * 2
    assert cached_files() == FILES
