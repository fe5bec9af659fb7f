"""A method as text: name=Method(argument=literal, ...)."""

import ast
import inspect
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import joblib
import numpy as np

from mlosr._core.checks import InputError

# Brackets before a colon belong to a path, as in "old (2)/mine.py:Mine".
_METHOD = re.compile(
    r"(?:(?P<name>[^()]*)=)?(?P<target>[^=]*?:\w+\s*|[^=(]*)(?P<arguments>\(.*\))?", re.DOTALL
)
_EXAMPLE = "Write it like tight=SLAN(tau=0.5, kernel='linear')."


class Call(NamedTuple):
    """A method's text, parsed into its name, its target and its arguments."""

    name: str
    """Empty if none is given."""
    target: str
    """One of our names, or module:Class."""
    arguments: dict[str, Any]


def split_methods(text: str) -> list[str]:
    """The methods of a list. A comma among a method's arguments does not end it."""
    methods, waiting = [], []
    for piece in text.split(","):
        waiting.append(piece)
        method = ",".join(waiting).strip()
        match = _METHOD.fullmatch(method)
        if "(" not in method or (match and _syntax_of(match["arguments"] or "()")):
            methods.append(method)
            waiting = []
    return list(filter(None, [*methods, ",".join(waiting)]))


def parse_method(text: str) -> Call:
    match = _METHOD.fullmatch(text.strip())
    call = match and _syntax_of(match["arguments"] or "()")
    if not match or not call:
        raise InputError(f"The method {text} cannot be read. Check its brackets and quotes. {_EXAMPLE}")
    keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    if call.args or len(keywords) < len(call.keywords):
        raise InputError(f"In {text}, each argument needs a name of its own. {_EXAMPLE}")
    try:
        arguments = {name: ast.literal_eval(value) for name, value in keywords.items()}
    except (ValueError, TypeError) as error:
        raise InputError(
            f"In {text}, an argument is not a literal. Use numbers, quoted text, True, False, None, or lists "
            "and dicts of them. For anything else, pass an instance to run_benchmark in Python."
        ) from error
    return Call((match["name"] or "").strip(), match["target"].strip(), arguments)


def as_call(name: str, arguments: Mapping[str, Any]) -> str:
    """A call as canonical text, which is the same in every process and differs when an argument does."""
    return f"{name}({', '.join(f'{key}={describe(arguments[key])}' for key in sorted(arguments))})"


def describe(value: Any) -> str:
    """Like `repr`, but with no address, nothing cut short, and an estimator's defaults left out."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(describe, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(sorted(f'{describe(key)}: {describe(item)}' for key, item in value.items()))}}}"
    if inspect.isfunction(value) and value.__name__ == "<lambda>":
        code = value.__code__
        return f"<lambda {joblib.hash((code.co_code, code.co_names, describe(code.co_consts)))[:8]}>"
    if inspect.iscode(value):
        return value.co_name
    if hasattr(value, "__name__"):
        return value.__name__
    if hasattr(value, "fit"):
        return as_call(type(value).__name__, _changed_arguments(value))
    return f"<{type(value).__name__} {joblib.hash(value)[:8]}>"


def _changed_arguments(model: Any) -> dict[str, Any]:
    arguments = model.get_params(deep=False) if hasattr(model, "get_params") else vars(model)
    parameters = inspect.signature(type(model)).parameters
    defaults = {name: describe(parameter.default) for name, parameter in parameters.items()}
    return {name: value for name, value in arguments.items() if describe(value) != defaults.get(name)}


def _syntax_of(arguments: str) -> ast.Call | None:
    try:
        call = ast.parse(f"method{arguments}", mode="eval").body
    except (SyntaxError, ValueError):
        return None
    return call if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) else None
