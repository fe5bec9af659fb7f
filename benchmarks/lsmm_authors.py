"""LSMM-SE at its authors' settings, on the first fold of the sets where it is short of the paper.

Run as `python -m benchmarks.lsmm_authors SET:LAMBDA1[:RANK] ...`. At full rank a run takes up to half an
hour, and more memory than LSMM otherwise allows itself.
"""

import sys
import time
from unittest.mock import patch

from mlosr import LSMM, MLkNN, load_dataset, metrics
from mlosr._core import memory
from mlosr.benchmark import protocols


def run(name: str, lambda1: float, rank: int | None) -> str:
    data = protocols.select("lsmm", load_dataset(name))
    split, features = protocols.make_split("lsmm", data, 0, 0), protocols.make_features("lsmm", data)
    X, X_test = features.fit_transform(split.X_train), features.transform(split.X_test)
    lsmm = LSMM(lambda1=lambda1, init="random", n_components=rank, max_iter=200, approximate=False)
    started = time.process_time()
    with patch.object(memory, "MEMORY_LIMIT", 16e9):
        knn = MLkNN(metric=lsmm).fit(X, split.Y_train)
    precision = metrics.average_precision(split.Y_test, knn.decision_function(X_test))
    minutes, fitted = (time.process_time() - started) / 60, knn.metric_
    return (
        f"| {name} | {rank or X.shape[1]} | {lambda1:g} | {fitted.n_iter_} | {fitted.loss_curve_[-1]:.4g} "
        f"| {precision:.3f} | {minutes:.1f} |"
    )


if __name__ == "__main__":
    print("| Set | Rank | λ₁ | Iterations | J | Average precision | Core-minutes |\n|---" + "|--:" * 6 + "|")
    for argument in sys.argv[1:]:
        name, lambda1, *rank = argument.split(":")
        print(run(name, float(lambda1), int(rank[0]) if rank else None), flush=True)
