"""Mulan's XML file, which names the label columns of an ARFF file."""

import re
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from mlosr._core.checks import InputError
from mlosr.io.content import unpacked_name
from mlosr.io.formats.text import decode
from mlosr.io.notes import Notes
from mlosr.io.table import Table

_PART = re.compile(r"([-_](train|test|sparse))+$", re.IGNORECASE)


def label_list_beside(arff_path: Path) -> Path | None:
    """The XML file of an ARFF file: for birds-train.arff, birds-train.xml or else birds.xml."""
    stem = unpacked_name(arff_path.name).stem
    candidates = [
        arff_path.with_name(name + suffix)
        for name in (stem, _PART.sub("", stem))
        for suffix in (".xml", ".XML")
    ]
    return next((path for path in candidates if path.is_file()), None)


def read_label_list(content: bytes, file_name: str, table: Table) -> list[str]:
    """The labels, nested ones too, in the order of the table's columns."""
    text, _ = decode(content, file_name, None, Notes())
    try:
        root = ElementTree.fromstring(text.rstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{file_name} is not valid XML ({error}). Correct it, or copy it again.") from None
    except DefusedXmlException:
        raise InputError(
            f"{file_name} defines XML entities, which are not read. Remove its DOCTYPE."
        ) from None
    labels = [label.get("name") for label in root.iterfind(".//{*}label")]
    if not labels or None in labels:
        raise InputError(f'{file_name} does not name its labels. List each one as <label name="..."/>.')
    if strangers := set(labels).difference(table.names):
        raise InputError(
            f"{file_name} lists the label {min(strangers)!r}, which is not a column of {table.file_name}. "
            "Check that the two files belong together."
        )
    return sorted(set(labels), key=table.names.index)
