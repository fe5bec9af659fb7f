"""The HTML file: its pages' controls, their parts at every setting, and the scripts that draw them."""

import base64
import gzip
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mlosr import frames
from mlosr.drawing import scripts
from mlosr.drawing.markup import Markup, document, json_script, tag
from mlosr.frames.parts import Answer, Drawing, Equation, Group, Part, Words
from mlosr.offline.equations import as_mathml

FOLDER = Path(__file__).parent

ONE_AT_A_TIME = "In this file the sliders move one at a time: moving one puts the others back."

Values = Mapping[str, Any]

_SHORTEST_POOLED = 200


@dataclass(frozen=True)
class Menu:
    """A choice among options, each a value and its words."""

    name: str
    title: str
    options: Sequence[tuple[Any, str]]
    value: Any
    is_stepped: bool = False
    """Whether it has buttons for the option before and after."""


@dataclass(frozen=True)
class Page:
    """A page, with the parts to show for each setting of its controls."""

    title: str
    menus: Sequence[Menu]
    sliders: Sequence[dict[str, Any]]
    """As `slider_data` gives them, at their saved values."""
    scenes: Iterable[tuple[Values, Sequence[Part]]]
    """The parts for these values. All name the same controls, and the drawings follow any others."""
    note: str = ""
    more: dict[str, Any] = field(default_factory=dict)
    """What else the file's own script is told."""


def one_at_a_time(saved: Values, stops: Mapping[str, Sequence[float]]) -> Iterator[Values]:
    """The saved values, and then each slider's other stops."""
    yield saved
    for name, own in stops.items():
        yield from ({**saved, name: stop} for stop in own if stop != saved[name])


def as_html(
    title: str, pages: Mapping[str, Page], script: Path, footer: Any = None, sheets: Sequence[Path] = ()
) -> bytes:
    """The file. `script` starts it, and is given the pages by their names."""
    contents = _Contents()
    packed = contents.packed(pages)
    style = scripts.style_sheet(frames.FOLDER / "style.css", FOLDER / "style.css", *sheets)
    start = f'import "{scripts.module_name(script)}";'
    return document(
        title,
        style,
        tag("aside"),
        tag("main", tag("p", "Open this file in a web browser that runs JavaScript.")),
        tag("footer", footer, tag("p", f"Made with mlosr {version('mlosr')}.")),
        json_script(packed, "pages"),
        tag("script", Markup(json.dumps(scripts.import_map([script, *contents.scripts]))), type="importmap"),
        tag("script", Markup(start), type="module"),
    )


class _Contents:
    """The pages as page.js reads them. A long value that recurs is stored once, in the pool."""

    def __init__(self) -> None:
        self.scripts: dict[Path, None] = {}
        self._pool: dict[str, int] = {}

    def packed(self, pages: Mapping[str, Page]) -> str:
        described = json.dumps({name: self._page(page) for name, page in pages.items()})
        lines = "\n".join([*self._pool, described])
        return base64.b64encode(gzip.compress(lines.encode(), mtime=0)).decode()

    def _page(self, page: Page) -> dict[str, Any]:
        scenes = [{"values": values, "parts": self._parts(parts)} for values, parts in page.scenes]
        menus = [vars(menu) for menu in page.menus]
        own = {"title": page.title, "menus": menus, "sliders": page.sliders, "note": page.note}
        return own | {"scenes": scenes} | page.more

    def _parts(self, parts: Sequence[Part]) -> list[Any]:
        return [self._pooled(self._part(part)) for part in parts]

    def _part(self, part: Part) -> dict[str, Any]:
        match part:
            case Answer(own, frame, script, more):
                return self._part(Drawing(script, own.data(frame) | more, "answer"))
            case Drawing(script, data, key):
                self.scripts[script] = None
                return {"key": key, "script": scripts.module_name(script), "data": data}
            case Words(markdown, key):
                return {"key": key or "caption", "markdown": markdown}
            case Equation():
                return {"key": "equation", "markup": as_mathml(part)}
            case Group(parts, key):
                return {"key": key, "parts": self._parts(parts)}

    def _pooled(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = {name: self._pooled(inner) for name, inner in value.items()}
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
        if len(text) < _SHORTEST_POOLED:
            return value
        return {"pooled": self._pool.setdefault(text, len(self._pool))}
