"""Multi-label open-set recognition and label-specific metric learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlosr._core.checks import InputError
    from mlosr.benchmark.runner import run_benchmark
    from mlosr.data.dataset import Dataset
    from mlosr.data.features import Features
    from mlosr.data.loading import load_dataset
    from mlosr.data.slan_protocol import slan_paper_split
    from mlosr.data.splits import OpenSetSplit, open_set_split
    from mlosr.detection.batch import BatchDetector
    from mlosr.detection.row_detector import RowDetector
    from mlosr.detection.scan import Candidate, Scan
    from mlosr.lsmm.estimator import LSMM
    from mlosr.neighbors import BRkNN, MLkNN
    from mlosr.scan.review import Review, scan_files
    from mlosr.slan.estimator import SLAN
    from mlosr.tuning.search import OpenSetSearchCV

__all__ = [
    "LSMM",
    "SLAN",
    "BRkNN",
    "BatchDetector",
    "Candidate",
    "Dataset",
    "Features",
    "InputError",
    "MLkNN",
    "OpenSetSearchCV",
    "OpenSetSplit",
    "Review",
    "RowDetector",
    "Scan",
    "load_dataset",
    "open_set_split",
    "run_benchmark",
    "scan_files",
    "slan_paper_split",
]

# Imported on first use, so that the command line starts without loading scikit-learn and Numba.
_HOMES = {
    "BRkNN": "neighbors",
    "BatchDetector": "detection.batch",
    "Candidate": "detection.scan",
    "Dataset": "data.dataset",
    "Features": "data.features",
    "InputError": "_core.checks",
    "LSMM": "lsmm.estimator",
    "MLkNN": "neighbors",
    "OpenSetSearchCV": "tuning.search",
    "OpenSetSplit": "data.splits",
    "Review": "scan.review",
    "RowDetector": "detection.row_detector",
    "SLAN": "slan.estimator",
    "Scan": "detection.scan",
    "load_dataset": "data.loading",
    "open_set_split": "data.splits",
    "run_benchmark": "benchmark.runner",
    "scan_files": "scan.review",
    "slan_paper_split": "data.slan_protocol",
}


def __getattr__(name: str) -> Any:
    if name in ("baselines", "metrics", "plot"):
        return import_module(f"mlosr.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'mlosr' has no attribute {name!r}")
    return getattr(import_module(f"mlosr.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "baselines", "metrics", "plot"]
