"""Plotly figures for notebooks and scripts, drawn from the same numbers as the app's pages."""

from mlosr.plot.detectors import residuals, roc
from mlosr.plot.metric import embedding
from mlosr.plot.scans import topics

__all__ = ["embedding", "residuals", "roc", "topics"]
