"""What tuning without the answers gains for SLAN. Run as `python -m benchmarks.tuning`."""

import time
import warnings
from functools import cache

import numpy as np
from sklearn.pipeline import make_pipeline

from mlosr import SLAN, Dataset, Features, OpenSetSearchCV, OpenSetSplit, load_dataset, open_set_split
from mlosr.metrics import auroc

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


def measure(split: OpenSetSplit, seed: int) -> tuple[float, float, bool, float]:
    """The test AUROC before and after tuning, whether the defaults stayed, and the search's CPU seconds."""
    slan = make_pipeline(Features(), SLAN())
    start = time.process_time()
    search = OpenSetSearchCV(slan, random_state=seed).fit(split.X_train, split.Y_train)
    seconds = time.process_time() - start
    slan.fit(split.X_train, split.Y_train)
    before, after = (auroc(split.is_unknown, -model.score_samples(split.X_test)) for model in (slan, search))
    return before, after, search.best_index_ == 0, seconds


def print_row(title: str, results: list[tuple[float, float, bool, float]]) -> None:
    before, after, stayed, seconds = np.array(results).T
    gains = after - before
    print(
        f"| {title} | {before.mean():.3f} | {after.mean():.3f} "
        f"| {gains.mean():+.3f} ± {gains.std(ddof=1) / np.sqrt(len(gains)):.3f} | {gains.min():+.3f} "
        f"| {stayed.sum():.0f} of {len(stayed)} | {seconds.mean():.1f} | {seconds.max():.1f} |",
        flush=True,
    )


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    print("| Set | Defaults | Tuned | Gain ± s.e. | Worst split | Defaults kept | Mean CPU s | Most CPU s |")
    print("|---" * 8 + "|")
    everything = []
    for name in SETS:
        results = [measure(draw_split(name, seed), seed) for seed in SEEDS]
        print_row(name, results)
        everything += results
    print_row("All five", everything)
    image = load_dataset("image")
    splits = {seed: open_set_split(image, unknown_labels=["sunset"], random_state=seed) for seed in range(3)}
    print_row("image, sunset hidden", [measure(split, seed) for seed, split in splits.items()])


if __name__ == "__main__":
    main()
