"""Our reading of SENCE: LIFT, with centres on which several clusterings agree."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.clustering import k_means
from mlosr._core.progress import report
from mlosr.baselines.lift import LIFT, LabelModel, label_models

_N_CLUSTERINGS = 5
_EM_ROUNDS = 10
_VARIANCE_FLOOR = 0.01


class SENCE(LIFT):
    """Our reading of stable label-specific features by a clustering ensemble (Wang, Hang and Zhang, 2022).

    A reconstruction from the abstract. It is `LIFT` with other centres. Each class of each label is clustered
    five times by k-means, which puts x in the clusters c₁(x), …, c₅(x). From the first clustering, ten rounds
    of EM raise the likelihood of the mixture::

        p(x) = Σⱼ πⱼ N(x; μⱼ, diag sⱼ) Πₜ vⱼₜ(cₜ(x))

    The centres are the means μⱼ. No variance is below 1% of the class's mean variance, and each vⱼₜ is
    smoothed by one row, spread evenly over the clusters.

    Parameters
    ----------
    ratio : float, default=0.4
        The number of centres for each row of the smaller class.
    C : float, default=1.0
        The weight of the hinge loss.
    random_state : int, RandomState or None, default=0
        Seeds k-means and the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self, *, ratio: float = 0.4, C: float = 1.0, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        super().__init__(ratio=ratio, C=C, random_state=random_state)

    def _fit_labels(self, X: Matrix, Y: Array, counts: list[int], seed: int) -> list[LabelModel]:
        return fit_labels_on_mixtures(X, Y, counts, float(self.C), seed)


@stage
def fit_labels_on_mixtures(X: Matrix, Y: Array, counts: list[int], C: float, seed: int) -> list[LabelModel]:
    return label_models(X, Y, counts, C, seed, _ensemble_centres)


def _ensemble_centres(X: Matrix, m: int, seed: int) -> Array:
    seeds = np.random.SeedSequence(seed).generate_state(_N_CLUSTERINGS).tolist()
    means = mixture_means(X, [k_means(X, m, one, greedy_start=False).clusters for one in seeds])
    return means[np.arange(m) % len(means)]


def mixture_means(X: Matrix, clusterings: list[Array]) -> Array:
    """The mixture's means after EM, given each row's cluster in each clustering."""
    n, squares = X.shape[0], X * X
    members = [
        sparse.csr_array((np.ones(n), (np.arange(n), np.unique(clusters, return_inverse=True)[1])))
        for clusters in clusterings
    ]
    spread = np.mean(squares.mean(axis=0) - X.mean(axis=0) ** 2)
    # The second term stays above the rounding error of a variance, when the rows are all alike.
    floor = max(_VARIANCE_FLOOR * spread, 1e-10 * squares.mean()) or 1.0
    g = members[0].toarray()
    for _ in range(_EM_ROUNDS):
        report("Fitting the mixtures")
        sizes = g.sum(axis=0)
        means = X.T @ g / sizes
        s = np.maximum(squares.T @ g / sizes - means**2, floor)
        log_g = X @ (means / s) - squares @ (0.5 / s)
        log_g += np.log(sizes) - (means**2 / s + np.log(s)).sum(axis=0) / 2
        for member in members:
            log_g += member @ np.log((member.T @ g + 1 / member.shape[1]) / (sizes + 1))
        # This keeps every component alive, and keeps out subnormal numbers, which are very slow.
        g = softmax(np.maximum(log_g - log_g.max(axis=1, keepdims=True), -200), axis=1)
    return (X.T @ g / g.sum(axis=0)).T
