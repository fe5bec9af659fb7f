"""Writes docs/api.md from the docstrings and the commands' help. Run as `make api`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import mlosr
import mlosr.baselines
import mlosr.plot
from mlosr.cli import main

PATH = Path(__file__).with_name("api.md")

_NOT_CALLED = (mlosr.Candidate, mlosr.InputError, mlosr.OpenSetSplit, mlosr.Scan)
_INTRODUCTION = """\
# API reference

<!-- Written by `make api` from the docstrings. Edit those. -->

These names, their arguments and these commands are kept in every later release. Anything else may change.

Estimators follow scikit-learn: they work with `clone`, `Pipeline`, `GridSearchCV` and `pickle`. They take
dense or sparse X and labels of 0/1 or ±1, scale nothing, and return dense arrays with a column for each
label. Bad input raises an [InputError](#inputerror).
"""


def reference() -> str:
    groups = {
        module.__name__: {name: getattr(module, name) for name in sorted(module.__all__, key=str.casefold)}
        for module in (mlosr, mlosr.metrics, mlosr.baselines, mlosr.plot)
    }
    contents = [
        f"- **{title}**: {', '.join(f'[{name}](#{name.lower()})' for name in members)}"
        for title, members in groups.items()
    ]
    parts = [_INTRODUCTION.strip(), "\n".join([*contents, "- [**Commands**](#commands)"])]
    for title, members in groups.items():
        parts.append(f"## {title}")
        for name, member in members.items():
            parts += _entry(name, member)
    return "\n\n".join([*parts, "## Commands", *_commands()]) + "\n"


def _entry(name: str, member: Any) -> Iterator[str]:
    yield f"### {name}"
    if member not in _NOT_CALLED:
        yield _fenced(textwrap.fill(name + _signature(member), 110, subsequent_indent=" " * (len(name) + 1)))
    yield from _markdown(inspect.getdoc(member) or "")
    if inspect.isclass(member):
        for method_name, method in inspect.getmembers(member, inspect.isfunction):
            if not method_name.startswith("_") and method.__module__.startswith("mlosr"):
                assert method.__doc__, f"{name}.{method_name} needs a docstring"
                summary, *details = _markdown(inspect.cleandoc(method.__doc__))
                yield from (f"**`{method_name}{_signature(method)}`**: {summary}", *details)


def _signature(function: Any) -> str:
    """Without annotations, which the tables put in words."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def _markdown(docstring: str) -> Iterator[str]:
    prose, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    yield prose.strip().replace("::\n", ":\n")
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in ("Parameters", "Attributes"):
            rows = (f"| `{name}` | {kind} | {meaning} |" for name, kind, meaning in _fields(body))
            yield "\n".join([f"| {title} | Type | Meaning |", "|---|---|---|", *rows])
        elif title in ("Returns", "Raises"):
            for name, kind, meaning in _fields(body):
                yield f"*{title}* {f'`{name}`: ' * bool(name)}{kind}. {meaning}".strip()
        else:
            yield _fenced(body.strip()) if title == "Examples" else body.strip()


def _fields(section: str) -> Iterator[tuple[str, str, str]]:
    """Name, type and meaning."""
    for field in re.split(r"\n(?=\S)", section.strip().replace("|", r"\|")):
        head, _, meaning = field.partition("\n")
        name, _, kind = head.rpartition(" : ")
        yield name, kind, " ".join(meaning.split())


def _commands() -> Iterator[str]:
    root = click.Context(main, info_name="mlosr", terminal_width=110, **main.context_settings)
    for name, command in main.commands.items():
        yield f"### mlosr {name}"
        yield _fenced(command.get_help(click.Context(command, root, info_name=name)))


def _fenced(text: str) -> str:
    return f"```text\n{text}\n```"


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8", newline="\n")
