"""The story and the lessons, as one HTML file."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from mlosr._core.progress import reporting_as
from mlosr.drawing.markup import tag
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.kinds import Choice
from mlosr.experiment.settings.lessons import STORY_STEPS
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sources import open_source
from mlosr.frames import lessons
from mlosr.frames.lessons import by_hand, metrics, playground
from mlosr.frames.parts import Part
from mlosr.frames.sliders import slider_data
from mlosr.offline.document import FOLDER, ONE_AT_A_TIME, Menu, Page, Values, as_html, one_at_a_time

_HIDE = "learn.hide"
_TAU_STEP = 0.05


def lessons_html(
    *, photographs: bool = False, openings: Sequence[Mapping[str, str]] = lessons.ORDER
) -> bytes:
    """The file, with the pages of these `openings`."""
    chosen = [Settings({**opening, "learn.photographs": photographs}) for opening in openings]
    pages = {
        " ".join(opening.values()): _page(settings, place / len(openings))
        for place, (opening, settings) in enumerate(zip(openings, chosen, strict=True))
    }
    sources = [open_source(lessons.lesson_of(one).settings(one), None) for one in chosen]
    credits = dict.fromkeys(f"{source.title}: {source.credit}" for source in sources if source.credit)
    return as_html(
        "Multi-label data in which new labels turn up",
        pages,
        FOLDER / "lessons" / "start.js",
        [tag("p", credit) for credit in credits],
        (by_hand.STYLE, playground.STYLE),
    )


def _page(chosen: Settings, done: float) -> Page:
    lesson, name = lessons.lesson_of(chosen), chosen["learn.lesson"]
    menus = [
        Menu(one.name, one.title, list(one.options.items()), one.default, one.name == by_hand.STEP)
        for one in map(PARAMETERS.get, lesson.controls)
        if isinstance(one, Choice)
    ]
    sliders = [_slider(control, control in lesson.recounted) for control in lesson.sliders]
    refitted = {one["name"]: one["stops"] for one in sliders if one["name"] not in lesson.recounted}
    options = {menu.name: [value for value, _ in menu.options] for menu in menus} | {_HIDE: [False, True]}

    def scenes() -> Iterator[tuple[Values, Sequence[Part]]]:
        for picked in product(*options.values()):
            saved = dict(zip(options, picked, strict=True)) | {slider: chosen[slider] for slider in refitted}
            for values in one_at_a_time(saved, refitted):
                with reporting_as(lessons.menu_entry(name), done):
                    parts = lesson.parts(lesson.settings(chosen | values))
                yield values, parts

    more = {
        "opening": lessons.ORDER[lessons.place_of(chosen)],
        "entry": lessons.menu_entry(name),
        "step": STORY_STEPS[chosen["learn.story"]] if name == lessons.STORY else None,
        "toTry": lesson.to_try,
        "next": lessons.next_words(chosen),
        "free": lesson.recounted,
        "played": metrics.ITERATION if metrics.ITERATION in refitted else None,
    }
    note = ONE_AT_A_TIME + (" τ moves freely." if lesson.recounted else "") if len(refitted) > 1 else ""
    return Page(lessons.title_of(chosen), menus, sliders, scenes(), note, more)


def _slider(name: str, is_recounted: bool) -> dict[str, Any]:
    """Where each stop of τ has to be stored, it has fewer than in the app."""
    data = slider_data(name, PARAMETERS[name].default)
    if name != "learn.tau" or is_recounted:
        return data
    return data | {"step": _TAU_STEP, "stops": data["stops"][:: round(_TAU_STEP / data["step"])]}
