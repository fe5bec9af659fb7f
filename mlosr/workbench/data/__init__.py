"""The Data page: a data set, and how it is split."""
