"""What a person sees in Chromium: frames during a drag, and the wait from a release to the last redraw."""

import time
from statistics import median

from playwright.sync_api import Page

from mlosr.data.builtin import BUILT_IN
from mlosr.experiment.learn.presets import PRESETS
from tests.browser import driver
from tests.browser.playground import LINK, stroke

_WATCH = """() => {
    window.timing = {released: null, drawn: []};
    document.addEventListener("pointerup", () => timing = {released: performance.now(), drawn: []}, true);
    const watched = ["d", "data-test-script-state"];
    new MutationObserver(changes => {
        // A move may leave the chart as it was, so the end of the run counts as well.
        const ended = change => change.attributeName
            && change.target.dataset.testScriptState == "notRunning";
        if (changes.some(change => change.target.closest?.(".main-svg, svg.chart") || ended(change)))
            requestAnimationFrame(() => timing.drawn.push(performance.now()));
    }).observe(document.body, {subtree: true, childList: true, attributeFilter: watched});
}"""

# The page, the goal in seconds, and where on its track each slider is clicked.
MOVES = {
    "Label shown": ("slan", 0.3, [("view.label.shown", 0), ("view.label.shown", 1), ("view.label.shown", 2)]),
    "α, β, γ, μ₁ or kernel width": (
        "slan",
        0.5,
        [
            ("slan.alpha", 0.45),
            ("slan.beta", 0.25),
            ("slan.gamma", 0.55),
            ("slan.mu1", 0.45),
            ("slan.kernel_width", 0.7),
        ],
    ),
    "μ₀": ("slan", 0.5, [("slan.mu0", 0.42), ("slan.mu0", 0.58)]),
    "A setting seen before": ("slan", 0.5, [("slan.mu0", 0.42), ("slan.mu0", 0.58)]),
    "Neighbour count": ("lsmm", 0.6, [("knn.n_neighbors", place) for place in (0.1, 0.28, 0.5)]),
    "An LSMM parameter": ("lsmm", 2, [("lsmm.lambda1", 0.3), ("lsmm.lambda2", 0.6)]),
}

DRAGS = {
    "τ on SLAN": ("slan", "slan.tau"),
    "False alarms on Detect": ("detect", "detect.false_alarms"),
    "False alarms on Inspect": ("inspect", "detect.false_alarms"),
}
_ARTS = "data.name=arts&split.protocol=true&features.kind=none"
_COUNT_FRAMES = """() => {
    window.drawnAt = new Set();
    // The timeline's time is that of the frame, so several changes in one frame count once.
    new MutationObserver(changes => {
        if (changes.some(change => change.target.matches("svg.chart")))
            drawnAt.add(document.timeline.currentTime);
    }).observe(document.body, {subtree: true, childList: true});
}"""


def drag(page: Page, name: str) -> float:
    """The frames drawn a second while a slider is dragged along its track and back, a stop a frame."""
    track = driver.widget(page, name).get_by_role("slider").bounding_box()
    left, right, y = track["x"] + 8, track["x"] + track["width"] - 8, track["y"] + track["height"] / 2
    page.mouse.move(left, y)
    page.mouse.down()
    page.evaluate(_COUNT_FRAMES)
    for x in (right, left):
        page.mouse.move(x, y, steps=45)
    moments = page.evaluate("[...drawnAt]")
    page.mouse.up()
    driver.settle(page)
    return 1000 * (len(moments) - 1) / (moments[-1] - moments[0])


def frame_rates() -> list[dict[str, str]]:
    queries = {name: f"data.name={name}" for name in BUILT_IN} | {"arts": _ARTS}
    rows = []
    with driver.serve() as (address, _), driver.chromium() as browser:
        page = browser.new_page()
        for what, (path, slider) in DRAGS.items():
            rates = {
                name: drag(driver.load(page, f"{address}/{path}?{query}"), slider)
                for name, query in queries.items()
            }
            measured = f"{min(rates.values()):.0f} ({min(rates, key=rates.get)}) to {max(rates.values()):.0f}"
            rows.append(
                {"What": f"{what}, built-in sets and arts", "Goal": "30 frames/s", "Measured": measured}
            )
    return rows


