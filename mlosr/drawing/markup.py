"""An HTML builder that escapes every string which is not `Markup`."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_FETCH_NOTHING = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline' data:"
)
_WITHOUT_END = ("img", "meta")


class Markup(str):
    """HTML that is safe as it stands."""


def tag(name: str, /, *children: Any, **attributes: str) -> Markup:
    """An element. A child is text, markup, None or an iterable of those. `class_` stands for `class`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_content(value)}"' for key, value in attributes.items()
    )
    end = "" if name in _WITHOUT_END else f"</{name}>"
    return Markup(f"<{name}{written}>{_content(children)}{end}")


def document(title: str, style: str, *body: Any) -> bytes:
    """A whole page, which the browser keeps from fetching anything."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_FETCH_NOTHING),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Markup(style)),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', body), lang='en')}\n".encode()


def table(headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> Markup:
    head = tag("tr", (tag("th", heading) for heading in headings))
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", head), tag("tbody", body))


def json_script(value: Any, name: str) -> Markup:
    """Data for a script. It holds no "<", so nothing in it can end its element."""
    return tag("script", Markup(json.dumps(value).replace("<", r"\u003c")), type="application/json", id=name)


def _content(child: Any) -> str:
    if isinstance(child, Markup):
        return child
    if isinstance(child, str):
        return html.escape(_CONTROL.sub("\ufffd", child))
    return "" if child is None else "".join(map(_content, child))
