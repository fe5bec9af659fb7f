"""Dates and times, as people and programs write them."""

import functools
import re
import unicodedata
from datetime import datetime
from typing import ClassVar

from dateutil import parser

_LONGEST = 100
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mai|okt|dez|fév|avr|jui|aoû|déc|ene|abr|ago|dic)"
    r"[a-zéû]{0,6}\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:[a-z]{1,4})? ?(?:[+-]\d\d:?(?:\d\d)?)?"
# The short forms, some of which name no whole day: a month, a day without its year, a time.
_SHORT_FORM = re.compile(
    rf"(?:[a-z]{{2,9}}\.?,? )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{{4}}|\d\d)"
    rf"|{_DAY}[- /]?{_MONTH}(?:,?[- /]?\d{{2,4}})?|{_MONTH}[- ]{_DAY}(?:,? \d{{4}})?|{_MONTH}[- ]\d{{4}}"
    rf"|(?:19|20)\d\d-[01]\d|\d{{4}}[年년] ?\d\d?[月월] ?\d\d?[日일])"
    rf"(?:(?:t|,? (?:at )?){_TIME}(?: \d{{4}})?)?"
    rf"|{_TIME}|\d{{8}}t\d{{6}}z?",
    re.IGNORECASE,
)
# dateutil would take any three numbers for a date.
_TIME_OR_NAME = re.compile(r"\d:\d\d|[^\W\d]{3}.*\d{4}|\d ?[ap]m$|^\d{4}\. \d\d?\. \d\d?\.?$", re.IGNORECASE)
_ZONE = r"[+-]\d\d?:?(?:\d\d)?|(?![AP]M)[A-Z]{1,5}\b|\(.*\)|\[?[A-Z]\w+/[\w/+-]+\]?|(?:[A-Z]\w+ )+Time"
_FOR_DATEUTIL = {
    r"(/\d{4}):": r"\1 ",  # a web server's log
    r"(上午|午前|오전) ?([\d:]+)": r"\2 am",
    r"(下午|午後|오후) ?([\d:]+)": r"\2 pm",
    r"\b([ap])\. ?m\.": r"\1m",
    rf"(\d:\d\d(?: ?[AaPp][Mm])?(?:[.,]\d+)?)(?: ?(?:{_ZONE}))+(?=$| \d{{4}}$)": r"\1",
    r"(\d{4})(?:[年년:]|\. ) ?(\d\d?)[月월:.] ?(\d\d?)(?:[日일.]|\b)": r"\1-\2-\3 ",
    r"^[^\W\d][\w-]+\.?,? (?=\d\d?\.? (?:de )?[^\W\d]{3})": "",  # a weekday in any language
}


class _Words(parser.parserinfo):
    """The months in English, German, French, Spanish, Portuguese, Italian and Dutch."""

    JUMP: ClassVar = [*parser.parserinfo.JUMP, "@", "de", "à", "às", "um", "om", "alle", "uhr", "er"]
    MONTHS: ClassVar = [
        tuple(names.split())
        for names in (
            "jan january januar janvier janv enero ene janeiro gennaio gen januari",
            "feb february februar février févr febrero fevereiro fev febbraio februari",
            "mar march märz mär mrz mars marzo março maart mrt",
            "apr april avril avr abril abr aprile",
            "may mai mayo maio maggio mag mei",
            "jun june juni juin junio junho giugno giu",
            "jul july juli juillet juil julio julho luglio lug",
            "aug august août agosto ago augustus",
            "sep sept september septembre septiembre setembro set settembre",
            "oct october oktober okt octobre octubre outubro out ottobre ott",
            "nov november novembre noviembre novembro",
            "dec december dezember dez décembre déc diciembre dic dezembro dicembre",
        )
    ]


_PARSER = parser.parser(_Words())


@functools.lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    """Whether a text is a date or a time, and nothing else."""
    return len(text) < _LONGEST and (_SHORT_FORM.fullmatch(text) is not None or to_date(text) is not None)


def to_date(text: str, *, day_first: bool = False) -> datetime | None:
    """The day and time on the writer's clock, without its zone, or None unless the text names a whole day.

    `day_first` settles a date such as 01/02/2025.
    """
    if len(text) >= _LONGEST or not (_TIME_OR_NAME.search(text) or _SHORT_FORM.fullmatch(text)):
        return None
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _FOR_DATEUTIL.items():
        text = re.sub(pattern, replacement, text)
    # dateutil would swap the month and day of 2025-01-02 too.
    day_first = day_first and not re.match(r"\D*\d{4}", text)
    try:
        # What the text leaves out comes from the default, and then the two differ.
        first, second = (
            _PARSER.parse(text, default, ignoretz=True, dayfirst=day_first)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return None
    return first if first == second else None
