import io

import pandas as pd
import pytest

from mlosr.io.spreadsheets import to_excel


def read_back(text, engine):
    table = pd.DataFrame([[text]], columns=pd.Index([text], dtype=object), dtype=object)
    return pd.read_excel(io.BytesIO(to_excel(table)), engine=engine, header=None)[0].tolist()


@pytest.mark.parametrize("character", ["\x00", "\x1b", "\ud800", "\ufffe", "\uffff"], ids=ascii)
def test_what_xml_forbids_is_replaced(character):
    assert read_back(f"a{character}b", "openpyxl") == ["a\ufffdb"] * 2


@pytest.mark.parametrize("text", ["a\tb\nc \U0001f600 <&>", "a_x000A_b_x0041_x0042_"], ids=ascii)
def test_other_text_comes_back_as_it_was(text):
    assert read_back(text, "calamine") == [text] * 2
