"""A server of our own and Chromium, for the browser tests, the benchmarks and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FIREFOX = os.environ.get("MLOSR_FIREFOX")
"""The path of a Firefox that the tests use in Chromium's place."""
# A download that opened in a tab of its own would pause the page's animation frames.
ONLY_SAVE = {
    "browser.download.viewableInternally.enabledTypes": "",
    "browser.download.alwaysOpenPanel": False,
}


def find_chromium():
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[*QUIET, *flags])
        yield browser
        browser.close()


@contextmanager
def firefox():
    with sync_playwright() as playwright:
        options = {"channel": "moz-firefox", "executable_path": FIREFOX, "firefox_user_prefs": ONLY_SAVE}
        browser = playwright.firefox.launch(**options)
        yield browser
        browser.close()


@contextmanager
def serve(command=None, folder=ROOT, **environment):
    """Runs `streamlit run app.py`, or a command ending in its port's flag. Yields address and process."""
    command = command or [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        "--server.port",
    ]
    port = free_port()
    process = subprocess.Popen(
        [*command, str(port)], cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    with listening_on(port, process):
        yield f"http://127.0.0.1:{port}", process


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def listening_on(port, process):
    """Waits until the process listens, and ends it afterwards."""
    try:
        deadline = time.monotonic() + 120
        while not _listens(port):
            assert process.poll() is None, "the server stopped"
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.05)
        yield
    finally:
        process.terminate()
        process.wait(60)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def open_page(browser, address, size=(1366, 768), theme="light"):
    return load(browser.new_page(color_scheme=theme), address, size)


def load(page, address, size=(1366, 768)):
    """Opens the address as a new visitor, and waits for its result."""
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.set_default_timeout(120_000)
    page.goto(address)
    page.locator('[data-testid="stMain"] :is(h1, [data-testid="stAlert"])').first.wait_for()
    settle(page)
    return page


def settle(page):
    """Waits until the script has ended and every chart is drawn, and has stayed so for a moment."""
    page.evaluate("window.settledSince = null")
    page.wait_for_function(
        """() => {
            const busy = !document.querySelector('[data-test-script-state="notRunning"]')
                || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"], .stand-in')
                || [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
                    .some(chart => !chart.querySelector('.main-svg'))
                || [...document.querySelectorAll('.drawing:empty')].some(root => root.checkVisibility());
            window.settledSince = busy ? null : window.settledSince ?? performance.now();
            return !busy && performance.now() - window.settledSince > 400;
        }""",
        polling=100,
    )


def widget(page, name):
    return page.locator(f".st-key-{name.replace('.', '-')}, [data-setting='{name}']")


def nudge(page, name, steps):
    """Moves a slider with the arrow keys."""
    handle = widget(page, name).get_by_role("slider")
    for _ in range(abs(steps)):
        handle.press("ArrowRight" if steps > 0 else "ArrowLeft")
    settle(page)


def click_slider(page, name, place):
    """Clicks a slider's track, at a share of its length."""
    handle = widget(page, name).get_by_role("slider")
    handle.scroll_into_view_if_needed()
    track, knob = widget(page, name).bounding_box(), handle.bounding_box()
    page.mouse.click(track["x"] + 6 + place * (track["width"] - 12), knob["y"] + knob["height"] / 2)


def place_of(drawing, row):
    """Where in the window a map draws a row's point."""
    return drawing.evaluate(
        """(root, row) => {
            const {x, y} = root.points.find(point => point.row === row);
            const place = new DOMPoint(x, y).matrixTransform(root.querySelector("svg").getScreenCTM());
            return [place.x, place.y];
        }""",
        row,
    )


def choose(page, name, option):
    widget(page, name).get_by_role("combobox").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def press(page, words):
    page.locator("button:visible", has_text=words).first.click()
    settle(page)


def upload(page, slot, name, content):
    box = page.locator(f'[class*="st-key-upload_{slot}_"] input').first.element_handle()
    box.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})
    page.wait_for_function("box => !box.isConnected", arg=box)
    settle(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def go_to(page, title):
    """Through the top bar."""
    page.get_by_test_id("stTopNav").get_by_role("link", name=title, exact=True).click()
    settle(page)


def table(page, key):
    """A table's cells, by the first cell of their row."""
    rows = page.locator(f".st-key-table_{key} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.children].map(cell => cell.innerText.trim()))"
    )
    return {row[0]: row[1:] for row in rows}


def layout(page, key):
    return widget(page, key).locator(".js-plotly-plot").evaluate("chart => chart.layout")


def problems(page):
    return page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').all_inner_texts()


@contextmanager
def finger(page):
    """Yields a function that touches the screen at a place, moves by (across, down), and lets go."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe(x, y, across=0, down=0):
        def touch(kind, *shares):
            points = [{"x": x + share * across, "y": y + share * down} for share in shares]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        touch("touchStart", 0)
        for step in range(1, 7) if across or down else ():
            touch("touchMove", step / 6)
        # A finger that rests before it lifts does not fling the page.
        page.wait_for_timeout(150)
        touch("touchEnd")
        settle(page)

    try:
        yield swipe
    finally:
        session.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
        session.detach()
