"""The SLAN estimator."""

import warnings
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mlosr._core.approximation import check_limit
from mlosr._core.arrays import Array
from mlosr._core.checks import InputError, check_choice, check_features, check_labels, check_number
from mlosr._core.estimators import MultiLabelClassifier
from mlosr._core.kernels import Kernel, rbf_kernel
from mlosr._core.messages import Message, Remedy
from mlosr._core.ridge import predict
from mlosr._core.threads import one_blas_thread
from mlosr.slan import vote
from mlosr.slan.graph import reconstruct
from mlosr.slan.plan import check_plan, describe, make_plan
from mlosr.slan.solver import new_residuals, solve
from mlosr.slan.sublabels import FullSubLabels

_MOST_ROWS_FOR_ONE_THREAD = 2000


class SLAN(MultiLabelClassifier):
    """Predicts the known labels of a row, and votes on whether it also has an unknown one.

    A graph S rebuilds each training row from the others (Eq. 2). Then the soft labels Z, the
    sub-labels Fₖ and a kernel classifier O = ΦW + 1b minimise Eq. 6, with Y in ±1::

        Σₖ (β/2 ‖Fₖ − SFₖ‖² + α/2 ‖Bₖ∘(Z − Fₖ)‖²) + ½‖Z − O‖² + γ/2 ‖Z − Y‖² + μ₁/2 ‖W‖²

    Bₖ keeps the rows that lack label k and the labels other than k. A row's residual rₖ is the
    squared gap between its sub-labels and its soft labels, and label k votes "unknown" if rₖ > ρₖ.

    The vote works where a row is the sum of its labels' signatures. On the paper's own data sets it
    is close to chance. Nothing is random, so there is no `random_state`.

    Parameters
    ----------
    alpha : float, default=0.1
        α: how closely the sub-labels follow the soft labels. At 0 they are all 0, so rₖ is the squared
        length of the row's other label scores.
    beta : float, default=0.1
        β: how closely the sub-labels follow the graph. At 0, Fₖ is Z on the rows that lack label k, and on
        the others its limit as β falls to 0. With α also 0, it is the limit along α = β.
    gamma : float, default=10
        γ: how closely the soft labels follow the given ones.
    mu0 : float, default=0.1
        μ₀: the sparsity of the graph. It is on the scale of a row's squared length.
    mu1 : float, default=0.1
        μ₁: the classifier's ridge penalty.
    tau : float, default=0.8
        τ: the share of the training rows with label k that lie above ρₖ. Higher flags more rows.
        It is no false-alarm rate: for that, wrap SLAN in a `RowDetector`.
    kernel : {"rbf", "linear"}, default="rbf"
        The classifier's kernel: exp(−‖x − x′‖² / 2σ²), or the inner product.
    kernel_width : float, default=1.0
        The RBF kernel's σ, in units of the mean distance between training rows.
    kernel_rank : "auto", int or None, default="auto"
        The number of landmark rows of a low-rank (Nyström) kernel. None, or at least the number of
        training rows, is exact. "auto" is exact up to 4,000 training rows, and 2,000 beyond.
    dictionary_size : "auto", int or None, default="auto"
        The most training rows that may rebuild one row. None, or at least the number of training rows,
        is exact. "auto" is exact up to 4,000 training rows, and 128 beyond.
    max_iter : int, default=500
        The most rounds of conjugate gradients.
    tol : float, default=1e-4
        Stop when the gradient's norm is this share of ‖γY‖.

    Attributes
    ----------
    thresholds_ : ndarray of shape (n_labels,)
        ρₖ. NaN for a label that no training row has; such a label does not vote.
    training_residuals_ : ndarray of shape (n_training_rows, n_labels)
        rₖ of the training rows.
    graph_ : CSR array of shape (n_training_rows, n_training_rows)
        S. Row i holds the weights that rebuild training row i.
    approximations_ : tuple of str
        A short phrase for each approximation in use. Empty if the fit is exact.
    loss_curve_ : ndarray of shape (n_iter_ + 1,)
        Eq. 6 at Z = Y and after each round.
    n_iter_ : int
        The rounds done.
    converged_ : bool
        Whether `tol` ended the fit, as opposed to `max_iter`.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.

    References
    ----------
    Wang, Hang and Zhang, "Multi-Label Open Set Recognition", NeurIPS 2024.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> X, Y = make_multilabel_classification(random_state=0)
    >>> slan = SLAN().fit(X[:80], Y[:80])
    >>> slan.predict(X[80:]).shape, slan.predict_unknown(X[80:]).shape
    ((20, 5), (20,))
    """

    def __init__(
        self,
        *,
        alpha: float = 0.1,
        beta: float = 0.1,
        gamma: float = 10,
        mu0: float = 0.1,
        mu1: float = 0.1,
        tau: float = 0.8,
        kernel: str = "rbf",
        kernel_width: float = 1.0,
        kernel_rank: int | str | None = "auto",
        dictionary_size: int | str | None = "auto",
        max_iter: int = 500,
        tol: float = 1e-4,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.mu0 = mu0
        self.mu1 = mu1
        self.tau = tau
        self.kernel = kernel
        self.kernel_width = kernel_width
        self.kernel_rank = kernel_rank
        self.dictionary_size = dictionary_size
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        """Learns the graph, the classifier and the thresholds.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features)
            Finite numbers, which are used unscaled.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The known labels, two or more, as 0/1, ±1 or booleans.

        Raises
        ------
        InputError
            If an argument is invalid, or the fit would need over 4 GB. The message gives a remedy.

        Warns
        -----
        ConvergenceWarning
            If `max_iter` rounds were not enough.
        UserWarning
            If `mu0` leaves over half of the training rows rebuilt from no other.
        """
        self._check_parameters()
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        _check_enough_to_vote(Y)
        plan = make_plan(X.shape[0], self.kernel_rank, self.dictionary_size)
        check_plan(plan, X, Y)
        kernel = Kernel(None)
        if self.kernel == "rbf":
            kernel = rbf_kernel(X, self.kernel_width, sampled=plan.kernel_rank is not None)
        # On so few rows, the waiting of BLAS's threads costs more than their work saves.
        with one_blas_thread() if X.shape[0] <= _MOST_ROWS_FOR_ONE_THREAD else nullcontext():
            solution = solve(
                X,
                Y,
                alpha=float(self.alpha),
                beta=float(self.beta),
                gamma=float(self.gamma),
                mu0=float(self.mu0),
                mu1=float(self.mu1),
                kernel=kernel,
                kernel_rank=plan.kernel_rank,
                dictionary_size=plan.dictionary_size,
                max_iter=self.max_iter,
                tol=self.tol,
            )
        self._X, self._sublabels, self._classifier = X.copy(), solution.sublabels, solution.classifier
        self._mu0, self._dictionary_size = float(self.mu0), plan.dictionary_size
        self.approximations_ = describe(plan, X.shape[0], has_width=self.kernel == "rbf")
        self.classes_ = np.arange(Y.shape[1])
        self._first_duplicates = _first_duplicates(Y)
        self.graph_ = solution.S
        self.training_residuals_ = solution.training_residuals
        self.thresholds_ = vote.thresholds(solution.training_residuals, Y, self.tau)
        self.loss_curve_ = solution.loss_curve
        self.n_iter_ = len(solution.loss_curve) - 1
        self.converged_ = solution.converged
        for caution in cautions(self):
            warnings.warn(caution, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> Array:
        """The known labels' scores o(x), of shape (n_rows, n_labels). A label is predicted from 0 up."""
        X = self._check_new_rows(X)
        # Labels on the very same training rows tie. Rounding would part them, and sway the ranking metrics.
        return predict(self._classifier, X).take(self._first_duplicates, axis=1)

    def predict(self, X: Any) -> Array:
        """The known labels, as 0 and 1 in an array of shape (n_rows, n_labels) (Eq. 14)."""
        return (self.decision_function(X) >= 0).astype(np.int64)

    def reconstruction_weights(self, X: Any) -> sparse.csr_array:
        """The weights that rebuild each row (Eq. 2), in a CSR array of shape (n_rows, n_training_rows).

        Every row of X is taken as new, so a training row may rebuild itself, as it cannot in `graph_`.
        """
        X = self._check_new_rows(X)
        return reconstruct(self._X, X, self._mu0, self._dictionary_size)

    def residuals(self, X: Any) -> Array:
        """rₖ, of shape (n_rows, n_labels). Label k votes "unknown" where it exceeds `thresholds_[k]`."""
        X = self._check_new_rows(X)
        return new_residuals(self._X, X, self._sublabels, self._classifier, self._mu0, self._dictionary_size)

    def unknown_score(self, X: Any) -> Array:
        """A score for each row, higher for a more unknown one, and above 1 exactly where the vote flags it.

        With v labels that vote, it is the ⌈v/2⌉-th largest rₖ/ρₖ. The paper has only the vote.
        """
        return vote.deciding_ratio(self.residuals(X), self.thresholds_)

    def predict_unknown(self, X: Any) -> Array:
        """True for each row on which at least half of the voting labels say "unknown" (Eq. 4)."""
        return self.unknown_score(X) > 1

    def score_samples(self, X: Any) -> Array:
        """Minus `unknown_score`: higher is more normal, as in scikit-learn."""
        return -self.unknown_score(X)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_F" in state:
            # Earlier releases kept the sub-labels as a bare array, and 0.1.0 kept no copy of the fitted μ₀.
            state = {"_mu0": state["mu0"], "_first_duplicates": state["classes_"]} | state
            state["_sublabels"] = FullSubLabels(state.pop("_F"))
        super().__setstate__(state)

    def _check_parameters(self) -> None:
        for name in ("alpha", "beta"):
            check_number(name, getattr(self, name), low=0)
        for name in ("gamma", "mu0", "mu1", "kernel_width", "tol"):
            check_number(name, getattr(self, name), low=0, above=True)
        check_number("tau", self.tau, low=0, high=1)
        check_number("max_iter", self.max_iter, low=1, whole=True)
        check_choice("kernel", self.kernel, ("rbf", "linear"))
        for name in ("kernel_rank", "dictionary_size"):
            check_limit(name, getattr(self, name))


def sub_labels(slan: SLAN, X: Any, k: int) -> Array:
    """Each new row's sub-labels fₖ = sFₖ, over the labels other than k."""
    F = slan._sublabels.of_label(k)  # noqa: SLF001 (this function is kept out of SLAN's public methods)
    return np.delete(slan.reconstruction_weights(X) @ F, k, axis=1)


def was_fitted_on(slan: SLAN, X: Any) -> bool:
    """Whether X holds exactly the rows that the model was fitted on."""
    rows, fitted = check_features(slan, X, reset=False), slan._X  # noqa: SLF001 (as in `sub_labels`)
    return rows.shape == fitted.shape and abs(rows - fitted).max() == 0


def cautions(slan: SLAN) -> list[Warning]:
    """The warnings that a fitted model calls for: a nearly empty graph, or no convergence."""
    found: list[Warning] = []
    empty_share = np.mean(np.diff(slan.graph_.indptr) == 0)
    if empty_share > 0.5:
        cause = (
            f"The graph is nearly empty: {empty_share:.0%} of the training rows are rebuilt from no other "
            "row, so the vote means little."
        )
        found.append(UserWarning(Message(cause, Remedy("lower {}", mu0=None), "scale the features up")))
    if not slan.converged_:
        remedies = (
            Remedy("raise {}", gamma=None),
            Remedy("raise {}", max_iter=None),
            Remedy("lower {}", alpha=None),
        )
        found.append(
            ConvergenceWarning(Message(f"SLAN did not converge in {slan.n_iter_} rounds.", *remedies))
        )
    return found


def _first_duplicates(Y: Array) -> Array:
    """For each label, the first that is on exactly the same rows."""
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(column.tobytes(), k) for k, column in enumerate(Y.T)])


def _check_enough_to_vote(Y: Array) -> None:
    n_rows, n_labels = Y.shape
    if n_rows < 2:
        raise InputError("SLAN rebuilds each row from the others, but got 1 sample. Use more training rows.")
    if n_labels < 2:
        raise InputError(
            "SLAN needs at least two known labels, as each votes by looking at the others, but got one. "
            "Make another label known."
        )
    if not Y.any():
        raise InputError(
            "No training row has a known label, so SLAN has no thresholds to vote with. "
            "Make a more common label known, or train on more rows."
        )
