"""The hand on the Playground's plane, for the tests and the benchmarks."""

LINK = "learn?v=1&learn.lesson=playground"


def boxes(page, selector):
    """Found and measured in one go, as any frame may replace the drawing's elements."""
    return page.evaluate(
        "css => [...document.querySelectorAll(css)].map(one => one.getBoundingClientRect().toJSON())",
        f".playground {selector}",
    )


def pixel(page, x, y):
    (box,) = boxes(page, ".plot")
    return box["x"] + box["width"] * (x + 1) / 49, box["y"] + box["height"] * (48 - y) / 49


def hold(page, start, end):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *end), steps=3)
    page.evaluate("new Promise(requestAnimationFrame)")


def use(page, tool):
    page.get_by_role("button", name=tool, exact=True).click()


def stroke(page, tool, start, end):
    use(page, tool)
    hold(page, start, end)
    page.mouse.up()
