"""The English sentence encoder all-MiniLM-L6-v2: its files, and running it on onnxruntime."""

import functools
import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.threads import n_threads
from mlosr.data.encoders.hub import HubFile, HubModel

NAME = "minilm"

_TOKENIZER = HubFile(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
_MODEL = HubFile(
    "onnx/model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
FILES = HubModel(
    NAME, "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", (_TOKENIZER, _MODEL)
)

_PACKAGES = ("onnxruntime", "tokenizers")
_MAX_TOKENS = 256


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


def fetch() -> Path:
    """The model's folder, downloaded first if need be."""
    check_installed()
    return FILES.fetch()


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

        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER.path))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / _MODEL.path), options, providers=["CPUExecutionProvider"]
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
