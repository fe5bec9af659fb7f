"""Where a dated file is cut at first, and dates that cannot be believed."""

import pandas as pd
import pytest

from mlosr import InputError, scan_files
from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions
from mlosr.scan.dates import cuts_of, is_later, read_dates
from tests.scan.tickets import tickets, with_batteries, written

YEAR = tickets(365, "2025-01-01", 0)


def read(rows):
    return read_file(rows.to_csv(index=False).encode(), "all.csv", ReadOptions(), guess=True)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (YEAR, "2025-10-01"),
        (YEAR.assign(tags=YEAR["tags"].where(YEAR["date"] < "2025-11-17")), "2025-11-17"),
        (YEAR.assign(tags=YEAR["tags"].where(YEAR["date"] < "2025-12-30")), "2025-10-01"),
        (YEAR.assign(date=pd.date_range("2025-03-03", periods=365, freq="h")), "2025-03-15"),
    ],
)
def test_the_first_cut_is_where_the_tags_end_or_before_the_last_fifth(rows, expected):
    assert str(cuts_of(read(rows), None).suggested) == expected


def test_a_file_can_be_cut_from_the_earliest_cut_on():
    file = read(YEAR)
    earliest = cuts_of(file, None).earliest
    assert is_later(file, earliest.item(), None).any()
    with pytest.raises(InputError, match="labelled rows before"):
        is_later(file, (earliest - 1).item(), None)
    with pytest.raises(InputError, match="cannot be cut"):
        cuts_of(read(YEAR.assign(date="2025-01-01")), None)


def test_an_order_that_the_dates_contradict_is_refused():
    file = read(YEAR.assign(date=YEAR["date"].dt.strftime("%d/%m/%Y")))
    with pytest.raises(InputError, match="has the day first, as in '13/01/2025'"):
        is_later(file, "2025-10-01", False)


def test_cells_that_name_no_day_draw_a_caution_and_stay_out_of_the_timeline(tmp_path):
    rows = with_batteries().astype(str)
    rows.loc[5:10, "date"] = ["0001-01-01", "9999-12-31", "2024-02-31", "", "0224-09-01", "2204-09-01"]
    with pytest.warns(UserWarning, match="names no likely day in 5 rows"):
        (topic,) = scan_files(written(tmp_path, "all", rows), since="2025-01-01").scan.candidates
    assert {period.start.year for period in topic.timeline} == {2024, 2025}


def test_an_archive_of_centuries_keeps_all_its_dates():
    rows = YEAR.assign(date=[f"{1650 + place}-06-01" for place in range(len(YEAR))])
    file = read_file(rows.to_csv(index=False).encode(), "all.csv", ReadOptions(), guess=False)
    assert read_dates([file], None).unread == ()


def test_a_file_that_is_cut_at_dates_written_as_numbers_draws_no_caution(tmp_path):
    rows = with_batteries()
    rows["date"] = rows["date"].dt.strftime("%Y%m%d")
    assert scan_files(written(tmp_path, "all", rows), since="2025-01-01").cautions == []
