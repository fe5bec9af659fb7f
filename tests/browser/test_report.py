"""The report of a scan, opened as a file."""

from tests.scan.marked_up_files import LABEL, MARKUP, marked_up_review


def test_the_map_is_drawn_offline_and_shows_a_rows_text_as_text(tab, tmp_path):
    review = marked_up_review(tmp_path)
    review.save_report(tmp_path / "report.html")
    tab.goto((tmp_path / "report.html").as_uri())
    chart = tab.locator("#map svg.chart")
    chart.scroll_into_view_if_needed()
    assert LABEL in chart.text_content()
    row = int(review.scan.candidates[0].rows[0])
    point = tab.evaluate("row => document.getElementById('map').points.find(one => one.row === row)", row)
    chart.hover(position={"x": point["x"], "y": point["y"]}, force=True)
    assert MARKUP in tab.locator(".tip").inner_text()
    assert tab.locator("img").count() == 0
