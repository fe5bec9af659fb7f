"""The widgets and words of the Learn page, around the parts that `frames.lessons` makes."""

from pathlib import Path

import streamlit as st

from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.lessons import TITLES
from mlosr.frames import lessons
from mlosr.frames.lessons import story
from mlosr.frames.lessons.lesson import Lesson
from mlosr.workbench.learn.view import by_hand, playground, playing
from mlosr.workbench.shell import controls, display, examples, live, parts, state

_DRAWN_BY = {"by-hand": by_hand.draw, "playground": playground.draw}
_PLACED_BY_THEIR_LESSON = ("learn.step", "learn.preset")
_REVEALED = "_revealed_lesson"


def show(settings: Settings) -> None:
    # Added to every page, these rules would slow its drags.
    st.html(Path(__file__).parents[1] / "lesson.css")
    name, lesson, place = settings["learn.lesson"], lessons.lesson_of(settings), lessons.place_of(settings)
    with st.sidebar:
        st.radio(
            options=list(TITLES),
            format_func=lambda name: lessons.menu_entry(name).replace(".", "\\."),
            on_change=lambda: _begin({"learn.lesson": st.session_state["learn.lesson"]}),
            **controls.common("learn.lesson"),
        )
        controls.control("learn.hide", on_change=_hide_again)
        is_revealed = st.session_state.get(_REVEALED) == place
        if settings["learn.hide"] and is_revealed:
            st.button(
                "Hide it again", icon=":material/visibility_off:", on_click=_hide_again, width="stretch"
            )
        st.caption("Lessons bring their own data, and leave your experiment on the other pages alone.")

    st.title(lessons.title_of(settings).replace(".", "\\.", 1))
    sliders, results = display.controls_and_results()
    with sliders:
        _controls(name, lesson)
        # The lesson's own button may have moved a slider.
        chosen = lesson.settings(state.current())
        is_hidden = settings["learn.hide"] and not is_revealed
        if is_hidden:
            st.button(
                "Reveal", icon=":material/visibility:", on_click=_reveal, type="primary", width="stretch"
            )
        else:
            st.success(f"**Try this.** {lesson.to_try}")
        if lesson.page and lesson.has_page(chosen):
            script, title = lesson.page
            examples.open_button(f"Open this in {title}", chosen, script)
        if place + 1 < len(lessons.ORDER):
            following = lessons.ORDER[place + 1]
            st.button(lessons.next_words(settings), on_click=_begin, args=(following,), width="stretch")
    with results.container(key="lesson", gap="xsmall"):
        if name != lessons.STORY or _may_download(settings):
            draw(chosen | {"learn.hide": is_hidden})
    playing.advance()


def draw(settings: Settings) -> None:
    if own := _DRAWN_BY.get(settings["learn.lesson"]):
        own(settings)
    else:
        parts.draw(lessons.lesson_of(settings).parts(settings))


def _controls(name: str, lesson: Lesson) -> None:
    if name == lessons.STORY:
        controls.stacked("learn.story")
        controls.control("learn.photographs")
    elif name == "metrics":
        playing.play_button()
    elif name == "playground":
        playground.preset_menu()
    followed = lesson.sliders if lesson.frames else lesson.recounted
    if followed:
        live.sliders(followed, docks=True)
    for control in lesson.controls:
        if control not in (*followed, *_PLACED_BY_THEIR_LESSON):
            controls.stacked(control)
            st.space("xxsmall")


def _may_download(settings: Settings) -> bool:
    """Whether the story's data is here, or has been asked for. A link alone starts no download."""
    n_bytes = story.PHOTOGRAPHS.bytes_to_download() if settings["learn.photographs"] else 0
    offer = st.empty()
    if n_bytes and not offer.button(f"Download the photographs ({n_bytes / 1e6:.0f} MB)", type="primary"):
        return False
    offer.empty()
    return True


def _begin(opening: dict[str, str]) -> None:
    """Resets the controls for a lesson. Lessons share controls, whose values would otherwise carry over."""
    playing.stop_playing()
    _hide_again()
    kept = opening | {name: st.session_state[name] for name in ("learn.hide", "learn.photographs")}
    state.assign(Settings().section("learn") | kept | state.drawing())


def _reveal() -> None:
    """Shows this lesson's answer and leaves the switch on, so that the next lesson opens hidden."""
    st.session_state[_REVEALED] = lessons.place_of(state.current())


def _hide_again() -> None:
    st.session_state.pop(_REVEALED, None)
