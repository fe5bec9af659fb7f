"""What tuning without the answers does to SLAN. Run as `python -m benchmarks.tuning`."""

import warnings
from functools import cache

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from mlosr import SLAN, Dataset, Features, OpenSetSearchCV, OpenSetSplit, load_dataset, open_set_split
from mlosr.metrics import auroc, average_precision, false_alarm_rate

SETS = ("digits", "scene", "slashdot", "banking", "yeast")
SEEDS = range(10)


@cache
def thousand_rows(name: str) -> Dataset:
    return load_dataset(name, n_rows=1000)


def draw_split(name: str, seed: int) -> OpenSetSplit:
    """Hides one label under an even seed and two under an odd one, each on 20 rows or more and under 40%."""
    data = thousand_rows(name)
    counts = data.Y.sum(axis=0)
    eligible = np.flatnonzero((counts >= 20) & (counts < 0.4 * len(data.Y)))
    hidden = np.random.default_rng(seed).choice(eligible, 1 + seed % 2, replace=False)
    return open_set_split(
        data, unknown_labels=[data.label_names[label] for label in hidden], random_state=seed
    )


def measure(split: OpenSetSplit, seed: int) -> list[float]:
    """Each test score before and after tuning, and then whether the defaults stayed."""
    slan = make_pipeline(Features(), SLAN())
    search = OpenSetSearchCV(slan, random_state=seed).fit(split.X_train, split.Y_train)
    slan.fit(split.X_train, split.Y_train)
    pairs = zip(
        scores_on_test_rows(slan, split), scores_on_test_rows(search.best_estimator_, split), strict=True
    )
    return [*np.ravel(list(pairs)), search.best_index_ == 0]


def scores_on_test_rows(model: Pipeline, split: OpenSetSplit) -> tuple[float, float, float]:
    slan, X, is_known = model[-1], model[0].transform(split.X_test), ~split.is_unknown
    scores = slan.unknown_score(X)
    return (
        auroc(split.is_unknown, scores),
        false_alarm_rate(split.is_unknown, scores > 1),
        average_precision(split.Y_test[is_known], slan.decision_function(X[is_known])),
    )


def print_row(title: str, results: list[list[float]]) -> None:
    *scores, stayed = np.array(results).T
    cells = [
        f"{before.mean():.3f} → {after.mean():.3f} ({worst(after - before):+.3f})"
        for before, after, worst in zip(scores[::2], scores[1::2], (np.min, np.max, np.min), strict=True)
    ]
    print(f"| {title} | {' | '.join(cells)} | {stayed.sum():.0f} of {len(stayed)} |", flush=True)


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    print("| Set | AUROC | False alarms | Average precision | Defaults kept |")
    print("|---" * 5 + "|")
    for name in SETS:
        print_row(name, [measure(draw_split(name, seed), seed) for seed in SEEDS])


if __name__ == "__main__":
    main()
