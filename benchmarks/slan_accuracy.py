"""SLAN at its defaults under the paper's protocol: average precision at #label = 0, and the vote's AUROC.

Run as `python -m benchmarks.slan_accuracy [SET ...]`.
"""

import sys

import numpy as np

from mlosr._core.cache import StageCache, caching
from mlosr.experiments.settings import Settings
from mlosr.experiments.slan_run import run_slan

N_REPEATS = 10


def repeat_scores(name: str) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {
        "Average precision": [],
        "AUROC": [],
        "F, known": [],
        "Always known": [],
    }
    with caching(StageCache(5 * 10**8)):
        for seed in range(N_REPEATS):
            run = run_slan(
                Settings({"data.name": name, "split.protocol": True, "features.kind": "none", "seed": seed})
            )
            recognition = run.recognition_table()
            scores["Average precision"].append(
                run.classification_table()["SLAN, known-only"]["average_precision"]
            )
            scores["AUROC"].append(recognition["SLAN"]["auroc"])
            scores["F, known"].append(recognition["SLAN"]["f_known"])
            scores["Always known"].append(recognition["Always known"]["f_known"])
    return scores


def main() -> None:
    print("| Set | Average precision | AUROC | F, known | Always known |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or ["enron", "arts", "education"]:
        cells = [
            f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}" for values in repeat_scores(name).values()
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
