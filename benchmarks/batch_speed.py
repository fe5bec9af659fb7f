"""What the batch detector's kernel for large data costs in accuracy, and whether it keeps its false alarms.

Run as `python -m benchmarks.batch_speed`.
"""

from dataclasses import replace

import numpy as np

from mlosr import BatchDetector, Features, load_dataset, metrics, open_set_split
from mlosr.data.slan_protocol import paper_split, paper_subset
from mlosr.data.splits import OpenSetSplit
from mlosr.data.synthetic import make_spectra
from mlosr.detection.batch.large_data import AUTO_RANK
from mlosr.detection.summary import EVIDENCE_LEVEL

SEEDS = range(3)


def accuracy_of_approximations() -> list[dict[str, str]]:
    """These sets are small enough to be exact, so the rank that larger ones get is forced on them."""
    arts, emotions = paper_subset(load_dataset("arts")), load_dataset("goemotions")
    emotions = replace(emotions, X=emotions.X.iloc[:6000], Y=emotions.Y[:6000])
    unknown = ["amusement", "gratitude", "sadness"]
    sets = {
        "arts": [paper_split(arts, random_state=seed) for seed in SEEDS],
        "6,000 rows of goemotions": [
            open_set_split(emotions, unknown_labels=unknown, train_size=0.7, random_state=seed)
            for seed in SEEDS
        ],
    }
    rows = []
    for name, splits in sets.items():
        exact, rough = (np.array([_auroc(split, rank) for split in splits]) for rank in (None, AUTO_RANK))
        rows.append(
            {
                "What": f"Batch detector on {name}: rank {AUTO_RANK:,}, mean of {len(splits)} splits",
                "Goal": "at most 0.01 below the exact AUROC",
                "Measured": f"AUROC {rough.mean():.3f} against {exact.mean():.3f}; "
                f"{np.min(rough - exact):+.3f} on the worst split",
            }
        )
    return rows


def nothing_new() -> list[dict[str, str]]:
    """Random rows of one set on both sides, at a rank low enough to make ten blocks."""
    rows = []
    for name, data in {
        "goemotions": load_dataset("goemotions"),
        "spectra": make_spectra(20_000, 0.02),
    }.items():
        X, flagged, evidence = Features().fit_transform(data.X), [], []
        for seed in range(200):
            training, batch = np.split(np.random.default_rng(seed).permutation(len(data.Y))[:1000], [600])
            detector = BatchDetector(kernel_rank=100, random_state=seed)
            scan = detector.fit(X[training], data.Y[training]).scan(X[batch])
            flagged.append(scan.flagged(0.1).mean())
            evidence.append((scan.evidence_p_value or 1) <= EVIDENCE_LEVEL)
        rows.append(
            {
                "What": f"Batch detector on {name}: rank 100, 200 batches of 600 + 400 rows with nothing new",
                "Goal": "10% of the rows flagged; evidence in 5% of the batches, give or take 1.5 points",
                "Measured": f"{np.mean(flagged):.1%} flagged; evidence in {np.mean(evidence):.1%}",
            }
        )
    return rows


def _auroc(split: OpenSetSplit, rank: int | None) -> float:
    detector = BatchDetector(features=Features(), kernel_rank=rank).fit(split.X_train, split.Y_train)
    return metrics.auroc(split.is_unknown, detector.scan(split.X_test).scores)


if __name__ == "__main__":
    for measure in (accuracy_of_approximations, nothing_new):
        for row in measure():
            print(" | ".join(row.values()), flush=True)
