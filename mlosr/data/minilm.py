"""The English sentence encoder all-MiniLM-L6-v2: its files, and running it on onnxruntime."""

import functools
import hashlib
import importlib.util
import logging
import os
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.threads import n_threads
from mlosr.data.download import cache_folder

NAME = "minilm"

_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER, _MODEL = "tokenizer.json", "onnx/model_quantized.onnx"
_SIZES = {_TOKENIZER: 711_661, _MODEL: 22_972_370}
_CHECKSUMS = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _MODEL: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_PACKAGES = ("huggingface_hub", "onnxruntime", "tokenizers")
_MAX_TOKENS = 256
_DOWNLOADING = "Downloading the sentence encoder"

MEGABYTES = round(sum(_SIZES.values()) / 1e6)


def is_installed() -> bool:
    """Whether the packages of the extra `mlosr[encoder]` are there."""
    return all(importlib.util.find_spec(package) for package in _PACKAGES)


def check_installed() -> None:
    if not is_installed():
        raise InputError(
            f"The encoder {NAME} needs packages that are not installed. Install the extra mlosr[encoder]: "
            'in a checkout, run pip install ".[encoder]" (on an Intel Mac, or from Python 3.15, also '
            "pip install onnxruntime)"
        )


def is_downloaded() -> bool:
    """Whether the model's files are there at their full size. `fetch` also checks the content."""
    try:
        return all((cache_folder() / NAME / file).stat().st_size == size for file, size in _SIZES.items())
    except OSError:
        return False


def fetch() -> Path:
    """The model's folder, after downloading any file that is absent or fails its checksum."""
    check_installed()
    folder = cache_folder() / NAME
    for file in _SIZES:
        if not _is_intact(folder, file):
            _download(folder, file)
    return folder


@functools.cache
def load() -> "MiniLM":
    """The process's one copy of the model, downloaded first if need be."""
    return MiniLM(fetch())


class MiniLM:
    """The model, ready to encode texts from any thread."""

    def __init__(self, folder: Path) -> None:
        # onnxruntime reports to its makers unless it finds this as it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / _MODEL), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: list[str]) -> Array:
        """A vector of length 1 for each text: the mean of its tokens' vectors."""
        # The model quantises by the range of its whole input, so texts in one batch would affect each other.
        with ThreadPoolExecutor(n_threads()) as pool:
            return np.array(list(pool.map(self._encode_one, texts)))

    def _encode_one(self, text: str) -> Array:
        # The tokenizer refuses half of a surrogate pair, which JSON can hold.
        ids = np.array([self._tokenizer.encode(text.encode(errors="ignore").decode()).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def _is_intact(folder: Path, file: str) -> bool:
    try:
        return hashlib.sha256((folder / file).read_bytes()).hexdigest() == _CHECKSUMS[file]
    except OSError:
        return False


def _download(folder: Path, file: str) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Xet reports progress from threads of its own, where it could be neither shown nor cancelled.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    remedy = (
        f"Run `mlosr fetch {NAME}` when online, or on another machine, and copy the folder that it names "
        f"to {folder}"
    )
    report(_DOWNLOADING, 0.0)
    try:
        hf_hub_download(
            _REPOSITORY,
            file,
            revision=_REVISION,
            local_dir=folder,
            force_download=(folder / file).exists(),
            token=False,
            tqdm_class=_Progress,
        )
    except _CancelledError as cancelled:
        raise cancelled.args[0] from None
    # The hub's client raises its own errors, those of its HTTP library, OSError and ValueError.
    except Exception as error:
        raise InputError(f"The encoder {NAME} could not be downloaded: {_cause(error)}. {remedy}") from error
    if not _is_intact(folder, file):
        raise InputError(f"The encoder {NAME} could not be downloaded: {file} fails its checksum. {remedy}")


def _cause(error: BaseException) -> str:
    """Why a download failed, as a clause. The hub's client wraps the first error in several of its own."""
    if (trusted := os.environ.get("SSL_CERT_FILE")) and not Path(trusted).is_file():
        return f"the certificates to trust were not found at {trusted}; correct SSL_CERT_FILE"
    link: BaseException | None = error
    while link is not None:
        if isinstance(link, ssl.SSLCertVerificationError) or "NO_CERTIFICATE" in str(link):
            return (
                "the server's certificate could not be verified; SSL_CERT_FILE can name ones to trust "
                "(this download ignores REQUESTS_CA_BUNDLE)"
            )
        if type(link).__name__ == "ProxyError":
            return f"the proxy refused ({link}); check HTTPS_PROXY, which can hold a user name and password"
        link = link.__cause__ or link.__context__
    return getattr(error, "strerror", None) or "the Hugging Face hub could not be reached, or refused"


class _CancelledError(Exception):
    """Carries what a listener raised past the handling of failed downloads."""


class _Progress:
    """As much of tqdm as the hub's client uses, sent to `report`."""

    def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
        self.total, self.n = total, initial

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, n_bytes: int) -> None:
        self.n += n_bytes
        try:
            report(_DOWNLOADING, min(self.n / self.total, 1) if self.total else None)
        except Exception as error:
            raise _CancelledError(error) from error
