"""The named data sets, read once for all the tests that only look at them."""

from functools import cache

from mlosr.data.loading import load_dataset

read_once = cache(load_dataset)
