"""Methods to compare with."""

from mlosr.baselines.row_scores import JointEnergy, KNNDistance, MaxLogit, PredictiveVariance

__all__ = ["JointEnergy", "KNNDistance", "MaxLogit", "PredictiveVariance"]
