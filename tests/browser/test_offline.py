"""The offline files, opened from disk with the network off, give the app's numbers."""

import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from mlosr._core.cache import StageCache, caching
from mlosr.cli import main
from mlosr.data.reading import read_file
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.file import to_json
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.experiment.slan import run_slan
from mlosr.experiment.uploads import Upload
from mlosr.frames import lessons
from mlosr.frames.lsmm import lsmm_frames
from mlosr.frames.slan import slan_frames
from mlosr.io.options import ReadOptions
from mlosr.offline.experiment import experiment_html
from mlosr.offline.lessons import lessons_html
from tests.browser.driver import table, widget
from tests.experiment import experiment

SMALL = {"data.name": "discs", "data.rows": 200, "lsmm.max_iter": 3}


@pytest.fixture
def open_file(tab, tmp_path):
    # The page of an earlier test would complain of the lost network.
    tab.goto("about:blank")
    faults = []

    def keep(fault):
        faults.append(str(fault))

    # A fetch that the page's policy refuses is told on the console.
    for event in ("pageerror", "console"):
        tab.on(event, keep)
    tab.context.set_offline(True)

    def open_page(content, ending=""):
        (tmp_path / "page.html").write_bytes(content)
        tab.goto((tmp_path / "page.html").as_uri() + ending)
        tab.locator("h1").wait_for()
        return tab

    yield open_page
    tab.context.set_offline(False)
    for event in ("pageerror", "console"):
        tab.remove_listener(event, keep)
    assert not faults


def drag(page, name, place):
    """Drags a slider to a share of its track, and gives its new value."""
    slider = widget(page, name).get_by_role("slider")
    track, before = slider.bounding_box(), slider.get_attribute("aria-valuetext")
    slider.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + place * track["width"], track["y"] + track["height"] / 2, steps=3)
    page.mouse.up()
    assert slider.get_attribute("aria-valuetext") != before
    return float(slider.get_attribute("aria-valuetext"))


def assert_says(page, markdown):
    words = re.sub(r"\\(.)|\*\*|:(?:blue|orange)\[|\]", lambda found: found[1] or "", markdown)
    expect(widget(page, "answer")).to_have_text(words, timeout=30_000)


def test_slans_sliders_move_one_at_a_time_and_its_brush_counts_the_rows(open_file, tmp_path):
    (tmp_path / "s.json").write_text(to_json(Settings(SMALL)), encoding="utf-8")
    arguments = ["run", str(tmp_path / "s.json"), "--part", "slan", "--html", str(tmp_path / "out.html")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    page = open_file((tmp_path / "out.html").read_bytes())
    page.get_by_label("Picture", exact=True).select_option("The vote")
    for name in ("slan.mu0", "slan.tau", "slan.kernel_width"):
        moved = experiment(SMALL | {name: drag(page, name, 0.9)})
        frame = slan_frames(moved).present()
        assert_says(page, frame["answer"])
        shown = [float(cells[0]) for cells in table(page, "recognition").values()]
        assert shown == pytest.approx(list(frame["scores"].values()), abs=5.1e-4)

    run = run_slan(moved)
    widget(page, "residuals").locator("svg.chart").click(position={"x": 90, "y": 300})
    expect(widget(page, "rows")).to_contain_text(f"{(run.votes == 0).sum()} test row")
    unvoted = run.problem.row_numbers[run.problem.split.test_rows[run.votes == 0]]
    titles = set(widget(page, "rows").locator(".card b").all_inner_texts())
    assert titles
    assert titles <= {f"Row {number}" for number in unvoted}


def test_an_uploads_names_stay_text_on_lsmms_page_whose_slider_gives_the_apps_numbers(open_file):
    markup = "</script><img src=x>**b**"
    lines = [f"{n % 7},{n % 5},{n % 3},{int(n % 7 > 3)},{int(n % 5 > 2)}" for n in range(60)]
    content = "\n".join([f"{markup},y,z,{markup}!,other", *lines]).encode()
    upload = Upload(
        "<i>.csv", read_file(content, "<i>.csv", ReadOptions(labels=(f"{markup}!", "other")), guess=True)
    )
    values = {
        "data.name": UPLOAD,
        "data.digest": upload.digest,
        "lsmm.max_iter": 3,
        "view.label": f"{markup}!",
    }
    saved = Experiment.open(Settings(values), upload)
    with caching(StageCache(10**8)):
        page = open_file(experiment_html(saved, "lsmm"))
    moved = saved.varied({"knn.n_neighbors": int(drag(page, "knn.n_neighbors", 0.4))})
    assert_says(page, lsmm_frames(moved).present()["answer"])
    assert "</script><img" in widget(page, "embeddings").text_content()
    assert "<i>.csv" in page.locator(".controls").inner_text()
    assert page.locator("img, i").count() == 0


def test_the_lessons_follow_their_links_and_sliders_and_hide_their_answers(open_file):
    openings = [{"learn.lesson": "story", "learn.story": "vote"}, {"learn.lesson": "rebuild"}]

    def answer(values):
        chosen = Settings(values)
        lesson = lessons.lesson_of(chosen)
        return lesson.parts(lesson.settings(chosen))[0].frame["answer"]

    with caching(StageCache(10**9)):
        link = "?v=1&learn.lesson=rebuild&learn.row=known&learn.hide=true"
        page = open_file(lessons_html(openings=openings), link)
        linked = openings[1] | {"learn.row": "known"}
        assert_says(page, answer(linked | {"learn.hide": True}))
        assert page.locator("math").count() == 0
        page.get_by_role("button", name="Reveal").click()
        mu0 = drag(page, "learn.mu0", 0.9)
        assert_says(page, answer(linked | {"learn.mu0": mu0}))
        expect(page.locator("math menclose")).to_contain_text(f"{mu0:g}")
        page.wait_for_url(f"**learn.mu0={mu0:g}**")

        page.get_by_role("link", name="The ten-minute story").click()
        page.get_by_role("button", name="Reveal").click()
        assert_says(page, answer(openings[0] | {"learn.tau": drag(page, "learn.tau", 0.95)}))
