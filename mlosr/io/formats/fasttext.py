"""fastText's lines of words, among which each label starts with __label__."""

import re
from dataclasses import replace

import numpy as np

from mlosr.io.formats.text import decode
from mlosr.io.limits import check_limit, check_lines
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table, table_of_columns

_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,)?(?:\s+|$)")


def looks_like_fasttext(start: str) -> bool:
    lines = [line for line in start.splitlines()[:30] if line.strip()]
    return sum(bool(re.search(r"(?<!\S)__label__", line)) for line in lines) > len(lines) / 4


def read_fasttext(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    """The columns "text" and "labels"."""
    text, encoding = decode(content, file_name, options.encoding, notes)
    check_lines(text, file_name)
    check_limit(file_name, text.count("__label__"), "cells of a table")
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    texts = [_LABEL.sub("", line).strip() for line in lines.values()]
    table = table_of_columns(
        file_name, ["text", "labels"], [texts, list(map(_LABEL.findall, lines.values()))], notes
    )
    return replace(table, lines=np.array(list(lines)), options=ReadOptions(encoding=encoding))
