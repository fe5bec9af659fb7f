import io

import pandas as pd
import pytest

from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions
from mlosr.io.writing.workbook import as_number, to_excel
from mlosr.scan.report.sheets import _with_numbers


def read_back(cell):
    return pd.read_excel(io.BytesIO(to_excel([["name"], [cell]], "Sheet")), engine="calamine")["name"][0]


@pytest.mark.parametrize("character", ["\ud800", "\ufffe", "\uffff"], ids=ascii)
def test_what_is_no_character_is_replaced(character):
    assert read_back(f"a{character}b") == "a\ufffdb"


@pytest.mark.parametrize(
    "cell", ["a\tb\nc \U0001f600 <&>", "a_x000A_b_x0041_x0042_", "a\x1bb", "=1+1", -2.5, 1e20], ids=ascii
)
def test_a_cell_comes_back_as_it_was(cell):
    assert read_back(cell) == cell


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        *(("-3", ".", -3), ("1,234.5", ".", 1234.5), ("1.234,5", ",", 1234.5), ("2e-3", ".", 0.002)),
        *((text, ".", text) for text in ("007", "+4930123", "$5", "1234567890123456", "yes", "1.2.3")),
    ],
)
def test_a_text_becomes_a_number_only_if_nothing_is_lost(text, decimal, expected):
    assert as_number(text, decimal) == expected


def test_a_csv_batchs_numbers_are_numbers_in_the_annotated_workbook():
    content = b"id;price;zip;note\n11;-1,5;01234;it is far too late\n12;1.200,25;04321;it is not here yet\n"
    batch = read_file(content, "new.csv", ReadOptions(), guess=False, labelled=False)
    rows = _with_numbers(batch.original(), batch).to_numpy().tolist()
    assert rows == [[11, -1.5, "01234", "it is far too late"], [12, 1200.25, "04321", "it is not here yet"]]
