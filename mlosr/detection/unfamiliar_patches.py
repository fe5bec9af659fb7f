"""Where a picture is unlike every training picture, by the distance of its patches from theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage

_MOST_PATCHES = 12_000
_MOST_HELD_OUT = 100
_N_AXES = 64
_PERCENTILES = (70, 98)


@dataclass(frozen=True, eq=False)
class FamiliarPatches:
    """A sample of the training pictures' patches, on its principal axes."""

    axes: Array
    sample: Array
    low: float = 0
    high: float = 1
    """The novelties at which shading starts, and is full."""

    def novelty(self, patches: Array) -> Array:
        """1 minus each patch's largest cosine with the sample, measured on the axes."""
        return 1 - (_unit(patches @ self.axes) @ self.sample.T).max(axis=1)

    def shading(self, patches: Array) -> Array:
        """A square grid with a value for each of a picture's patches, from 0 if it is familiar to 1."""
        share = (self.novelty(patches) - self.low) / max(self.high - self.low, 1e-3)
        return share.clip(0, 1).reshape(round(len(patches) ** 0.5), -1)


@stage
def familiar_patches(training: Sequence[Array] | None) -> FamiliarPatches | None:
    """From each training picture's patches. It takes two different pictures, as some set the scale."""
    # A copy of a held-out picture in the sample would make its patches seem closer than a new picture's.
    distinct = list({patches.tobytes(): patches for patches in training or ()}.values())
    if len(distinct) < 2:
        return None
    random = np.random.default_rng(0)
    held_out, others = np.split(
        random.permutation(len(distinct)), [min(1 + len(distinct) // 5, _MOST_HELD_OUT)]
    )
    pooled = np.vstack([distinct[row] for row in others[: _MOST_PATCHES // 10]])
    sample = _unit(pooled[random.permutation(len(pooled))[:_MOST_PATCHES]])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -_N_AXES:].copy()
    unscaled = FamiliarPatches(axes, _unit(sample @ axes))
    low, high = np.percentile([unscaled.novelty(distinct[row]) for row in held_out], _PERCENTILES)
    return FamiliarPatches(axes, unscaled.sample, low, high)


def _unit(patches: Array) -> Array:
    vectors = patches.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
