"""What a person waits for in Chromium: from letting go of a control to the last change of a chart."""

import time
from statistics import median

from playwright.sync_api import Page

from mlosr.data.builtin import BUILT_IN
from tests.browser import driver

_WATCH = """() => {
    window.timing = {released: null, drawn: []};
    document.addEventListener("pointerup", () => timing = {released: performance.now(), drawn: []}, true);
    const watched = ["d", "data-test-script-state"];
    new MutationObserver(changes => {
        // A move may leave the chart as it was, so the end of the run counts as well.
        const ended = change => change.attributeName
            && change.target.dataset.testScriptState == "notRunning";
        if (changes.some(change => change.target.closest?.(".main-svg") || ended(change)))
            requestAnimationFrame(() => timing.drawn.push(performance.now()));
    }).observe(document.body, {subtree: true, childList: true, attributeFilter: watched});
}"""

# The page, the goal in seconds, and where on its track each slider is clicked.
MOVES = {
    "τ": ("slan", 0.3, [("slan.tau", 0.5), ("slan.tau", 0.3), ("slan.tau", 0.8)]),
    "Label shown": ("slan", 0.3, [("view.label.shown", 0), ("view.label.shown", 1), ("view.label.shown", 2)]),
    "α, β, γ, μ₁ or kernel width": (
        "slan",
        0.6,
        [
            ("slan.alpha", 0.45),
            ("slan.beta", 0.25),
            ("slan.gamma", 0.55),
            ("slan.mu1", 0.45),
            ("slan.kernel_width", 0.7),
        ],
    ),
    "μ₀": ("slan", 2, [("slan.mu0", 0.42), ("slan.mu0", 0.58)]),
    "A setting seen before": ("slan", 0.6, [("slan.mu0", 0.42), ("slan.mu0", 0.58)]),
    "A new split": ("slan", 2, [("split.train_share", 0.5), ("split.train_share", 0.75)]),
    "False-alarm rate": ("detect", 0.3, [("detect.false_alarms", place) for place in (0.4, 0.6, 0.1)]),
    "Neighbour count": ("lsmm", 0.6, [("knn.n_neighbors", place) for place in (0.1, 0.28, 0.5)]),
    "An LSMM parameter": ("lsmm", 2, [("lsmm.lambda1", 0.3), ("lsmm.lambda2", 0.6)]),
}


def move(page: Page, name: str, place: float) -> list[float]:
    """The seconds from the release to each redraw. A menu's `place` counts its unchosen options."""
    if name.endswith(".shown"):
        driver.widget(page, name).get_by_role("combobox").click()
        page.get_by_role("option", selected=False).nth(int(place)).click()
    else:
        driver.click_slider(page, name, place)
    page.wait_for_function("timing.drawn.length > 0", timeout=30_000, polling=1000)
    driver.settle(page)
    return page.evaluate("timing.drawn.map(moment => (moment - timing.released) / 1000)")


def waits(queries: dict[str, str]) -> dict[str, dict[str, float]]:
    """For each kind of move, the median wait on each data set."""
    found: dict[str, dict[str, float]] = {what: {} for what in MOVES}
    with driver.serve() as (address, _), driver.chromium() as browser:
        for name, query in queries.items():
            for path in dict.fromkeys(path for path, _, _ in MOVES.values()):
                page = driver.open_page(browser, f"{address}/{path}?{query}")
                page.evaluate(_WATCH)
                for what, (moves_path, _, moves) in MOVES.items():
                    if moves_path == path:
                        found[what][name] = median(move(page, *one)[-1] for one in moves)
                page.close()
    return found


def on_built_in_sets() -> list[dict[str, str]]:
    return [
        {
            "What": f"{what}, built-in sets",
            "Goal": f"{MOVES[what][1]:g} s",
            "Measured": f"{min(by_set.values()):.2f} to {max(by_set.values()):.2f} s "
            f"({max(by_set, key=by_set.get)})",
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
        for what, by_set in waits({"arts": "data.name=arts&split.protocol=true&features.kind=none"}).items()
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


def start_up() -> list[dict[str, str]]:
    seconds = []
    with driver.chromium() as browser:
        for _ in range(3):
            page, started = browser.new_page(), time.perf_counter()
            with driver.serve() as (address, _):
                page.goto(address)
                driver.widget(page, "score").locator(".main-svg").first.wait_for()
                seconds.append(time.perf_counter() - started)
                page.close()
    return [{"What": "Server start to first result", "Goal": "6 s", "Measured": f"{median(seconds):.1f} s"}]
