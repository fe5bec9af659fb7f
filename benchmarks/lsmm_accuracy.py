"""Ten-fold average precision of ML-kNN and BR-kNN on unscaled emotions, with and without LSMM.

Run as `python -m benchmarks.lsmm_accuracy`; `--paper` adds the authors' settings, which take longer.
"""

import argparse
import time
from typing import Any

import numpy as np
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from mlosr._core.cache import StageCache, caching
from mlosr.data.dataset import Dataset
from mlosr.data.loading import load_dataset
from mlosr.lsmm.estimator import LSMM, PRESETS
from mlosr.metrics import average_precision
from mlosr.neighbors import BRkNN, MLkNN

N_FOLDS = 10


def fold_scores(classifier: Any, data: Dataset) -> list[float]:
    scores = []
    for train, test in KFold(N_FOLDS, shuffle=True, random_state=0).split(data.X):
        classifier.fit(data.X[train], data.Y[train])
        scores.append(average_precision(data.Y[test], classifier.predict_proba(data.X[test])))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", action="store_true", help="also run the paper preset")
    presets = ["fast", "paper"] if parser.parse_args().paper else ["fast"]
    metrics = {"Euclidean": "euclidean", "Euclidean, standardised": StandardScaler()}
    for preset in presets:
        metrics[f"LSMM-SE, {preset}"] = LSMM(partition="semantic", **PRESETS[preset])
        metrics[f"LSMM-CL, {preset}"] = LSMM(partition="cluster", **PRESETS[preset])

    data = load_dataset("emotions")
    # Loads the compiled loops, so that no row of the table pays for it.
    BRkNN(metric=LSMM(max_iter=0)).fit(data.X, data.Y)
    print(f"{'Mean (standard deviation)':<28}{'ML-kNN':<16}{'BR-kNN':<16}Seconds a fold, both")
    with caching(StageCache(10**9)):
        for name, metric in metrics.items():
            started = time.perf_counter()
            results = [fold_scores(classifier(metric=metric), data) for classifier in (MLkNN, BRkNN)]
            seconds = (time.perf_counter() - started) / N_FOLDS
            cells = [f"{np.mean(scores):.3f} ({np.std(scores, ddof=1):.3f})" for scores in results]
            print(f"{name:<28}{cells[0]:<16}{cells[1]:<16}{seconds:.2f}", flush=True)


if __name__ == "__main__":
    main()
