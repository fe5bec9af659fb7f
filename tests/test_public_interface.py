import subprocess
import sys

import mlosr.baselines


def test_the_promised_names():
    assert set(mlosr.__all__) == {
        "BRkNN", "BatchDetector", "Candidate", "Dataset", "Features", "InputError", "LSMM", "MLkNN",
        "OpenSetSearchCV", "OpenSetSplit", "Review", "RowDetector", "SLAN", "Scan",
        "load_dataset", "open_set_split", "run_benchmark", "scan_files", "slan_paper_split",
    }  # fmt: skip
    assert set(mlosr.metrics.__all__) == {
        "aupr", "auroc", "average_precision", "coverage", "detection_rate", "f_measure", "false_alarm_rate",
        "fpr_at_95_tpr", "get_scorer", "hamming_loss", "macro_auc", "macro_f1", "one_error", "ranking_loss",
    }  # fmt: skip
    assert set(mlosr.baselines.__all__) == {
        "HOMI", "JointEnergy", "KNNDistance", "LIFT", "LIMIC", "LJE", "MaxLogit", "MuENLForest", "MuENLPLR",
        "PredictiveVariance", "COMMU", "CREM", "LM", "RELIAB", "SENCE", "WRAP",
    }  # fmt: skip
    assert all(getattr(mlosr, name).__doc__ for name in mlosr.__all__)


def test_the_library_loads_neither_streamlit_nor_plotly():
    script = "import sys; from mlosr import *; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
