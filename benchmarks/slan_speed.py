"""SLAN's speed beside the literal baseline, and what its approximations cost in accuracy."""

import time
from dataclasses import replace

import numpy as np

from benchmarks import literal_slan
from mlosr import SLAN, Features, load_dataset, metrics, open_set_split
from mlosr._core.arrays import Array, Matrix, dense
from mlosr.data.slan_protocol import paper_split, paper_subset
from mlosr.data.splits import OpenSetSplit
from mlosr.slan.plan import AUTO_DICTIONARY_SIZE


def against_baseline() -> list[dict[str, str]]:
    split = arts_split()
    X, Y, X_test = split.X_train, split.Y_train, split.X_test
    _fit_and_predict(X[:200], Y[:200], X_test[:10])  # Loads the compiled loops.
    started = time.perf_counter()
    slan = _fit_and_predict(X, Y, X_test)
    ours = time.perf_counter() - started

    X_dense, signs = dense(X), 2.0 * Y - 1
    started = time.perf_counter()
    S = literal_slan.fit_and_predict(X_dense, signs, dense(X_test))[2]
    theirs = time.perf_counter() - started

    graph = slan.graph_.toarray()
    # Eq. 6 depends on S, so its values can only be compared on one graph.
    joint = literal_slan.algorithm_1(graph, literal_slan.kernel(X_dense, X_dense), signs)[-1]
    our_graph, their_graph = (literal_slan.equation_2(weights, X_dense, X_dense) for weights in (graph, S))
    return [
        {
            "What": f"SLAN fit and predict, arts ({len(Y):,} training and {X_test.shape[0]:,} test rows)",
            "Goal": "25 times the baseline; about 3 s",
            "Measured": f"{ours:.1f} s against {theirs:.0f} s: {theirs / ours:.0f} times",
        },
        {
            "What": "SLAN's Eq. 2 on that split",
            "Goal": "no higher than the baseline's",
            "Measured": f"{our_graph:.3f} against {their_graph:.3f}",
        },
        {
            "What": "SLAN's Eq. 6 on that split, both on our graph",
            "Goal": "no higher than the baseline's",
            "Measured": f"{slan.loss_curve_[-1]:.3f} against {joint:.3f}",
        },
    ]


def accuracy_of_approximations() -> list[dict[str, str]]:
    """These sets are smaller than the automatic rank needs, so a third of the rows serve as landmarks."""
    arts = paper_subset(load_dataset("arts"))
    emotions = load_dataset("goemotions")
    emotions = replace(emotions, X=emotions.X.iloc[:6000], Y=emotions.Y[:6000])
    splits = {
        "arts, mean of ten splits": [paper_split(arts, random_state=seed) for seed in range(10)],
        "6,000 rows of goemotions": [
            open_set_split(emotions, unknown_labels=["amusement", "gratitude", "sadness"], train_size=0.7)
        ],
    }
    rows = []
    for name, repeats in splits.items():
        exact = np.array([_scores(SLAN(kernel_rank=None, dictionary_size=None), split) for split in repeats])
        approximate = np.array(
            [
                _scores(
                    SLAN(kernel_rank=len(split.Y_train) // 3, dictionary_size=AUTO_DICTIONARY_SIZE), split
                )
                for split in repeats
            ]
        )
        figures = []
        for metric, ours, best in zip(("AUROC", "average precision"), approximate.T, exact.T, strict=True):
            worst = f" (worst split {(ours - best).min():+.3f})" if len(repeats) > 1 else ""
            figures.append(f"{metric} {ours.mean():.3f} against {best.mean():.3f}{worst}")
        rows.append(
            {
                "What": f"SLAN on {name}: a third of the rows as landmarks, "
                f"dictionary of {AUTO_DICTIONARY_SIZE}",
                "Goal": "at most 0.01 below the exact AUROC and average precision",
                "Measured": "; ".join(figures),
            }
        )
    return rows


def _fit_and_predict(X: Matrix, Y: Array, X_test: Matrix) -> SLAN:
    slan = SLAN().fit(X, Y)
    slan.predict(X_test)
    slan.predict_unknown(X_test)
    return slan


def _scores(slan: SLAN, split: OpenSetSplit) -> tuple[float, float]:
    features = Features().fit(split.X_train)
    X_test, known = features.transform(split.X_test), ~split.is_unknown
    slan.fit(features.transform(split.X_train), split.Y_train)
    return (
        metrics.auroc(split.is_unknown, slan.unknown_score(X_test)),
        metrics.average_precision(split.Y_test[known], slan.decision_function(X_test[known])),
    )


def arts_split() -> OpenSetSplit:
    """Of twenty splits under the paper's protocol, the one nearest to 1,207 training rows."""
    data = paper_subset(load_dataset("arts"))
    splits = (paper_split(data, random_state=seed) for seed in range(20))
    return min(splits, key=lambda split: abs(len(split.Y_train) - 1207))
