"""The values of --accept and --dismiss."""

from collections import Counter
from collections.abc import Sequence

import click

Decision = tuple[list[int], str | None]
"""Groups' numbers, and their label or, for dismissed ones, None."""


def parse_decisions(accept: Sequence[str], dismiss: Sequence[str]) -> list[Decision]:
    decisions: list[Decision] = []
    for value in accept:
        numbers, _, label = value.partition("=")
        if not (_are_numbers(numbers) and label.strip()):
            raise click.UsageError(f"--accept takes numbers and a name, as in 1,3=battery, not {value!r}.")
        decisions.append((_numbers(numbers), label))
    for value in dismiss:
        if not _are_numbers(value):
            raise click.UsageError(f"--dismiss takes numbers, as in 2 or 2,4, not {value!r}.")
        decisions.append((_numbers(value), None))
    for number, count in Counter(number for numbers, _ in decisions for number in numbers).items():
        if count > 1:
            raise click.UsageError(f"Group {number} is named twice in --accept and --dismiss. Name it once.")
    return decisions


def _are_numbers(text: str) -> bool:
    return all(part.strip().isdecimal() for part in text.split(","))


def _numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]
