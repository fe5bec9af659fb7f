"""Retakes the pictures in docs/images. Run as `make screenshots`."""

from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from tests.browser import driver

FOLDER = driver.ROOT / "docs" / "images"
# None may show the photographs, whose licence is not stated.
PICTURES = {
    "slan": "slan",
    "lsmm": "lsmm?data.name=stripes&lsmm.lambda1=0.01",
    "inspect": "inspect?data.name=digits",
    "learn": "learn?learn.lesson=mixed",
    "scan": "scan",
}
_ALONG_THE_TRACK = np.interp(np.arange(36), [0, 14, 30, 36], [0.8, 0.2, 0.97, 0.8])


def film_a_drag(page: Page) -> None:
    track = driver.widget(page, "slan.tau").get_by_role("slider").bounding_box()
    assert track
    frames: list[Image.Image] = []
    for place in _ALONG_THE_TRACK:
        page.mouse.move(track["x"] + place * track["width"], track["y"] + track["height"] / 2)
        if not frames:
            page.mouse.down()
        page.evaluate("new Promise(requestAnimationFrame)")
        frames.append(Image.open(BytesIO(page.screenshot())).convert("RGB"))
    palette = frames[0].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "drag.gif", save_all=True, append_images=rest, duration=140, loop=0)


def main() -> None:
    with driver.serve() as (address, _), driver.chromium() as browser:
        for name, path in PICTURES.items():
            page = driver.open_page(browser, f"{address}/{path}")
            page.screenshot(path=FOLDER / f"{name}.png")
            if name == "slan":
                film_a_drag(page)
            page.close()


if __name__ == "__main__":
    main()
