"""Three solvers of our own, each against the library's that could replace it, in the work that uses it."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE, trustworthiness
from sklearn.svm import SVC, LinearSVC

from mlosr import LSMM, Features, MLkNN, load_dataset, open_set_split
from mlosr._core.arrays import Array
from mlosr.baselines import LIFT, linear_svm
from mlosr.lsmm import lbfgs, solver
from mlosr.metrics import average_precision
from mlosr.scan import layout

_GOAL = "a loss that a user would feel"
_ITERATIONS = LSMM().max_iter


def optimiser() -> Iterator[dict[str, str]]:
    for name in ("emotions", "enron"):
        yield _compare_classifiers(
            "LSMM with ML-kNN",
            MLkNN(metric=LSMM()),
            name,
            {"SciPy's L-BFGS-B": patch.object(solver, "descend", _scipy_descend)},
        )


def support_vector_machine() -> Iterator[dict[str, str]]:
    """SVC solves our problem. LinearSVC also penalises the intercept, and often stops at its last round."""
    for name in ("emotions", "yeast"):
        peers = {"SVC": SVC(kernel="linear"), "LinearSVC": LinearSVC(loss="hinge", random_state=0)}
        patches = {
            title: patch.object(linear_svm, "linear_svm", _svm_of(svm)) for title, svm in peers.items()
        }
        yield _compare_classifiers("LIFT", LIFT(), name, patches)


def map_layout() -> Iterator[dict[str, str]]:
    """Both start from the same dense rows. Trustworthiness is 1 if neighbours on the map are true ones."""
    texts = load_dataset("banking77").X.sample(3000, random_state=0)
    layout.neighbour_layout(np.eye(20))  # Loads the compiled loops.
    for n_rows in (500, 3000):
        X = Features().fit_transform(texts[:n_rows])
        rows, figures = layout._comparable(X), []  # noqa: SLF001
        for title, place in {"ours": layout.neighbour_layout, "scikit-learn's": _library_layout}.items():
            places, took = _timed(place, X)
            figures.append(f"{title} {took}, trustworthiness {trustworthiness(rows, places):.3f}")
        yield {"What": f"The scan's map of {n_rows:,} texts", "Goal": _GOAL, "Measured": "; ".join(figures)}


def _compare_classifiers(title: str, model: Any, name: str, patches: dict[str, Any]) -> dict[str, str]:
    split = open_set_split(load_dataset(name), unknown_labels=[], train_size=0.6)
    features = Features().fit(split.X_train)
    X, X_test = features.transform(split.X_train), features.transform(split.X_test)

    def fit_and_score(n_rows: int | None = None) -> Array:
        return model.fit(X[:n_rows], split.Y_train[:n_rows]).decision_function(X_test)

    fit_and_score(40)  # Loads the compiled loops.
    ours, took = _timed(fit_and_score)
    figures = [f"ours {took}, average precision {average_precision(split.Y_test, ours):.3f}"]
    for peer, replacement in patches.items():
        with replacement, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            theirs, took = _timed(fit_and_score)
        figures.append(
            f"{peer} {took}, {average_precision(split.Y_test, theirs):.3f}, "
            f"{np.mean((ours > 0) != (theirs > 0)):.1%} of the answers differ"
        )
    return {"What": f"{title}, {X.shape[0]:,} rows of {name}", "Goal": _GOAL, "Measured": "; ".join(figures)}


def _timed(function: Callable[..., Array], *arguments: Any) -> tuple[Array, str]:
    started, cpu_started = time.perf_counter(), time.process_time()
    result = function(*arguments)
    return result, f"{time.perf_counter() - started:.2f} s ({time.process_time() - cpu_started:.2f} s of CPU)"


def _scipy_descend(function: lbfgs.Function, start: Array, _: Any) -> Iterator[lbfgs.Point]:
    """`lbfgs.descend` by SciPy: the start, and the point after LSMM's default number of iterations."""

    def flat(x: Array) -> tuple[float, Array]:
        value, gradient = function(x.reshape(start.shape))
        return value, gradient.ravel()

    yield lbfgs.Point(start, *function(start))
    options = {"maxiter": _ITERATIONS, "maxcor": lbfgs.HISTORY, "ftol": 0, "gtol": 0}
    found = minimize(flat, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    yield lbfgs.Point(found.x.reshape(start.shape), found.fun, found.jac)


def _svm_of(svm: Any) -> Callable[[Array, Array, float], tuple[Array, float]]:
    def fit(Phi: Array, y: Array, C: float) -> tuple[Array, float]:
        mean = Phi.mean(axis=0)
        w = svm.set_params(C=C).fit(Phi - mean, y).coef_[0]
        return w, svm.intercept_[0] - mean @ w

    return fit


def _library_layout(X: Any) -> Array:
    """With as many steps as ours takes, where the default is 1,000."""
    return TSNE(max_iter=400, random_state=0).fit_transform(layout._comparable(X))  # noqa: SLF001
