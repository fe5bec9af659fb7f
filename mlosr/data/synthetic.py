"""Generated data sets, each made to show one thing."""

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.data.dataset import Dataset

COLLAGE_SHAPE = (8, 24)

COMPOUNDS = ("Avorine", "Brelite", "Corvane", "Dalmite", "Elvol", "Fenrite", "Galdine", "Hexorin")
_N_CHANNELS = 48


def make_spectra(n_rows: int, noise: float) -> Dataset:
    """Sums of one to three compounds, each with two peaks of its own, in amounts within ±30%."""
    random = np.random.default_rng(0)
    n_compounds = len(COMPOUNDS)
    channels = np.arange(_N_CHANNELS)
    positions = np.linspace(1.5, _N_CHANNELS - 2.5, 2 * n_compounds)
    centres = random.permutation(positions).reshape(n_compounds, 2, 1)
    heights = np.array([[1.0], [0.7]])
    signatures = (heights * np.exp(-0.5 * ((channels - centres) / 0.9) ** 2)).sum(axis=1)

    Y = _draw_label_sets(random, n_rows, n_compounds)
    amounts = Y * random.uniform(0.7, 1.3, Y.shape)
    X = amounts @ signatures + random.normal(0, noise, (n_rows, _N_CHANNELS))
    return Dataset(X, Y, tuple(f"channel {number + 1}" for number in channels), COMPOUNDS, "spectra")


@stage
def handwritten_digits() -> list[Array]:
    """For each digit from 0 to 9, its images of 8 × 8 pixels from 0 to 1."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    return [digits.images[digits.target == digit] / 16 for digit in range(10)]


def make_digit_collages(n_rows: int, noise: float) -> Dataset:
    """One to three different handwritten digits, each in one of a canvas's three places."""
    random = np.random.default_rng(0)
    images_of = handwritten_digits()
    height, width = COLLAGE_SHAPE

    Y = _draw_label_sets(random, n_rows, 10)
    canvases = np.zeros((n_rows, height, width))
    for canvas, labels in zip(canvases, Y, strict=True):
        for digit, place in zip(np.flatnonzero(labels), random.permutation(3), strict=False):
            canvas[:, 8 * place : 8 * place + 8] = random.choice(images_of[digit])
    X = np.clip(canvases + random.normal(0, noise, canvases.shape), 0, 1).reshape(n_rows, -1)
    pixels = tuple(f"pixel {row + 1}, {column + 1}" for row in range(height) for column in range(width))
    return Dataset(X, Y, pixels, tuple(str(digit) for digit in range(10)), "digits")


def make_stripes(n_rows: int, noise: float) -> Dataset:
    """Four labels that are parallel bands across the plane, one small spot, and four useless features."""
    random = np.random.default_rng(0)
    plane = random.uniform(-1, 1, (n_rows, 2))
    degrees = (0, 45, 90, 135)
    angles = np.radians(degrees)
    across = plane @ np.array([-np.sin(angles), np.cos(angles)])
    bands = np.sin(1.75 * np.pi * across) > 0
    spot = np.linalg.norm(plane - (0.6, 0.6), axis=1) < 0.3

    X = np.hstack([plane + random.normal(0, noise, plane.shape), random.uniform(-1, 1, (n_rows, 4))])
    features = ("x", "y", *(f"noise {number}" for number in range(1, 5)))
    labels = (*(f"Stripes at {angle}°" for angle in degrees), "Spot")
    return Dataset(X, np.column_stack([bands, spot]).astype(np.int64), features, labels, "stripes")


def make_discs(n_rows: int, noise: float) -> Dataset:
    """Points in a ring of overlapping discs. A point has the label of every disc that it lies in."""
    random = np.random.default_rng(0)
    labels = ("East", "North-east", "North-west", "West", "South-west", "South-east")
    angles = np.linspace(0, 2 * np.pi, len(labels), endpoint=False)
    centres = np.column_stack([np.cos(angles), np.sin(angles)])
    radius = 0.7

    directions = random.uniform(0, 2 * np.pi, n_rows)
    offsets = np.column_stack([np.cos(directions), np.sin(directions)])
    offsets *= radius * np.sqrt(random.random((n_rows, 1)))
    points = random.choice(centres, n_rows) + offsets
    Y = np.linalg.norm(points[:, None] - centres, axis=2) <= radius
    X = points + random.normal(0, noise, points.shape)
    return Dataset(X, Y.astype(np.int64), ("x", "y"), labels, "discs")


def _draw_label_sets(random: np.random.Generator, n_rows: int, n_labels: int) -> Array:
    counts = random.integers(1, 4, (n_rows, 1))
    return (random.random((n_rows, n_labels)).argsort(axis=1) < counts).astype(np.int64)
