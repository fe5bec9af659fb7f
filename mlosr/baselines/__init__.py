"""Methods to compare with."""

from mlosr.baselines.homi import HOMI
from mlosr.baselines.lift import LIFT
from mlosr.baselines.limic import LIMIC
from mlosr.baselines.lje import LJE
from mlosr.baselines.muenl_forest import MuENLForest
from mlosr.baselines.muenl_plr import MuENLPLR
from mlosr.baselines.row_scores import JointEnergy, KNNDistance, MaxLogit, PredictiveVariance

__all__ = [
    "HOMI",
    "LIFT",
    "LIMIC",
    "LJE",
    "JointEnergy",
    "KNNDistance",
    "MaxLogit",
    "MuENLForest",
    "MuENLPLR",
    "PredictiveVariance",
]
