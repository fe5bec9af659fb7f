"""The Sweep page: a score over a range of parameter values."""