def move(page: Page, name: str, place: float) -> list[float]:
    """The seconds from the release to each redraw. A menu's `place` counts its unchosen options."""
    if name.endswith(".shown"):
        driver.widget(page, name).get_by_role("combobox").click()
        page.get_by_role("option", selected=False).nth(int(place)).click()
    else:
        driver.click_slider(page, name, place)
    return _redraws(page)


def _redraws(page: Page) -> list[float]:
    page.wait_for_function("timing.drawn.length > 0", timeout=30_000, polling=1000)
    driver.settle(page)
    return page.evaluate("timing.drawn.map(moment => (moment - timing.released) / 1000)")


def waits(queries: dict[str, str]) -> dict[str, dict[str, float]]:
    """For each kind of move, the median wait on each data set."""
    found: dict[str, dict[str, float]] = {what: {} for what in MOVES}
    with driver.serve() as (address, _), driver.chromium() as browser:
        page = browser.new_page()
        for name, query in queries.items():
            for path in dict.fromkeys(path for path, _, _ in MOVES.values()):
                driver.load(page, f"{address}/{path}?{query}")
                page.evaluate(_WATCH)
                for what, (moves_path, _, moves) in MOVES.items():
                    if moves_path == path:
                        found[what][name] = median(move(page, *one)[-1] for one in moves)
    return found


def on_built_in_sets() -> list[dict[str, str]]:
    return [
        {
            "What": f"{what}, built-in sets",
            "Goal": f"{MOVES[what][1]:g} s",
            "Measured": _span(by_set),
        }
        for what, by_set in waits({name: f"data.name={name}" for name in BUILT_IN}).items()
    ]


def on_arts() -> list[dict[str, str]]:
    rows = [
        {
            "What": f"{what}, arts",
            "Goal": f"{3 * MOVES[what][1]:.1f} s",
            "Measured": f"{by_set['arts']:.2f} s",
        }
        for what, by_set in waits({"arts": _ARTS}).items()
    ]
    with driver.serve() as (address, _), driver.chromium() as browser:
        page = driver.open_page(browser, f"{address}/lsmm?data.name=arts")
        page.evaluate(_WATCH)
        drawn = move(page, "lsmm.lambda1", 0.3)
    measured = f"{drawn[0]:.1f} s; the last at {drawn[-1]:.1f} s"
    return [
        *rows,
        {"What": "LSMM's first picture, arts with all its labels", "Goal": "5 s", "Measured": measured},
    ]


def playground() -> list[dict[str, str]]:
    by_preset = {}
    with driver.serve() as (address, _), driver.chromium() as browser:
        page = browser.new_page()
        for preset in PRESETS:
            driver.load(page, f"{address}/{LINK}&learn.preset={preset}").evaluate(_WATCH)
            seconds = []
            for label, y in zip("ABC", (44, 25, 4), strict=True):
                stroke(page, label, (4, y), (16, y))
                seconds.append(_redraws(page)[-1])
            by_preset[preset] = median(seconds)
    return [
        {"What": "A stroke in the playground, its presets", "Goal": "0.5 s", "Measured": _span(by_preset)}
    ]


def _span(seconds: dict[str, float]) -> str:
    return f"{min(seconds.values()):.2f} to {max(seconds.values()):.2f} s ({max(seconds, key=seconds.get)})"


def start_up() -> list[dict[str, str]]:
    seconds = []
    with driver.chromium() as browser:
        for _ in range(3):
            page, started = browser.new_page(), time.perf_counter()
            with driver.serve() as (address, _):
                page.goto(address)
                driver.widget(page, "score").locator("svg path").first.wait_for()
                seconds.append(time.perf_counter() - started)
                page.close()
    return [{"What": "Server start to first result", "Goal": "6 s", "Measured": f"{median(seconds):.1f} s"}]
