"""The LSMM estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError, check_choice, check_features, check_labels, check_number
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

MEMORY_LIMIT = 4 * 10**9
"""A fit that would need more bytes than this is refused before it starts."""

_LARGEST_SEED = 2**32 - 1


class LSMM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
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
    random_state : int, RandomState or None, default=0
        Seeds the clusters and the random start.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The global map. As in scikit-learn a row is a component, so this is L₀ transposed.
    local_components_ : ndarray of shape (n_labels, n_groups, n_components, n_features)
        The corrections Lₚᶜ, laid out likewise. A local map is `components_` plus one of these.
    groups_ : ndarray of shape (n_training_rows, n_labels)
        Each training row's group for each label: its value of the label, or its cluster.
    n_iter_ : int
        The iterations done.
    loss_curve_ : ndarray of shape (n_iter_ + 1,)
        J at the start and after each iteration.
    converged_ : bool
        Whether J stopped falling, as opposed to the fit being cut off at `max_iter`.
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
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Learns the maps from rows X, dense or sparse, and their label matrix y of 0/1 or ±1."""
        self._check_parameters()
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        (m, d), q = X.shape, Y.shape[1]
        if m < 2:
            raise InputError("LSMM learns from pairs of rows, but X has only 1 sample. Pass at least two.")
        rank = d if self.n_components is None else min(int(self.n_components), d)
        n_groups = 2 if self.partition == "semantic" else int(self.n_clusters)
        self._check_memory(d, rank, q * n_groups)

        seed = self._draw_seed()
        if self.partition == "semantic":
            groups = Y
        else:
            groups = np.repeat(find_clusters(X, n_groups, seed)[:, None], q, axis=1)
        solution = learn_metrics(
            X,
            find_pairs(X, Y, int(self.n_targets), int(self.n_imposters)),
            groups,
            n_groups,
            Hyperparameters(float(self.lambda1), float(self.lambda2), float(self.alpha), float(self.gamma)),
            rank=rank,
            seed=seed if self.init == "random" else None,
            max_iter=int(self.max_iter),
            tol=float(self.tol),
        )

        maps = solution.L.transpose(0, 2, 1).copy()
        self.components_ = maps[0]
        self.local_components_ = maps[1:].reshape(q, n_groups, rank, d)
        self.groups_ = groups
        self.loss_curve_ = solution.loss_curve.copy()
        self.n_iter_ = len(self.loss_curve_) - 1
        self.converged_ = solution.converged
        return self

    def transform(self, X: Any) -> Array:
        """The rows under the global map: X L₀."""
        check_is_fitted(self, "components_")
        return check_features(self, X, reset=False) @ self.components_.T

    def local_transform(self, X: Any, *, label: int, group: int) -> Array:
        """The rows under the map of one label p and one group c, both counted from 0: X (L₀ + Lₚᶜ)."""
        check_is_fitted(self, "components_")
        n_labels, n_groups = self.local_components_.shape[:2]
        check_number("label", label, low=0, high=n_labels - 1, whole=True)
        check_number("group", group, low=0, high=n_groups - 1, whole=True)
        local_map = self.components_ + self.local_components_[label, group]
        return check_features(self, X, reset=False) @ local_map.T

    def _check_parameters(self) -> None:
        check_choice("partition", self.partition, ("semantic", "cluster"))
        check_choice("init", self.init, ("pca", "random"))
        for name in ("lambda1", "lambda2", "tol"):
            check_number(name, getattr(self, name), low=0)
        for name in ("alpha", "gamma"):
            check_number(name, getattr(self, name), low=0, above=True)
        for name in ("n_targets", "n_imposters", "n_clusters"):
            check_number(name, getattr(self, name), low=1, whole=True)
        if self.n_components is not None:
            check_number("n_components", self.n_components, low=1, whole=True)
        check_number("max_iter", self.max_iter, low=0, whole=True)
        if not isinstance(self.random_state, np.random.RandomState | None):
            check_number("random_state", self.random_state, low=0, high=_LARGEST_SEED, whole=True)

    def _check_memory(self, n_features: int, rank: int, n_local_matrices: int) -> None:
        needed = memory_needed(n_features, rank, n_local_matrices, int(self.max_iter))
        if needed <= MEMORY_LIMIT:
            return
        affordable = rank * MEMORY_LIMIT // needed
        lower_rank = f"Lower the rank (n_components) to {affordable} or less, or use" if affordable else "Use"
        raise InputError(
            f"LSMM would need about {needed / 1e9:.1f} GB for {n_local_matrices + 1} matrices of "
            f"{n_features} × {rank}, and its limit is {MEMORY_LIMIT / 1e9:g} GB. "
            f"{lower_rank} fewer features, labels or clusters."
        )

    def _draw_seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(_LARGEST_SEED, dtype=np.int64))

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags
