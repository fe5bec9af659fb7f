from datetime import datetime

import pytest

from mlosr.io.dates import is_date, to_date
from tests.io.files import as_csv, read, roles

EVENING = [
    "Thu Jan 02 2025 21:05:00 GMT+0000 (GMT)",
    "Thu Jan 02 2025 21:05:00 GMT+0100 (Mitteleuropäische Normalzeit)",
    "Thu Jan 02 2025 21:05:00 GMT-0800 (Pacific Standard Time)",
    "2025/01/02 9:05:00 PM GMT+1",
    "2025/01/02 9:05:00 p.m. GMT+5:30",
    "2025/01/02 下午 9:05:00 GMT+8",
    "2025. 1. 2. 오후 9:05:00",
    "Thu, 02 Jan 2025 21:05:00 -0800 (PST)",
    "Thursday, January 2, 2025 at 9:05\u202fPM",
    "January 2nd 2025, 9:05:00 pm",
    "January 2, 2025 9:05 PM (GMT+1)",
    "Jan 2, 2025, 9:05 PM Eastern Standard Time",
    "Jan 2, 2025 @ 21:05:00.000",
    "Thu Jan  2 21:05:00 CET 2025",
    "Thu Jan 02 21:05:00 +0000 2025",
    "2025-01-02 21:05:00 +0000 UTC",
    "2025-01-02T21:05:00.000Z",
    "2025-01-02T21:05:00+01:00[Europe/Paris]",
    "2025-01-02 21:05:00 America/New_York",
    "02/Jan/2025:21:05:00 +0000",
    "02/Jan/25 9:05 PM",
    "2025:01:02 21:05:00",
    "Donnerstag, 2. Januar 2025 um 21:05 Uhr",
    "jeudi 2 janvier 2025 à 21:05",
    "2 de enero de 2025, 21:05",
    "2025年1月2日 21:05",
]


@pytest.mark.parametrize("text", EVENING)
def test_a_date_is_read_in_any_spelling(text):
    assert to_date(text) == to_date(text, day_first=True) == datetime(2025, 1, 2, 21, 5)
    rows = [["when", "x", "tags"], [text, 0.5, "a"], [text.replace("05", "06"), 1.5, "b"]]
    assert roles(read(as_csv(rows)))["when"] == "date"


@pytest.mark.parametrize(
    "text",
    [
        "1/2",
        "may",
        "10, 11, 12",
        "1 2 3",
        "Windows 2019",
        "Monday",
        "3 of 5",
        "2025-01-02 09:00 printer broke",
    ],
)
def test_other_texts_are_no_dates(text):
    assert not is_date(text)


def test_only_a_whole_day_has_a_value():
    assert is_date("March 2025")
    assert to_date("March 2025") is to_date("9:30") is None
    assert (to_date("01/02/2025").month, to_date("01/02/2025", day_first=True).month) == (1, 2)
