"""What a person sees in Chromium: frames during a drag, and the wait from a release to the last redraw.

`python -m benchmarks.waits [SET ...]` measures looking ahead alone, on these data sets or the built-in ones.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from statistics import median

import psutil
from playwright.sync_api import Page

from benchmarks.classroom import wait_until_idle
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


# Each slider's page, and its goals in seconds: for two stops on each side, and for all stops.
AHEAD = {
    "slan.beta": ("slan", 1, 3),
    "slan.gamma": ("slan", 1, 3),
    "slan.mu1": ("slan", 1, 3),
    "slan.kernel_width": ("slan", 1, 3),
    "slan.mu0": ("slan", 3, 8),
    "lsmm.lambda1": ("lsmm", 3, None),
}
_PATIENCE_SECONDS = 20
_TIME_STOPS = """(slider, [patience, wantsAll]) => {
    window.stopsReady = new Promise(resolve => slider.addEventListener("pointerenter", () => {
        const start = performance.now(), place = slider.querySelector("input").valueAsNumber, seconds = {};
        const timer = setInterval(() => {
            const ready = slider.dataset.ready, waited = (performance.now() - start) / 1000;
            if (!ready.slice(Math.max(0, place - 2), place + 3).includes("0")) seconds.near ??= waited;
            if (!ready.includes("0")) seconds.all = waited;
            if (waited < patience && !((wantsAll ? "all" : "near") in seconds)) return;
            clearInterval(timer);
            resolve(seconds);
        }, 20);
    }, {once: true}));
}"""


def looking_ahead(names: Sequence[str] = tuple(BUILT_IN)) -> Iterator[dict[str, str]]:
    """The seconds from the pointer's arrival until a slider's stops are ready, and a drag over them."""
    with driver.serve() as (address, server), driver.chromium() as browser:
        page = browser.new_page()
        # The first visit waits for the solvers to be compiled.
        driver.load(page, f"{address}/lsmm?data.rows=100")
        wait_until_idle(psutil.Process(server.pid))
        for name in names:
            query = _ARTS if name == "arts" else f"data.name={name}"
            for slider, (path, near_goal, all_goal) in AHEAD.items():
                if not page.url.startswith(f"{address}/{path}?") or slider == next(iter(AHEAD)):
                    driver.load(page, f"{address}/{path}?{query}")
                yield from _look_ahead(page, slider, f"{slider} on {name}", near_goal, all_goal)


def _look_ahead(
    page: Page, name: str, what: str, near_goal: float, all_goal: float | None
) -> Iterator[dict[str, str]]:
    slider = driver.widget(page, name)
    page.mouse.move(0, 0)
    slider.evaluate(_TIME_STOPS, [_PATIENCE_SECONDS, all_goal is not None])
    slider.hover()
    seconds = page.evaluate("stopsReady")
    goals = {"near": near_goal} | ({"all": all_goal} if all_goal else {})
    yield {
        "What": f"{what}: two stops on each side{'; all stops' if all_goal else ''}",
        "Goal": "; ".join(f"{goal:g} s" for goal in goals.values()),
        "Measured": "; ".join(
            f"{seconds[part]:.1f} s" if part in seconds else f"over {_PATIENCE_SECONDS} s" for part in goals
        ),
    }
    if name in ("slan.mu0", "lsmm.lambda1") and "near" in seconds:
        yield {
            "What": f"{what}: a drag over ready stops",
            "Goal": "50 frames/s",
            "Measured": _shuttle(page, name),
        }


def _shuttle(page: Page, name: str) -> str:
    """The frames drawn a second while a slider goes to and fro over its nearest stops, a stop a frame."""
    page.evaluate(_COUNT_FRAMES)
    moments = (
        driver.widget(page, name)
        .get_by_role("slider")
        .evaluate(
            """async input => {
            const start = input.valueAsNumber;
            for (let step = 1; step <= 80; step++) {
                input.value = start + [0, 1, 2, 1, 0, -1, -2, -1][step % 8];
                input.dispatchEvent(new Event("input"));
                await new Promise(requestAnimationFrame);
            }
            input.dispatchEvent(new PointerEvent("pointerup", {bubbles: true}));
            return [...drawnAt];
        }"""
        )
    )
    return f"{1000 * (len(moments) - 1) / (moments[-1] - moments[0]):.0f}"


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


if __name__ == "__main__":
    for row in looking_ahead(sys.argv[1:] or tuple(BUILT_IN)):
        print(f"| {row['What']} | {row['Goal']} | {row['Measured']} |", flush=True)
