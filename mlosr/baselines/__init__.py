"""Methods to compare with."""

from mlosr.baselines.commu import COMMU
from mlosr.baselines.crem import CREM
from mlosr.baselines.homi import HOMI
from mlosr.baselines.lift import LIFT
from mlosr.baselines.limic import LIMIC
from mlosr.baselines.lje import LJE
from mlosr.baselines.lm import LM
from mlosr.baselines.muenl_forest import MuENLForest
from mlosr.baselines.muenl_plr import MuENLPLR
from mlosr.baselines.reconstruction_error import ReconstructionError
from mlosr.baselines.reliab import RELIAB
from mlosr.baselines.ridge_metric import RidgeMetric
from mlosr.baselines.row_scores import JointEnergy, KNNDistance, MaxLogit, PredictiveVariance
from mlosr.baselines.sence import SENCE
from mlosr.baselines.wrap import WRAP

__all__ = [
    "COMMU",
    "CREM",
    "HOMI",
    "LIFT",
    "LIMIC",
    "LJE",
    "LM",
    "RELIAB",
    "SENCE",
    "WRAP",
    "JointEnergy",
    "KNNDistance",
    "MaxLogit",
    "MuENLForest",
    "MuENLPLR",
    "PredictiveVariance",
    "ReconstructionError",
    "RidgeMetric",
]
