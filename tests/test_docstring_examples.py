"""Every example in the package's docstrings gives the output that it shows."""

import doctest
import importlib
from pathlib import Path

import pytest

import mlosr

PACKAGE = Path(mlosr.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def test_the_examples_are_found():
    assert {"mlosr.slan.estimator", "mlosr.data.features", "mlosr.data.splits"} <= set(MODULES)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_hold(name):
    results = doctest.testmod(importlib.import_module(name), verbose=False)
    assert results.attempted > 0
    assert results.failed == 0
