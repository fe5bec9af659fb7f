"""Equations as MathML, which a browser sets with no script or font of ours."""

import re

from mlosr.drawing.markup import Markup, tag
from mlosr.frames.parts import Equation


def as_mathml(equation: Equation) -> Markup:
    from latex2mathml.converter import convert  # It reads a large table, and only the lessons need it.

    def piece(text: str) -> str:
        if text.startswith("$"):
            return Markup(convert(text.strip("$")))
        return tag("strong", text.strip("*")) if text.startswith("**") else text

    meaning = map(piece, re.split(r"(\$.+?\$|\*\*.+?\*\*)", equation.meaning))
    return tag("div", Markup(convert(equation.latex, display="block")), tag("p", meaning))
