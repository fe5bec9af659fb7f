import numpy as np
import pytest

from mlosr._core.checks import InputError
from tests.io.files import TICKETS, as_csv, read, roles

ENGLISH = "My card was declined,a\n" * 40
CLEAN = as_csv(TICKETS)
HEADER, *BODY = CLEAN.splitlines(keepends=True)
EUROPEAN = [
    [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in TICKETS
]
SAVED_AS = {
    "semicolons": (as_csv(EUROPEAN, delimiter=";"), "decimal mark"),
    "bars": (as_csv(TICKETS, delimiter="|"), ""),
    "hint": ("sep=~\n" + as_csv(TICKETS, delimiter="~"), ""),
    "mark": (CLEAN.encode("utf-8-sig"), ""),
    "utf-16": (CLEAN.encode("utf-16"), ""),
    "bare utf-16": (CLEAN.encode("utf-16-le"), ""),
    "windows": (CLEAN.replace("\n", "\r\n").encode("cp1252"), "Windows-1252"),
    "title": ("Tickets, March\n\n" + CLEAN, "1 line above the table"),
    "padded title": ("Tickets,,,,,\nExported:,2024-04-01,,,,\n" + CLEAN, "2 lines above the table"),
    "empty rows": (CLEAN.replace("\n", "\n,,,,,\n"), "5 empty lines"),
    "empty column": (CLEAN.replace("\n", ",\n"), ""),
    "spaces": (CLEAN.replace(",open,", " , open\xa0, ").replace("status", " status "), ""),
    "case": (CLEAN.replace(";billing", "; Billing.").replace("open,7", "OPEN,7"), "merged 1 spelling"),
    "joined": (CLEAN.replace(BODY[2], HEADER + BODY[2]), "repeated header"),
    "units": (HEADER + ",,,,EUR,\n" + "".join(BODY), "line of units"),
    "total": (CLEAN + "Total,,,,1244.75,\n", "below the table"),
    "footnote": (CLEAN + "\nSource: the help desk\n", "below the table"),
    "gap mark": (CLEAN.replace(",,", ",N/A,"), "'N/A' as missing"),
    "currency": (CLEAN.replace("1200.5", '"$1,200.50"').replace("-3.25", "(3.25)"), ""),
    "backslashes": (CLEAN.replace('""', '\\"'), "backslash"),
    "zero byte": (CLEAN.replace("expired", "expired\0"), "Zero bytes"),
}


@pytest.mark.parametrize(("content", "note"), SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_data(content, note):
    reading = read(content)
    assert reading.digest == read(CLEAN).digest
    assert note in " ".join(reading.notes)
    assert read(content, **vars(reading.options)).digest == reading.digest


def test_without_a_header_no_row_is_lost():
    reading = read("".join(BODY), n_labels=-1)
    assert (reading.options.header, reading.data.feature_names) == (
        False,
        ("column 3", "column 4", "column 5"),
    )
    np.testing.assert_array_equal(reading.data.Y, read(CLEAN).data.Y)


@pytest.mark.parametrize("names", ["400,410,420,y", "0,1,2,3,4", ",a,b,y"])
def test_a_header_may_hold_numbers_or_gaps(names):
    rows = "".join("0.5," * names.count(",") + f"{row % 2}\n" for row in range(6))
    assert len(read(f"{names}\n{rows}", n_labels=-1).data.Y) == 6


def test_a_header_is_kept_when_every_other_line_is_empty():
    reading = read(",x,tags\r\r\n0,1.5,a\r\r\n1,2.5,b\r\r\n2,0.5,a\r\r\n")
    assert (reading.data.feature_names, len(reading.data.Y)) == (("x",), 3)


def test_one_column_of_sentences_keeps_its_commas():
    texts = ["Hello, is anyone there", "My card is lost", "Well, no, not really"]
    assert read("\n".join(["text", *texts]), labelled=False).data.X["text"].tolist() == texts


def test_rows_without_their_last_empty_cells_are_read_with_a_warning():
    reading = read("x,y,tags\n1.5,2,a\n2.5,3\n4.5,1,b\n")
    assert reading.data.Y.tolist() == [[1, 0], [0, 0], [0, 1]]
    assert "line 3" in reading.warnings[0]


@pytest.mark.parametrize(
    ("content", "flag", "remedy", "first"),
    [
        ("x;tags\n1.234;a\n2.500;b\n", "decimal=", {"decimal": "."}, 1.234),
        ('x,tags\n"1,234",a\n"2,500",b\n', "decimal=", {"decimal": ","}, 1.234),
        ("x,tags\n1,a\n2,b\nabout 3,a\n4,b\n", "line 4.*numeric=", {"numeric": ("x",)}, 1),
        ("x;y,tags\n1;2,a\n3;4,b\n", "delimiter=", {"delimiter": ","}, "1;2"),
        (
            "where is my new card,lost\nhow do I log in,login\n",
            "header=False",
            {"header": False},
            "where is my new card",
        ),
    ],
)
def test_an_ambiguity_is_refused_or_noted_and_an_option_settles_it(content, flag, remedy, first):
    with pytest.raises(InputError, match=flag) as refusal:
        read(content, n_labels=-1)
    cause = str(refusal.value).split(". ")[0]
    assert any(note.startswith(cause) for note in read(content, n_labels=-1, guess=True).notes)
    assert np.asarray(read(content, n_labels=-1, **remedy).data.X)[0, 0] == first


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет, я потерял карту", "utf-16"),
        *((text, "cp1252") for text in ("£5", "20 °C", "naïve", "Straße", "“quoted”", "Malmö Åre")),
    ],
)
def test_one_row_beyond_ascii_is_read_in_its_encoding(text, encoding):
    rows = [["text", "tags"], *[["My card was declined", "a"]] * 40, [text, "b"]]
    assert read(as_csv(rows).encode(encoding)).data.X["text"].iloc[-1] == text


