"""The vision transformer DINOv2-small (Oquab et al., 2024): its weights, and its forward pass in NumPy."""

import functools
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from mlosr._core.arrays import Array
from mlosr.data.encoders.hub import HubFile, HubModel

NAME = "dinov2"

_WEIGHTS = HubFile(
    "model.safetensors", 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
)
FILES = HubModel(NAME, "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", (_WEIGHTS,))

_GRID, _PATCH_SIDE, _TRAINED_GRID = 9, 14, 37
_WIDTH, _LAYERS, _HEADS = 384, 12, 6
_MEANS = np.array([0.485, 0.456, 0.406], dtype=np.float32)
_DEVIATIONS = np.array([0.229, 0.224, 0.225], dtype=np.float32)

SIDE = _GRID * _PATCH_SIDE
FEATURES = tuple(f"{NAME} {number + 1}" for number in range(2 * _WIDTH))


@functools.cache
def load() -> "DinoV2":
    """The process's one copy of the model, downloaded first if need be."""
    return DinoV2(FILES.fetch())


class DinoV2:
    """The model, ready to encode pictures from any thread."""

    def __init__(self, folder: Path) -> None:
        self._weights = load_file(folder / _WEIGHTS.path)
        positions = self._weights.pop("embeddings.position_embeddings")[0]
        self._class_token = self._weights["embeddings.cls_token"][0] + positions[:1]
        resize = _bicubic(_TRAINED_GRID, _GRID)
        table = positions[1:].reshape(_TRAINED_GRID, _TRAINED_GRID, -1)
        resized = np.einsum("ya,xb,abw->yxw", resize, resize, table, optimize=True)
        self._positions = resized.reshape(-1, _WIDTH)

    def encode(self, picture: Image.Image) -> tuple[Array, Array]:
        """An RGB picture's features, of length 1, and the direction of each of its patches in 8 bits.

        The features are the class token joined to the patches' mean. Pictures go through one at a time, so
        that not even the rounding depends on which others they come with.
        """
        tokens = self.tokens(np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC)))
        patches = tokens[1:]
        features = np.concatenate([tokens[0], patches.mean(axis=0)])
        directions = np.rint(127 * patches / np.abs(patches).max(axis=1, keepdims=True)).astype(np.int8)
        return features / np.linalg.norm(features), directions

    def tokens(self, pixels: Array) -> Array:
        """The last layer's class token, and then its patches row by row, for SIDE × SIDE 8-bit RGB pixels."""
        standardised = (pixels.astype(np.float32) / 255 - _MEANS) / _DEVIATIONS
        patches = standardised.reshape(_GRID, _PATCH_SIDE, _GRID, _PATCH_SIDE, 3).transpose(0, 2, 4, 1, 3)
        embedded = self._linear(patches.reshape(_GRID**2, -1), "embeddings.patch_embeddings.projection")
        x = np.vstack([self._class_token, embedded + self._positions])
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            attended = self._attention(self._normalised(x, f"{layer}.norm1"), f"{layer}.attention")
            x += attended * self._weights[f"{layer}.layer_scale1.lambda1"]
            hidden = _gelu(self._linear(self._normalised(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
            x += self._linear(hidden, f"{layer}.mlp.fc2") * self._weights[f"{layer}.layer_scale2.lambda1"]
        return self._normalised(x, "layernorm")

    def _attention(self, x: Array, name: str) -> Array:
        queries, keys, values = (
            self._linear(x, f"{name}.attention.{part}").reshape(len(x), _HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        logits = queries @ keys.swapaxes(1, 2) / (_WIDTH / _HEADS) ** 0.5
        # Smaller weights would be subnormal numbers, with which some processors are very slow.
        weights = np.exp(np.maximum(logits - logits.max(axis=2, keepdims=True), -30))
        mixed = weights @ values / weights.sum(axis=2, keepdims=True)
        return self._linear(mixed.swapaxes(0, 1).reshape(x.shape), f"{name}.output.dense")

    def _linear(self, x: Array, name: str) -> Array:
        weight = self._weights[f"{name}.weight"]
        return x @ weight.reshape(len(weight), -1).T + self._weights[f"{name}.bias"]

    def _normalised(self, x: Array, name: str) -> Array:
        standardised = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
        return standardised * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Array) -> Array:
    """GELU in its tanh form, which is within 0.0005 of the exact one and several times quicker."""
    return 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))


def _bicubic(n_from: int, n_to: int) -> Array:
    """The matrix that shrinks an axis as PyTorch's bicubic interpolation does. Pillow's would also blur."""
    centres = (np.arange(n_to) + 0.5) * n_from / n_to - 0.5
    distance, a = np.abs(centres[:, None] - np.arange(n_from)), -0.75
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    far = a * (((distance - 5) * distance + 8) * distance - 4)
    return np.select([distance <= 1, distance < 2], [near, far]).astype(np.float32)
