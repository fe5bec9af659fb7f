"""Retakes the pictures in docs/images. Run as `make screenshots`."""

from tests.browser import driver

PICTURES = {
    "slan": "slan",
    "lsmm": "lsmm?data.name=stripes&lsmm.lambda1=0.01",
    "inspect": "inspect?data.name=digits",
    "learn": "learn?learn.lesson=mixed",
    "scan": "scan",
}


def main() -> None:
    with driver.serve() as (address, _), driver.chromium() as browser:
        for name, path in PICTURES.items():
            page = driver.open_page(browser, f"{address}/{path}")
            page.screenshot(path=driver.ROOT / "docs" / "images" / f"{name}.png")
            page.close()


if __name__ == "__main__":
    main()
