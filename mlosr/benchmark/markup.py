"""Escaping of text for the cells of Markdown and LaTeX tables."""

import re
import unicodedata

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
_MARKDOWN = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_[]<>|$&~"})
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").title()
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {mark: f"{{{mark}}}" for mark in "[*"}
    # Ablations are named for their parameters, as in "λ₁ 0".
    | {letter: f"$\\{name.lower() if letter.islower() else name}$" for letter, name in _GREEK.items()}
    | {digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {
        "±": r"$\pm$",
        "●": r"$\bullet$",
        "○": r"$\circ$",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)
_DASH_LIGATURE = re.compile("-(?=-)")


def as_markdown(text: str) -> str:
    return _on_one_line(text).translate(_MARKDOWN)


def as_latex(text: str) -> str:
    return _DASH_LIGATURE.sub("-{}", _on_one_line(text).translate(_LATEX))


def _on_one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)
