"""MuENLForest: trees of 2-means splits, with a ball around the rows of each leaf."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, by_density, dense, read_only, row_blocks, squared_norms
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_new_rows, check_number
from mlosr._core.compiling import compiled
from mlosr._core.estimators import LearnsFromLabels, draw_seed
from mlosr._core.memory import check_memory
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread
from mlosr.baselines.muenl_plr import MuENLPLR

_SMALLEST_LEAF = 4
_MOST_DRAWS = 10
_MAX_ROUNDS = 100
_BLOCK_CELLS = 2**22
# Keeps the row that sets a radius inside its ball, however the sums are rounded.
_MARGIN = 1 + 1e-9


class _Splits(NamedTuple):
    """A tree's nodes, one a row. `columns` numbers the features first, and then the label scores."""

    children: Array
    """The first of a node's two adjacent children or, for leaf l, −1 − l."""
    columns: Array
    centres: Array


class _Tree(NamedTuple):
    """A tree's nodes, and the ball of each leaf."""

    splits: _Splits
    centres: Matrix
    squared_radii: Array


class MuENLForest(LearnsFromLabels):
    """The detector of new labels in MuENL (Zhu, Ting and Zhou, 2018).

    Fits `MuENLPLR`, then grows each tree on a sample of the rows. A node divides its rows by 2-means on a few
    random features and a few random label scores, into parts of at least four rows. A leaf keeps the mean c
    of its rows' features and their largest distance r from it. A tree sends a new row x to the nearer centre
    at each node, and votes "unknown" if, at the leaf::

        ‖x − c‖ > r

    Parameters
    ----------
    n_estimators : int, default=100
        g, the number of trees.
    max_samples : int, default=256
        ψ, the rows for each tree. They are drawn with replacement only if there are fewer.
    max_height : int, default=9
        eₘ, the most nodes on a path from the root to a leaf, both included.
    max_features : int, default=5
        How many features, and also how many scores, a node draws.
    C1, C2 : float, default=1.0 and 0.0001
        As for `MuENLPLR`.
    random_state : int, RandomState or None, default=0
        Seeds the classifier and the trees.

    Attributes
    ----------
    classifier_ : MuENLPLR
        The fitted classifier for the known labels.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_samples: int = 256,
        max_height: int = 9,
        max_features: int = 5,
        C1: float = 1.0,
        C2: float = 1e-4,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.max_height = max_height
        self.max_features = max_features
        self.C1 = C1
        self.C2 = C2
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, and their label matrix y of 0/1 or ±1."""
        for name in ("n_estimators", "max_samples", "max_height", "max_features"):
            check_number(name, getattr(self, name), low=1, whole=True)
        seed = draw_seed(self.random_state)
        X = by_density(check_features(self, X, reset=True))
        (n, d), g, psi = X.shape, int(self.n_estimators), int(self.max_samples)
        n_leaves = max(1, psi // _SMALLEST_LEAF)
        centre_cells = 2 * psi * X.nnz / n if sparse.issparse(X) else n_leaves * d
        check_memory(
            "MuENLForest",
            8 * (g * (centre_cells + 12 * n_leaves * min(self.max_features, d)) + 3 * psi * d),
            "use fewer features",
            Remedy("lower {}", n_estimators=None),
            Remedy("{}", max_samples=None),
        )
        classifier = MuENLPLR(C1=self.C1, C2=self.C2, random_state=seed).fit(X, y)
        self._trees = grow_forest(
            X, classifier.decision_function(X), g, psi, int(self.max_height), int(self.max_features), seed
        )
        self.classifier_ = classifier
        return self

    def score_samples(self, X: Any) -> Array:
        """Minus the share of the trees that vote "unknown", for each row. Higher is more normal."""
        X = check_new_rows(self, X, "classifier_")
        scores, votes = self.classifier_.decision_function(X), np.zeros(X.shape[0])
        for rows in row_blocks(X.shape[0], _BLOCK_CELLS // X.shape[1]):
            features, block_scores = read_only(dense(X[rows])), read_only(scores[rows])
            block = sparse.csr_array(X[rows]) if sparse.issparse(self._trees[0].centres) else features
            for splits, centres, squared_radii in self._trees:
                report("Scoring rows", rows.start / X.shape[0])
                leaves = _find_leaves(features, block_scores, *map(read_only, splits))
                votes[rows] += _to_own_centres(block, centres, leaves) > _MARGIN * squared_radii[leaves]
        return -votes / len(self._trees)

    def predict_unknown(self, X: Any) -> Array:
        """True for the rows on which more than half of the trees vote "unknown"."""
        return self.score_samples(X) < -0.5


@stage
def grow_forest(
    X: Matrix, scores: Array, g: int, psi: int, max_height: int, max_features: int, seed: int
) -> list[_Tree]:
    """A forest of g trees, each grown on ψ of the rows and their label scores."""
    n, trees = X.shape[0], []
    for finished in range(g):
        report("Growing trees", finished / g)
        random = np.random.default_rng([seed, finished])
        sample = random.choice(n, psi, replace=n < psi)
        rows = X[sample]
        given = read_only(dense(rows)), read_only(scores[sample])
        splits = _Splits(*_grow(*given, max_height, max_features, random))
        leaves = _find_leaves(*given, *map(read_only, splits))
        sizes = np.bincount(leaves)
        centres = sparse.csr_array((1 / sizes[leaves], (leaves, np.arange(psi)))) @ rows
        squared_radii = np.zeros(len(sizes))
        np.maximum.at(squared_radii, leaves, _to_own_centres(rows, centres, leaves))
        trees.append(_Tree(splits, centres, squared_radii))
    return trees


def _to_own_centres(X: Matrix, centres: Matrix, leaves: Array) -> Array:
    """The squared distance from each row to the centre of its leaf."""
    if not sparse.issparse(X):
        differences = centres[leaves]
        differences -= X
        return squared_norms(differences)
    centres = dense(centres)
    excess = _sparse_excess(read_only(X.indptr), read_only(X.indices), read_only(X.data), centres, leaves)
    return np.maximum(squared_norms(centres)[leaves] + excess, 0)


@compiled()
def _sparse_excess(starts: Array, columns: Array, values: Array, centres: Array, leaves: Array) -> Array:
    """‖x − c‖² − ‖c‖², computed from the non-zero entries of x alone."""
    excess = np.empty(len(leaves))
    for row, leaf in enumerate(leaves):
        total = 0.0
        for cell in range(starts[row], starts[row + 1]):
            total += values[cell] * (values[cell] - 2 * centres[leaf, columns[cell]])
        excess[row] = total
    return excess


@compiled()
def _grow(
    X: Array, scores: Array, max_height: int, max_features: int, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    (psi, d), q = X.shape, scores.shape[1]
    n_features, n_scores = min(max_features, d), min(max_features, q)
    width, most_nodes = n_features + n_scores, 2 * (psi // _SMALLEST_LEAF) + 1
    children, heights = np.zeros(most_nodes, dtype=np.int64), np.ones(most_nodes, dtype=np.int64)
    columns, centres = np.zeros((most_nodes, width), dtype=np.int64), np.zeros((most_nodes, 2, width))
    features, labels, members = np.arange(d), np.arange(q), [np.arange(psi)]
    node, n_leaves = 0, 0
    while node < len(members):
        rows = members[node]
        can_split = heights[node] < max_height and len(rows) >= 2 * _SMALLEST_LEAF
        points = np.empty((len(rows), width))
        for _ in range(_MOST_DRAWS if can_split else 0):
            _shuffle_front(features, n_features, random)
            _shuffle_front(labels, n_scores, random)
            for place in range(width):
                columns[node, place] = (
                    features[place] if place < n_features else d + labels[place - n_features]
                )
                for at, row in enumerate(rows):
                    column = columns[node, place]
                    points[at, place] = X[row, column] if column < d else scores[row, column - d]
            is_second = _two_means(points, centres[node], random)
            first, second = rows[~is_second], rows[is_second]
            if min(len(first), len(second)) >= _SMALLEST_LEAF:
                child = children[node] = len(members)
                heights[child] = heights[child + 1] = heights[node] + 1
                members.append(first)
                members.append(second)
                break
        if children[node] == 0:
            n_leaves += 1
            children[node] = -n_leaves
        node += 1
    return children[:node].copy(), columns[:node].copy(), centres[:node].copy()


@compiled()
def _shuffle_front(items: Array, count: int, random: np.random.Generator) -> None:
    for place in range(count):
        other = place + int(random.random() * (len(items) - place))
        items[place], items[other] = items[other], items[place]


@compiled()
def _two_means(points: Array, centres: Array, random: np.random.Generator) -> Array:
    """Writes the centres, seeded as in k-means++, and returns which points are nearer to the second."""
    n, width = points.shape
    first, cumulative, total = int(random.random() * n), np.empty(n), 0.0
    for i in range(n):
        for place in range(width):
            total += (points[i, place] - points[first, place]) ** 2
        cumulative[i] = total
    second, drawn = 0, random.random() * total
    while second < n - 1 and cumulative[second] <= drawn:
        second += 1
    for place in range(width):
        centres[0, place], centres[1, place] = points[first, place], points[second, place]
    is_second = np.zeros(n, dtype=np.bool_)
    for rounds_left in range(_MAX_ROUNDS, -1, -1):
        sums, n_second, has_changed = np.zeros((2, width)), 0, False
        for i in range(n):
            lead = 0.0
            for place in range(width):
                lead += _lead(points[i, place], centres[0, place], centres[1, place])
            cluster = int(lead > 0)
            has_changed |= is_second[i] != (lead > 0)
            is_second[i] = lead > 0
            n_second += cluster
            for place in range(width):
                sums[cluster, place] += points[i, place]
        if not has_changed or rounds_left == 0 or n_second in (0, n):
            break
        for place in range(width):
            centres[0, place], centres[1, place] = sums[0, place] / (n - n_second), sums[1, place] / n_second
    return is_second


@compiled()
def _lead(value: float, first: float, second: float) -> float:
    """One column's term in the difference between the squared distances to the two centres."""
    return (value - first) ** 2 - (value - second) ** 2


@compiled()
def _find_leaves(X: Array, scores: Array, children: Array, columns: Array, centres: Array) -> Array:
    n, d = X.shape
    leaves = np.empty(n, dtype=np.int64)
    for row in range(n):
        node = 0
        while children[node] > 0:
            lead = 0.0
            for place in range(columns.shape[1]):
                column = columns[node, place]
                value = X[row, column] if column < d else scores[row, column - d]
                lead += _lead(value, centres[node, 0, place], centres[node, 1, place])
            node = children[node] + (lead > 0)
        leaves[row] = -1 - children[node]
    return leaves
