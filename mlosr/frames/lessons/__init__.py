"""The story and the lessons: their words, numbers and drawings, for the app and for an offline page."""

from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.lessons import TITLES
from mlosr.frames.lessons import batch, by_hand, f_measure, metrics, mixed, playground, rebuild, story, vote
from mlosr.frames.lessons.lesson import Lesson

STORY = "story"

LESSONS = {
    "mixed": mixed.LESSON,
    "rebuild": rebuild.LESSON,
    "vote": vote.LESSON,
    "flatter": f_measure.LESSON,
    "metrics": metrics.LESSON,
    "batch": batch.LESSON,
    "by-hand": by_hand.LESSON,
    "playground": playground.LESSON,
}


ORDER = [
    *({"learn.lesson": STORY, "learn.story": step} for step in story.STEPS),
    *({"learn.lesson": name} for name in LESSONS),
]
"""The settings that open each step of the story, and then each lesson."""


def place_of(settings: Settings) -> int:
    return next(place for place, opening in enumerate(ORDER) if opening.items() <= settings.items())


def lesson_of(settings: Settings) -> Lesson:
    name = settings["learn.lesson"]
    return story.STEPS[settings["learn.story"]] if name == STORY else LESSONS[name]


def title_of(settings: Settings) -> str:
    place, n_steps = place_of(settings), len(story.STEPS)
    number = f"Step {place + 1} of {n_steps}" if place < n_steps else place - n_steps + 1
    return f"{number}. {lesson_of(settings).question}"


def menu_entry(name: str) -> str:
    words = TITLES[name]
    return words if name == STORY else f"{list(LESSONS).index(name) + 1}. {words}"


def next_words(settings: Settings) -> str:
    return "Next step" if place_of(settings) + 1 < len(story.STEPS) else "Next lesson"
