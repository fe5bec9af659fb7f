"""Scans of many tags, of long texts and of dated rows, and a large workbook, beside the release or a peer.

The texts are those of simonw_links.csv, in the folder that MLOSR_DATED names.
"""

import contextlib
import io
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.many_labels import Rows, needs_links, read_links
from benchmarks.release import measure, measure_both
from mlosr import load_dataset, scan_files
from mlosr.cli import main

_N_TOPICS = 12
_N_FEATURES, _N_LABELS = 103, 14


@needs_links
def many_tags() -> Rows:
    links = read_links().sample(4000, random_state=0, ignore_index=True)[["text", "tags"]]
    tags = links["tags"][:3200].str.split("|").explode()
    common = tags[tags.isin(tags.value_counts().index[:325])].groupby(level=0).agg("|".join)
    with tempfile.TemporaryDirectory() as folder:
        few = _saved(links[:3200].assign(tags=common), folder, "few.csv")
        many = _saved(links[:3200], folder, "many.csv")
        new = _saved(links[3200:][["text"]], folder, "new.csv")
        ours, released = measure_both(_command, [few, new])
        alone = measure(_command, [few, new], 1)
        figures = f"{ours}; with one BLAS thread {alone}; the release {released}"
        yield _row("Scan of 3,200 + 800 texts with 325 tags", "no slower than with one BLAS thread", figures)
        more, released = measure_both(_command, [many, new])
        figures = f"{more}, {more.seconds / ours.seconds:.1f} times; the release {released}"
        yield _row(f"The same with {tags.nunique():,} tags", "1.5 times the time with 325", figures)
        checked = measure(_command, [few, new, "--check"])
        figures = f"{checked}, {checked.seconds / ours.seconds:.1f} times the scan's {ours}"
        yield _row("The first with `--check`", "4 times one scan", figures)


@needs_links
def long_texts() -> Rows:
    """Each text joins posts that share a tag. The labelled texts lack one of the tags."""
    links, random = read_links(), np.random.default_rng(0)
    tags = links["tags"].str.split("|").explode()
    posts = {
        tag: links["text"][tags.index[tags == tag]].to_numpy()
        for tag in tags.value_counts().index[:_N_TOPICS]
    }
    topics = [*random.choice([*posts][:-1], 2000), *random.choice([*posts], 500)]
    texts = [" ".join(" ".join(random.choice(posts[tag], 120)).split()[:2000]) for tag in topics]
    table = pd.DataFrame({"text": texts, "tags": topics})
    with tempfile.TemporaryDirectory() as folder:
        files = _saved(table[:2000], folder, "old.csv"), _saved(table[2000:][["text"]], folder, "new.csv")
        ours, released = (one.result for one in measure_both(_review, *files))
    goals = {"Scan": "the release's time", "`more_like`": "1 s", "Report": "3 s", "Kept file": "1 s"}
    for (step, goal), own, other in zip(goals.items(), ours, released, strict=True):
        yield _row(f"{step}, 2,500 texts of 2,000 words", goal, f"{own}; the release {other}")


def workbook() -> Rows:
    random, n_rows = np.random.default_rng(0), 14_500
    features = pd.DataFrame(random.normal(size=(n_rows, _N_FEATURES)).round(6)).add_prefix("feature ")
    labels = pd.DataFrame(random.integers(2, size=(n_rows, _N_LABELS))).add_prefix("label ")
    with tempfile.TemporaryDirectory() as folder:
        features.join(labels).to_excel(file := Path(folder, "table.xlsx"), index=False)
        ours, peer = measure(_load, file), measure(_load_with_pandas, file)
    figures = f"{ours}, {ours.seconds / peer.seconds:.1f} times pandas' {peer}"
    yield _row("A workbook of 1.7 million cells", 'twice `pandas.read_excel(engine="calamine")`', figures)


@needs_links
def dated() -> Rows:
    """The release takes no dates, so a tenth of the rows stands beside all of them."""
    links = read_links()
    with tempfile.TemporaryDirectory() as folder:
        tenth, whole = (
            measure(_command, [_saved(links[::step], folder, "dated.csv"), "--since", "2022-01-01"])
            for step in (10, 1)
        )
    yield _row(f"Dated scan of {len(links):,} texts", "", f"{whole}; a tenth of them {tenth}")


def _row(what: str, goal: str, figures: str) -> dict[str, str]:
    return {"What": what, "Goal": goal, "Measured": figures}


def _saved(table: pd.DataFrame, folder: str, name: str) -> str:
    table.to_csv(path := Path(folder, name), index=False)
    return str(path)


def _command(arguments: list[str], n_blas_threads: int | None = None) -> Callable[[], None]:
    def run() -> None:
        with (
            threadpool_limits(n_blas_threads, "blas"),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            main(["scan", *arguments], standalone_mode=False)

    return run


def _review(labelled: str, new: str) -> Callable[[], list[str]]:
    """The time of a scan, and of each step of a review after it."""
    times = []
    warnings.simplefilter("ignore")

    @contextlib.contextmanager
    def timed() -> Iterator[None]:
        started, cpu_started = time.perf_counter(), time.process_time()
        yield
        times.append(
            f"{time.perf_counter() - started:.1f} s ({time.process_time() - cpu_started:.1f} s of CPU)"
        )

    def run() -> list[str]:
        with timed():
            review = scan_files(labelled, new)
        review.tick(range(5), "fresh")
        with timed():
            review.more_like("fresh")
        with tempfile.TemporaryDirectory() as folder:
            with timed():
                review.save_report(Path(folder, "report.html"))
            with timed():
                review.save_labelled(Path(folder, "kept.csv"))
        return times

    return run


def _load(file: Path) -> Callable[[], object]:
    return lambda: load_dataset(file, n_labels=-_N_LABELS).Y.shape


def _load_with_pandas(file: Path) -> Callable[[], object]:
    warnings.simplefilter("ignore", DeprecationWarning)
    return lambda: pd.read_excel(file, engine="calamine").shape
