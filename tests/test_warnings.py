"""Which warnings fail a test."""

import warnings

import pytest


def warn_from(module, category):
    warnings.warn_explicit("This will go.", category, f"{module}.py", 1, module)


@pytest.mark.parametrize("category", [DeprecationWarning, FutureWarning])
@pytest.mark.parametrize("module", ["mlosr.io.formats.excel", "tests.io.files", "sklearn.manifold"])
def test_a_deprecation_of_our_own_call_fails(module, category):
    with pytest.raises(category):
        warn_from(module, category)


@pytest.mark.parametrize("category", [DeprecationWarning, FutureWarning])
def test_a_deprecation_inside_a_dependency_is_only_shown(category):
    with warnings.catch_warnings(record=True) as shown:
        warn_from("pandas.io.excel._calamine", category)
    assert [one.category for one in shown] == [category]
