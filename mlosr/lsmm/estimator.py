"""The LSMM estimator."""

from bisect import bisect_right
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlosr._core.approximation import approximates, check_approximate
from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import check_choice, check_new_rows, check_number
from mlosr._core.digest import digest
from mlosr._core.estimators import LinearMetric, draw_seed
from mlosr._core.memory import MEMORY_LIMIT, check_memory
from mlosr._core.messages import Remedy
from mlosr._core.threads import one_blas_thread
from mlosr.lsmm.clusters import find_clusters
from mlosr.lsmm.objective import Hyperparameters
from mlosr.lsmm.pairs import find_pairs
from mlosr.lsmm.solver import learn_metrics, memory_needed

PRESETS: dict[str, dict[str, Any]] = {
    "fast": {"init": "pca", "n_components": 32, "max_iter": 40},
    "paper": {"init": "random", "n_components": None, "max_iter": 200},
}
"""The arguments of `LSMM` in which our defaults and the authors' settings differ."""

_FEWEST_ANCHORS, _MOST_ANCHORS = 1500, 10_000
_FEWEST_AXES = 64
_MOST_EXACT_CORRECTION_ENTRIES = 10**6


class LSMM(LinearMetric):
    """Label-specific multiple local metrics (Mao, Hang and Zhang, IJCAI 2024).

    Learns a global linear map L₀ and, for each label p and group of rows c, a correction Lₚᶜ. Each row i is
    paired with its nearest rows j that agree with it on the label (targets, θ = +1) and its nearest that
    do not (imposters, θ = −1). With T(p, c) the pairs whose row i is in group c, L-BFGS minimises::

        u = θ (γ − α ‖(xᵢ − xⱼ)(L₀ + Lₚᶜ)‖²)
        h(u) = 0 for u > 1,   (1 − u)²/2 for 0 ≤ u ≤ 1,   1/2 − u for u < 0
        J = (1/q) Σₚ Σ꜀ mean over T(p, c) of h(u)  +  λ₁/(Cq) Σₚ Σ꜀ ‖Lₚᶜ‖²  +  λ₂ ‖L₀‖²

    Pass it as the `metric` of `MLkNN` or `BRkNN`: in a `Pipeline`, the next step sees only the global map.
    The authors' settings are ``init="random", n_components=None, max_iter=200``.

    Parameters
    ----------
    partition : {"semantic", "cluster"}, default="semantic"
        How rows are grouped: by their value of each label (LSMM-SE), or by k-means (LSMM-CL).
    lambda1 : float, default=100.0
        λ₁, the penalty on the corrections. A large value leaves one metric for all labels.
    lambda2 : float, default=0.001
        λ₂, the penalty on the global map.
    alpha, gamma : float, default=0.4 and 2.0
        α and γ. A target is free of loss within a squared distance of (γ − 1)/α, and an imposter beyond
        (γ + 1)/α.
    n_targets, n_imposters : int, default=20
        kₜ and kᵢ, the partners of each row for each label. A row has fewer if there are fewer.
    n_clusters : int, default=3
        C for ``partition="cluster"``. With fewer distinct rows, the last clusters stay empty.
    n_components : int or None, default=32
        The rank r of the maps. None, or a value above the number of features, means full rank.
    init : {"pca", "random"}, default="pca"
        The first L₀: the leading principal axes, scaled so that the median pair's squared distance is γ/α,
        or entries uniform on (0, 1).
    max_iter : int, default=40
        The most iterations. Reaching it is normal and gives no warning. A fit with n iterations is the
        n-th iterate of any longer fit, and 0 gives the start.
    tol : float, default=1e-7
        Stop once an iteration lowers J by no more than this share of it.
    approximate : "auto" or bool, default="auto"
        True confines the corrections, but not the global map, to the s = max(64, r) leading principal axes,
        and samples the rows i: half of them, but from 1,500 to 10,000. "auto" does the first if the
        corrections would have over a million entries and there are over 4s features, and the second above
        10,000 rows.
    random_state : int, RandomState or None, default=0
        Seeds the clusters and the random start.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The global map. As in scikit-learn a row is a component, so this is L₀ transposed.
    local_components_ : ndarray of shape (n_labels, n_groups, n_components, n_features)
        The corrections Lₚᶜ, laid out likewise. A local map is `components_` plus one of these.
        Corrections that are confined to principal axes are multiplied out on each access.
    groups_ : ndarray of shape (n_training_rows, n_labels)
        Each training row's group for each label: its value of the label, or its cluster.
    approximations_ : tuple of str
        A phrase for each approximation in use. Empty if the fit is exact.
    n_iter_ : int
        The iterations done.
    loss_curve_ : ndarray of shape (n_iter_ + 1,)
        J at the start and after each iteration.
    converged_ : bool
        Whether J stopped falling, as opposed to the fit being cut off at `max_iter`.
    maps_digest_ : str
        A hash of what was learned, by which `MLkNN` and `BRkNN` find cached neighbours.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> X, Y = make_multilabel_classification(random_state=0)
    >>> lsmm = LSMM(n_components=2).fit(X, Y)
    >>> lsmm.local_transform(X, label=3, group=1).shape
    (100, 2)
    """

    def __init__(
        self,
        *,
        partition: str = "semantic",
        lambda1: float = 100.0,
        lambda2: float = 0.001,
        alpha: float = 0.4,
        gamma: float = 2.0,
        n_targets: int = 20,
        n_imposters: int = 20,
        n_clusters: int = 3,
        n_components: int | None = 32,
        init: str = "pca",
        max_iter: int = 40,
        tol: float = 1e-7,
        approximate: bool | str = "auto",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.partition = partition
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.alpha = alpha
        self.gamma = gamma
        self.n_targets = n_targets
        self.n_imposters = n_imposters
        self.n_clusters = n_clusters
        self.n_components = n_components
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.approximate = approximate
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Learns the global map and the corrections, from two rows or more.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features)
            Finite numbers, which are used unscaled.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The labels, as 0/1, ±1 or booleans.

        Raises
        ------
        InputError
            If an argument is invalid, or the fit would need over 4 GB. The message gives a remedy.
        """
        self._check_parameters()
        seed = draw_seed(self.random_state)
        X, Y, rank = self._check_training_rows(X, y)
        (m, d), q = X.shape, Y.shape[1]
        n_groups = 2 if self.partition == "semantic" else int(self.n_clusters)
        n_axes = self._count_axes(d, rank, q * n_groups)
        n_anchors = self._count_anchors(m)
        self._check_memory(X, q, n_groups, rank, n_axes)

        if self.partition == "semantic":
            groups = Y
        else:
            groups = np.repeat(find_clusters(X, n_groups, seed)[:, None], q, axis=1)
        solution = learn_metrics(
            X,
            find_pairs(X, Y, int(self.n_targets), int(self.n_imposters), n_anchors),
            groups,
            n_groups,
            Hyperparameters(float(self.lambda1), float(self.lambda2), float(self.alpha), float(self.gamma)),
            rank=rank,
            n_axes=n_axes,
            seed=seed if self.init == "random" else None,
            max_iter=int(self.max_iter),
            tol=float(self.tol),
        )

        self.components_ = solution.L0.copy().T
        self._corrections = solution.local.reshape(q, n_groups, -1, rank).copy()
        self._basis = solution.basis
        self.approximations_: tuple[str, ...] = ()
        if n_anchors:
            self.approximations_ += (f"pairs formed around a sample of {n_anchors:,} rows",)
        if n_axes:
            self.approximations_ += (f"local corrections limited to {n_axes} principal axes",)
        self.maps_digest_ = digest((solution.L0, solution.local, solution.basis, groups))
        self.groups_ = groups
        self.loss_curve_ = solution.loss_curve.copy()
        self.n_iter_ = len(self.loss_curve_) - 1
        self.converged_ = solution.converged
        return self

    @property
    def local_components_(self) -> Array:
        corrections = self._corrections.swapaxes(2, 3)
        return corrections if self._basis is None else corrections @ self._basis.T

    def local_transform(self, X: Any, *, label: int, group: int) -> Array:
        """The rows under one local map: X (L₀ + Lₚᶜ).

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features)
        label : int
            p, a column of the training labels, counted from 0.
        group : int
            c, as in `groups_`: 0 for lacking the label and 1 for having it, or a cluster's number.

        Returns
        -------
        ndarray of shape (n_rows, n_components)
        """
        X = check_new_rows(self, X, "components_")
        n_labels, n_groups = self._corrections.shape[:2]
        check_number("label", label, low=0, high=n_labels - 1, whole=True)
        check_number("group", group, low=0, high=n_groups - 1, whole=True)
        correction = self._corrections[label, group]
        local_map = correction.copy() if self._basis is None else self._basis @ correction
        local_map += self.components_.T
        return X @ local_map

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "local_components_" in state:
            # Earlier releases kept the corrections multiplied out.
            state = state | {"_basis": None}
            state["_corrections"] = state.pop("local_components_").swapaxes(2, 3)
        super().__setstate__(state)

    def _check_parameters(self) -> None:
        check_choice("partition", self.partition, ("semantic", "cluster"))
        check_choice("init", self.init, ("pca", "random"))
        for name in ("lambda1", "lambda2", "tol"):
            check_number(name, getattr(self, name), low=0)
        for name in ("alpha", "gamma"):
            check_number(name, getattr(self, name), low=0, above=True)
        for name in ("n_targets", "n_imposters", "n_clusters"):
            check_number(name, getattr(self, name), low=1, whole=True)
        check_approximate(self.approximate)

    def _count_anchors(self, m: int) -> int | None:
        """How many rows get partners, or None if all do."""
        wanted = approximates(self.approximate, is_large=m > _MOST_ANCHORS)
        n_anchors = min(max(m // 2, _FEWEST_ANCHORS), _MOST_ANCHORS)
        return n_anchors if wanted and n_anchors < m else None

    def _count_axes(self, d: int, rank: int, n_corrections: int) -> int | None:
        """How many principal axes hold the corrections, or None if they are free."""
        n_axes = max(_FEWEST_AXES, rank)
        is_large = d > 4 * n_axes and n_corrections * d * rank > _MOST_EXACT_CORRECTION_ENTRIES
        return n_axes if approximates(self.approximate, is_large=is_large) and n_axes < d else None

    def _check_memory(self, X: Matrix, q: int, n_groups: int, rank: int, n_axes: int | None) -> None:
        m, d = X.shape
        needed = partial(
            memory_needed,
            d=d,
            q=q,
            n_groups=n_groups,
            n_partners=min(int(self.n_targets), m - 1) + min(int(self.n_imposters), m - 1),
            n_axes=n_axes,
            row_bytes=16 * X.nnz / m if sparse.issparse(X) else 8 * d,
            max_iter=int(self.max_iter),
        )
        most_rows = bisect_right(range(1, m), MEMORY_LIMIT, key=lambda rows: needed(rows, rank))
        highest_rank = bisect_right(range(1, rank), MEMORY_LIMIT, key=partial(needed, m))
        remedies: list[Remedy | str] = ["use fewer features, labels or clusters"]
        if most_rows > 1:
            remedies.insert(0, f"train on a subsample of at most {most_rows:,} rows")
        if highest_rank:
            remedies.insert(0, Remedy(f"lower {{}} to {highest_rank} or less", n_components=None))
        check_memory("LSMM", needed(m, rank), *remedies)
