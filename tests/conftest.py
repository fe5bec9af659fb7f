import gc
import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run side by side, one on each core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

pytest.register_assert_rewrite("tests.app.driver")

ROOT = Path(__file__).resolve().parents[1]


def pytest_collection_modifyitems(items):
    """The browser's tests take longest, so they go first, and the workers end on small files together."""
    items.sort(key=lambda item: item.path.parent.name != "browser")


def pytest_collection_finish():
    # Otherwise every full collection of garbage would walk through all the imported modules and the tests.
    gc.freeze()


def unavailable(reason):
    """Skips on a machine that lacks something. CI has everything, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def needs(package):
    if not importlib.util.find_spec(package):
        unavailable(f"needs {package}")
    return importlib.import_module(package)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data that lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        unavailable("needs the public data sets in ../shared")
    return folder


@pytest.fixture(autouse=True)
def empty_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("MLOSR_DATA", str(tmp_path / "downloads"))


@pytest.fixture(autouse=True)
def own_modules_are_forgotten(monkeypatch):
    """Loading a user's class puts its folder on the path, and later tests reuse its module's name."""
    before, during = set(sys.path), list(sys.path)
    monkeypatch.setattr(sys, "path", during)
    yield
    for folder in set(during) - before:
        for file in Path(folder).glob("*.py"):
            if getattr(sys.modules.get(file.stem), "__file__", None) == str(file):
                del sys.modules[file.stem]


@pytest.fixture(scope="session")
def session_cache():
    from mlosr._core.cache import StageCache

    return StageCache(2**28)


@pytest.fixture
def shared_fits(session_cache):
    """Reuses other tests' fits of the same rows. Not for a test that patches what a stage calls."""
    from mlosr._core.cache import caching

    with caching(session_cache):
        yield


def downloaded(request, fetch):
    """The folder of a real encoder, which is downloaded once into pytest's cache."""
    from mlosr import InputError

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLOSR_DATA", str(request.config.cache.mkdir("models")))
        try:
            return fetch()
        except InputError as error:
            unavailable(str(error))


@pytest.fixture(scope="session")
def minilm_folder(request):
    from mlosr.data.encoders import minilm

    return downloaded(request, minilm.fetch)


@pytest.fixture(scope="session")
def dinov2_folder(request):
    from mlosr.data.encoders import dinov2

    return downloaded(request, dinov2.FILES.fetch)


@pytest.fixture
def dinov2_at_hand(dinov2_folder, empty_data_folder):
    """Name it after any fixture that sets MLOSR_DATA."""
    link = Path(os.environ["MLOSR_DATA"]) / "dinov2"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(dinov2_folder)
    yield link
    link.unlink()


@pytest.fixture
def minilm_at_hand(minilm_folder, empty_data_folder):
    return shutil.copytree(minilm_folder, Path(os.environ["MLOSR_DATA"]) / "minilm")


@pytest.fixture(scope="session")
def catalogue_folder(shared, tmp_path_factory):
    """Links to the public sets' files, so that what is computed from them is not written beside them."""
    folder = tmp_path_factory.mktemp("catalogue")
    for file in (shared / "data").glob("*/*"):
        (folder / file.parent.name).mkdir(exist_ok=True)
        (folder / file.parent.name / file.name).symlink_to(file)
    return folder


@pytest.fixture
def catalogue_at_hand(catalogue_folder, monkeypatch, empty_data_folder):
    monkeypatch.setenv("MLOSR_DATA", str(catalogue_folder))
    yield
    # The manual's examples download the encoders here, where later tests must not find them.
    for encoder in ("dinov2", "minilm"):
        shutil.rmtree(catalogue_folder / encoder, ignore_errors=True)


@pytest.fixture
def offline_hub(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