@pytest.mark.parametrize(
    ("content", "encoding", "first"),
    [
        (f"x,tags\nЯ потерял карту,b\n{ENGLISH}".encode("cp1251"), "cp1251", "Я потерял карту"),
        (f"x,tags\n我的账单被扣了两次,b\n{ENGLISH}".encode("gbk"), "gbk", "我的账单被扣了两次"),
        ("x,tags\nThe café is open,a\n".encode() + b"Jos\xe9 is here,b\n", "latin-1", "The cafÃ© is open"),
        ("x,tags\nZażółć gęślą,a\nnie,b\n".encode("cp1250"), "cp1250", "Zażółć gęślą"),
        ("x,tags\né,a\n".encode() + b"\xe8,b\n", "latin-1", "Ã©"),
    ],
)
def test_an_unclear_encoding_draws_a_warning_and_an_option_settles_it(content, encoding, first):
    assert "set encoding" in read(content).warnings[0]
    assert read(content, encoding=encoding).data.X["x"][0] == first


@pytest.mark.parametrize(
    ("texts", "encoding"),
    [
        (["Не могу войти", "Верните деньги", "Посылка не пришла"], "cp1251"),
        (["无法登录账户", "请退款给我", "包裹没有送到"], "gbk"),
        (["ログインできません", "返金してください", "荷物が届かない"], "shift-jis"),
        (["Přístroj nefunguje", "Žádost o vrácení peněz", "Zásilka nedorazila včas"], "cp1250"),
        (["Straße gesperrt", "café closed", "Müller called"], "mac-roman"),
    ],
)
def test_a_small_file_in_its_languages_usual_encoding_is_read(texts, encoding):
    rows = [["text", "tags"], *zip(texts, "aba", strict=True)]
    assert read(as_csv(rows).encode(encoding)).data.X["text"].tolist() == texts


def test_a_clear_column_settles_the_decimal_mark_of_another():
    assert read("x;y;tags\n1.234;0,5;a\n2.500;1,25;b\n").data.X.tolist() == [[1234, 0.5], [2500, 1.25]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            CLEAN.replace('"My card was declined, twice"', "My card, twice"),
            {},
            "line 2: the row has 7 values",
        ),
        (CLEAN.replace("send me", "send\nme"), {}, "line 6: the row has 4 values"),
        (CLEAN.replace("Please", '"Please'), {}, "line 5: a quoted value is not closed"),
        (HEADER, {}, "no rows of data"),
        (CLEAN, {"skip_rows": 50}, "no rows of data"),
        (CLEAN, {"encoding": "klingon"}, "no encoding 'klingon'"),
        (CLEAN, {"decimal": ","}, "line 2: .*Change decimal"),
        (CLEAN, {"delimiter": "::"}, "one character"),
        (b"\xd0\xcf\x11\xe0 and so on", {}, "old Excel workbook"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_file_is_explained(content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, guess=True, **options)


def test_the_public_tables_are_read_right(shared):
    films = read((shared / "formats" / "csv_tags_imdb.csv").read_bytes(), guess=True)
    assert films.data.Y.shape == (1000, 20)
    assert [roles(films)[name] for name in ("Rank", "Genre", "Description")] == ["ignored", "tags", "text"]
    music = read((shared / "formats" / "csv_binary_emotions.csv").read_bytes(), guess=True)
    assert (music.data.X.shape, music.data.Y.shape) == ((593, 72), (593, 6))
