"""A lesson."""

from mlosr.workbench.learn.view.lesson import Lesson

LESSON = Lesson(question="", controls=(), to_try="", draw_alone=lambda settings: None)
