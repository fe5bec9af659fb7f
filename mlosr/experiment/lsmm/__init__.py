"""A metric learner on an experiment: its scores, and the rows under its metrics."""
