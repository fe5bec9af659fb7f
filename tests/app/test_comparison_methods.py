"""LM, COMMU and CREM on the pages."""

import pytest

from tests.app.driver import assert_shows_its_result, said

SMALL = {"data.rows": "200"}


@pytest.mark.parametrize("learner", ["LM", "COMMU"])
@pytest.mark.parametrize("view", ["embeddings", "features", "convergence"])
def test_the_lsmm_page_calls_a_reconstruction_our_reading(visit, learner, view):
    app = visit("lsmm", {"metric.learner": learner, "view.lsmm": view, **SMALL})
    assert_shows_its_result(app, "lsmm")
    assert f"{learner} (our reading)" in said(app)


def test_inspect_explains_crem(visit):
    app = visit("inspect_rows", {"detect.method": "crem", **SMALL})
    assert_shows_its_result(app, "inspect_rows")
    assert "CREM" in [menu.format_func(menu.value) for menu in app.selectbox if menu.value == "crem"]
