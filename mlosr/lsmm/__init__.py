"""LSMM: a global metric, and local metrics for each label."""
