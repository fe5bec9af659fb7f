"""The LSMM page: the kNN classifiers and the rows under learned metrics."""
