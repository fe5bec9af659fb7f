"""The LSMM page's two maps, under the hand."""

from scipy.spatial.distance import cdist

from mlosr.experiment.lsmm.run import run_lsmm
from tests.browser import driver
from tests.experiment import experiment


def test_a_row_chosen_in_one_panel_is_marked_in_both_with_its_true_neighbours(visit):
    page = visit("lsmm?data.name=stripes&data.rows=300")
    page.emulate_media(reduced_motion="no-preference")
    run = run_lsmm(experiment({"data.name": "stripes", "data.rows": 300}))
    problem, panels = run.problem, page.locator(".glide .panel")
    row = int(problem.split.test_rows[7])
    page.mouse.move(*driver.place_of(panels.last, row))
    assert f"Row {row + 1}" in page.get_by_role("tooltip").inner_text()
    page.mouse.click(*driver.place_of(panels.last, row))
    page.get_by_text("The chosen row").last.wait_for()
    driver.settle(page)

    def marked(panel):
        return panel.evaluate(
            """root => [...root.querySelectorAll(".chosen, .linked")].map(ring => root.points
                .find(({x, y}) => x == ring.getAttribute("cx") && y == ring.getAttribute("cy")).row)"""
        )

    for side, (kind, transform) in enumerate([("euclidean", lambda X: X), ("global", run.metric.transform)]):
        distances = cdist(transform(problem.X_test[[7]]), transform(problem.X_train))[0]
        nearest = problem.split.train_rows[distances.argsort()[:10]].tolist()
        assert marked(panels.nth(side)) == [*nearest, row]
        cards = driver.widget(page, f"neighbours_{kind}").locator("b").all_inner_texts()
        assert cards == [f"Row {one + 1}" for one in (row, *nearest)]

    assert marked(panels.last) != marked(panels.first)
    player = page.get_by_role("slider", name="From Euclidean to learned")
    player.press("Home")
    panels.last.get_by_text("Euclidean", exact=True).wait_for()
    assert marked(panels.last) == marked(panels.first)
    player.press("ArrowRight")
    assert marked(panels.last) == [row]
    driver.press(page, "Give each label its own metric")
    panels.last.get_by_text("metric for rows with ").wait_for()
    assert "lsmm.lambda1=0.01" in page.url
