"""LSMM's speed beside the literal baseline, and what its approximations cost in accuracy.

Run as `python -m benchmarks.lsmm_speed`.
"""

import time
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks import literal_lsmm
from mlosr import LSMM, Features, MLkNN, load_dataset
from mlosr._core.arrays import Array, dense
from mlosr.metrics import average_precision, macro_auc

PARTITIONS = {"LSMM-SE": "semantic", "LSMM-CL": "cluster"}


def against_baseline() -> list[dict[str, str]]:
    """Ours has its defaults, but for the iterations: the fewest that reach the baseline's final J."""
    data = load_dataset("emotions")
    X, Y = dense(data.X), data.Y
    rows = []
    for name, partition in PARTITIONS.items():
        ours = LSMM(partition=partition, max_iter=literal_lsmm.ITERATIONS).fit(X, Y)
        q, C = ours.local_components_.shape[:2]
        started = time.perf_counter()
        _, their_J = literal_lsmm.fit(X, Y, ours.groups_, C)
        their_seconds = time.perf_counter() - started

        ours.set_params(max_iter=min(int(np.sum(ours.loss_curve_ > their_J)), ours.max_iter))
        started = time.perf_counter()
        ours.fit(X, Y)
        seconds = time.perf_counter() - started
        J, _ = literal_lsmm.objective(stack_of(ours), literal_lsmm.pair_sets(X, Y, ours.groups_), q, C)
        rows.append(
            {
                "What": f"{name} to the baseline's final objective, emotions",
                "Goal": "25 times the baseline; about 1 s",
                "Measured": f"{their_seconds / seconds:.0f} times: {seconds:.2f} s to J = {J:.4f}, "
                f"against {their_seconds:.1f} s to J = {their_J:.4f}",
            }
        )
    return rows


def stack_of(lsmm: LSMM) -> Array:
    """The baseline's stack. A d × r matrix has the same J as itself padded with zeros to d × d."""
    local = lsmm.local_components_.reshape(-1, *lsmm.components_.shape)
    return np.concatenate([lsmm.components_[None], local]).transpose(0, 2, 1)


def accuracy_of_approximations(**arguments: Any) -> list[dict[str, str]]:
    """ML-kNN over `LSMM(**arguments)`, with every approximation off and on. 60% of the rows train."""
    rows = []
    for name, n_rows in (("arts", 5000), ("goemotions", 6000)):
        data = load_dataset(name)
        X, X_test, Y, Y_test = train_test_split(
            data.X[:n_rows], data.Y[:n_rows], train_size=0.6, random_state=0
        )
        features = Features().fit(X)
        X, X_test = features.transform(X), features.transform(X_test)
        exact, approximate = (
            MLkNN(metric=LSMM(approximate=on, **arguments), approximate=on).fit(X, Y).predict_proba(X_test)
            for on in (False, True)
        )
        rows.append(
            {
                "What": f"LSMM's approximations forced on, {n_rows:,} rows of {name}",
                "Goal": "at most 0.01 below exact",
                "Measured": "; ".join(
                    f"{title} {score(Y_test, approximate):.3f} (exact {score(Y_test, exact):.3f})"
                    for title, score in (("average precision", average_precision), ("macro AUC", macro_auc))
                ),
            }
        )
    return rows


if __name__ == "__main__":
    for measure in (against_baseline, accuracy_of_approximations):
        for row in measure():
            print(" | ".join(row.values()), flush=True)
