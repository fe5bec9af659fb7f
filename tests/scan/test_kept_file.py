"""The kept file: the labelled one as it was, and then the accepted rows."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from mlosr._core.checks import InputError
from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions
from mlosr.scan import kept_file
from mlosr.scan.kept_file import Addition
from tests.io.pictures import album, colours_of, zip_of

EXPORTS = Path(__file__).parents[1] / "io" / "exports"
TICKETS = (
    "text,tags\nI was charged twice today,billing\n"
    "I cannot pay or log in,billing|login\n"
    "My password is not accepted,login\n"
)
BATCH = "text\nThe app freezes on start\nThe app crashes when I pay\n"
MARKS = "size,a,b\n1.5,yes,no\n2.5,no,yes\n3.5,yes,yes\n"
BOTH = [Addition(0, ("crash",), ()), Addition(1, ("crash",), ("billing",))]
FIRST = [Addition(0, ("crash",), ("a",))]


def read(content, name="old.csv", like=None, guess=False, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(content, name, ReadOptions(**options), guess=guess, labelled=like is None, like=like)


def keep(old, new=BATCH, additions=BOTH, name="old.csv", new_name="new.csv", **options):
    labelled = read(old, name, **options)
    kept = kept_file.with_rows_added(labelled, read(new, new_name, labelled), additions)
    assert kept.suffix == kept_file.suffix(labelled)
    return kept


def labels_of(data):
    return [{name for name, has in zip(data.label_names, row, strict=True) if has} for row in data.Y]


def test_a_csv_gains_rows_and_one_column_that_the_second_month_reuses():
    first = keep(TICKETS)
    assert first.notes == ()
    assert first.content.decode().splitlines() == [
        "text,tags,label_source",
        *(f"{line}," for line in TICKETS.splitlines()[1:]),
        "The app freezes on start,crash,accepted: crash",
        "The app crashes when I pay,crash|billing,accepted: crash; predicted: billing",
    ]
    second = keep(first.content, "text\nMy parcel is very late\n", [Addition(0, ("delivery",), ())])
    assert second.content == first.content + b"My parcel is very late,delivery,accepted: delivery\n"
    assert read(second.content).data.feature_names == ("text",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_titles_totals_quotes_commas_and_line_ends_stay(encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    old = (
        'Export für März\r\n\r\n"note";price;tags\r\n"Die Tür\nklemmt sehr oft";1,5;a, b\r\n'
        '"Zu spät am Ziel";2,25;a\r\nTotal;3,75;\r\n'
    )
    new = 'PRICE,extra,Note\n1.234,x,"Ein ""neuer"" Fehler"\n'
    kept = keep((mark + old).encode(encoding), new, FIRST, encoding=encoding)
    expected = (
        'Export für März\r\n\r\n"note";price;tags;label_source\r\n"Die Tür\nklemmt sehr oft";1,5;a, b;\r\n'
        '"Zu spät am Ziel";2,25;a;\r\n'
        '"Ein ""neuer"" Fehler";1,2340;crash, a;"accepted: crash; predicted: a"\r\n'
        "Total;3,75;\r\n"
    )
    assert kept.content == (mark + expected).encode(encoding)
    assert "'extra'" in kept.notes[0]
    assert "total" in kept.notes[1]


def test_a_row_that_the_encoding_cannot_hold_makes_the_file_utf8():
    old = TICKETS.replace("today", "café").encode("cp1252")
    kept = keep(old, BATCH.replace("start", "старт"), encoding="cp1252")
    assert "café" in kept.content.decode("utf-8")
    assert "UTF-8" in kept.notes[0]
    assert kept.notes[1].endswith("Read it with encoding='utf-8'.")


@pytest.mark.parametrize("text", ["=HYPERLINK(A1) is shown", "+1 to all this", "- it fails", "@ann it fails"])
def test_added_text_like_a_formula_stays_text_and_a_negative_number_a_number(text):
    old = "text,size,tags\nI was charged twice today,1.5,a|b\nIt came far too late,2.5,a\n"
    kept = keep(old, f"text,size\n{text},-4.5\n", FIRST)
    assert kept.content.decode().splitlines()[-1].startswith(f"'{text},-4.5,")
    assert read(kept.content).data.X.iloc[-1].tolist() == [text, -4.5]
    assert kept.notes == ()


def test_tags_and_label_columns_that_start_like_a_formula_read_back():
    for old, options in [("size,tags\n1.5,a|b\n2.5,a\n", {}), (MARKS, {"n_labels": -2})]:
        kept = keep(old, "size\n4.5\n", [Addition(0, ("@home",), ())], **options)
        assert b",'@home" in kept.content
        assert labels_of(read(kept.content, **options).data)[-1] == {"@home"}


def test_a_kept_label_studio_export_needs_no_option():
    content = (EXPORTS / "labelstudio_full.json").read_bytes()
    kept = keep(content, content.replace(b" 77", b" 78"), FIRST, "old.json", "new.json")
    assert labels_of(read(kept.content, "kept.json").data)[-1] == {"crash", "a"}


def test_rows_between_the_header_and_the_data_stay_and_widen():
    kept = keep(
        "size,weight,tags\ncm,kg,\n1.5,2,a|b\n# checked\n" + "2.5,3,a\n" * 9, "size,weight\n4.5,1\n", FIRST
    )
    assert kept.content.decode().splitlines()[1:4] == ["cm,kg,,", "1.5,2,a|b,", "# checked"]


@pytest.mark.parametrize(("ending", "packer"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compression_stays(ending, packer):
    kept = keep(packer.compress(TICKETS.encode()), name=f"old.csv{ending}")
    assert (kept.suffix, packer.decompress(kept.content)) == (f".csv{ending}", keep(TICKETS).content)


def test_a_zipped_table_keeps_its_name():
    kept = keep(zip_of({"march/tickets.csv": TICKETS}), name="old.zip")
    assert zipfile.ZipFile(io.BytesIO(kept.content)).read("march/tickets.csv") == keep(TICKETS).content


@pytest.mark.parametrize(
    ("one", "two", "expected"),
    [
        ("a", "a; b", "crash; a"),
        ("['a']", "['a', 'b']", "['crash', 'a']"),
        ("['a']", "['a' 'b']", "['crash' 'a']"),
        ('["a"]', '["a","b"]', '["crash","a"]'),
        ("{a}", "{a,b}", "{crash,a}"),
        ("<a>", "<a><b>", "<crash><a>"),
        ("a", "b", "crash; a"),
    ],
)
def test_tags_are_written_in_the_files_style(one, two, expected):
    old = pd.DataFrame({"size": [1.5, 2.5], "tags": [one, two]}).to_csv(index=False)
    assert pd.read_csv(io.BytesIO(keep(old, "size\n4.5\n", FIRST).content))["tags"][2] == expected


@pytest.mark.parametrize("options", [{"labels": ("a", "b")}, {"n_labels": -2}, {"guess": True}])
@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("1", "-1"), ("x", "")])
def test_a_new_label_column_is_read_with_the_same_options(options, yes, no):
    kept = keep(MARKS.replace("yes", yes).replace("no", no), "size\n4.5\n", FIRST, **options)
    lines = kept.content.decode().splitlines()
    assert lines[:2] == ["size,a,b,label_source,crash", f"1.5,{yes},{no},,{no}"]
    assert lines[-1] == f"4.5,{yes},{no},accepted: crash; predicted: a,{yes}"
    second = keep(kept.content, "size\n5.5\n", [Addition(0, ("late",), ("crash",))], **options)
    assert kept.notes == second.notes == ()
    assert labels_of(read(second.content, **options).data)[2:] == [
        {"a", "b"},
        {"a", "crash"},
        {"crash", "late"},
    ]


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_file_without_names_still_matches_a_batch_by_position(delimiter):
    old, new = (
        text.replace(",", delimiter) for text in ("1.5,7,1,0\n2.5,3,0,1\n0.5,4,1,1\n", "4.5,9\n3.5,8\n")
    )
    options = {"n_labels": -2, "delimiter": delimiter}
    kept = keep(old, new, [Addition(0, ("crash",), ())], **options)
    again = read(kept.content, **options)
    assert again.data.Y.tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]]
    assert read(new, like=again).data.X.tolist() == [[4.5, 9], [3.5, 8]]
    assert kept.notes == (
        "The file has no place for the name 'crash', so that label will be read as 'column 6'.",
    )


def test_repeated_columns_grow_if_a_row_has_more_labels():
    old = "size,Labels,Labels\n1.5,a,b\n2.5,a,\n"
    lines = keep(old, "size\n4.5\n", [Addition(0, ("c",), ("a", "b"))]).content.decode().splitlines()
    assert lines[0] == "size,Labels,Labels,label_source,Labels"
    assert lines[-1] == '4.5,c,a,"accepted: c; predicted: a, b",b'


def test_the_users_own_column_of_that_name_is_left_alone():
    kept = keep("label_source,tags\nweb,a\nmail,b\n", "label_source\nweb\n", FIRST, header=True)
    assert kept.content.startswith(b"label_source,tags,label_source_new\n")
    assert read(kept.content).data.feature_names == ("label_source",)


def test_a_note_names_the_option_if_a_column_would_change_its_role():
    old = "key,size,tags\n" + "".join(f"T-{n},{n}.5,{'ab'[n % 2]}\n" for n in range(6))
    assert keep(old, "key,size\nT-1,9.5\n", FIRST).notes[0].endswith("Read it with ignore='key'.")


@pytest.mark.parametrize(
    ("name", "old", "options", "expected"),
    [
        (
            "old.csv",
            "size,tags\n1.5,a|b\n2.5,\n3.5,\n",
            {},
            "size,tags,label_source\n1.5,a|b,\n2.5,c,accepted: c\n3.5,,\n",
        ),
        (
            "old.csv",
            "size,a,b\n1.5,1,0\n2.5,,\n3.5,,\n",
            {"n_labels": -2, "guess": True},
            "size,a,b,label_source,c\n1.5,1,0,,0\n2.5,0,0,accepted: c,1\n3.5,,,,\n",
        ),
        (
            "old.jsonl",
            '{"size":1.50,"tags":["a"]}\n{"size": 2.5}\n',
            {},
            '{"size": 1.5, "tags": ["a"], "label_source": null}\n'
            '{"size": 2.5, "tags": ["c"], "label_source": "accepted: c"}\n',
        ),
        (
            "old.txt",
            "__label__a it is broken\nit is late",
            {},
            "__label__a it is broken\n__label__c it is late\n",
        ),
    ],
)
def test_blank_labels_are_filled_in_place(name, old, options, expected):
    file = read(old, name, **options)
    assert kept_file.with_rows_added(file, file, [Addition(1, ("c",), ())]).content.decode() == expected


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        *(("doccano_hash.csv", "label"), ("long_format.csv", "label"), ("comma_in_class.csv", "product")),
        *(
            ("labelstudio.csv", "topic"),
            ("prodigy_binary.jsonl", "label"),
            ("prodigy_choice.jsonl", "accept"),
        ),
        *(("spacy_cats.jsonl", "cats"), ("github_issues.json", None), ("labelstudio_full.json", None)),
        *(("embedding_in_cell.csv", None), ("fasttext.txt", None), ("hf_classlabel.parquet", None)),
        *(("jira_repeated_labels.csv", None), ("numpy2_str_list.csv", None), ("zendesk_spaces.csv", None)),
        *(("czech_cp1250.csv", None), ("sparse_key_old.json", None)),
    ],
)
def test_other_tools_exports_read_back(name, labels):
    content, ignore = (
        (EXPORTS / name).read_bytes(),
        {"gi": ("number",), "ji": ("Issue key",)}.get(name[:2], ()),
    )
    options = {"labels": labels and (labels,), "ignore": ignore, "guess": True}
    old = read(content, name, **options)
    # The batch is the same file in other words.
    new = read(
        content if name.endswith("parquet") else content.replace(b" 77", b" 78"), name, old, guess=True
    )
    known = old.data.label_names[0]
    kept = kept_file.with_rows_added(old, new, [Addition(0, ("crash",), (known,))])
    again = read(kept.content, f"kept{kept.suffix}", **options)
    data = again.data
    assert labels_of(data) == [*labels_of(old.data), {"crash", known}]
    assert data.X.astype(object).equals(
        pd.concat([old.data.X, new.data.X[:1]], ignore_index=True).astype(object)
    )


def second_month(kept, batch, name, **options):
    """The labels of the kept file, once it has taken a row of a batch in the tool's own form."""
    second = keep(kept.content, batch, [Addition(1, ("late",), ())], name, name, **options)
    return labels_of(read(second.content, name, **options).data)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("labelstudio_full.json", "annotations"),
        ("github_issues.json", "labels"),
        ("labelstudio.csv", "topic"),
    ],
)
def test_a_nested_export_becomes_a_flat_table_with_named_tags(name, column):
    content = (EXPORTS / name).read_bytes()
    options = {"labels": (column,), "ignore": ("number",) * name.startswith("github"), "guess": True}
    kept = keep(content, content.replace(b" 77", b" 78"), FIRST, name, name, **options)
    if name.endswith("json"):
        cells = [record[column] for record in json.loads(kept.content)]
        assert not any(isinstance(cell, dict) for row in json.loads(kept.content) for cell in row.values())
    else:
        cells = pd.read_csv(io.BytesIO(kept.content))[column].str.split("; ").tolist()
    assert (cells[0], cells[3], cells[-1]) == (["billing"], ["billing", "login"], ["crash", "a"])
    later = content.replace(b" 49", b" 50")
    assert second_month(kept, later, name, **options) == [*map(set, cells), {"late"}]


@pytest.mark.parametrize("numbers", [[0, 1, 2], [[0], [1], [2]]])
def test_class_numbers_become_names(numbers):
    names = {"names": ["a", "b", "c"], "_type": "ClassLabel"}
    features = {"labels": names if numbers[0] == 0 else {"feature": names}}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(
        pa.table({"size": [1.5, 2.5, 3.5], "labels": numbers}, metadata=about), file := io.BytesIO()
    )
    kept = keep(file.getvalue(), "size\n4.5\n", [Addition(0, ("crash",), ())], "old.parquet")
    table = parquet.read_table(io.BytesIO(kept.content))
    assert np.ravel(table["labels"].to_pylist()).tolist() == ["a", "b", "c", "crash"]
    assert b"huggingface" not in (table.schema.metadata or {})
    assert second_month(kept, file.getvalue(), "old.parquet")[3:] == [{"crash"}, {"late"}]


def test_lists_of_marks_become_named_tags():
    kept = keep("size,labels\n1.5,[1. 0.]\n2.5,[0. 1.]\n", "size\n4.5\n", [Addition(0, ("c",), ("label 2",))])
    assert pd.read_csv(io.BytesIO(kept.content))["labels"].tolist() == ["label 1", "label 2", "c; label 2"]


@pytest.mark.parametrize(
    ("name", "old", "options"),
    [
        ("old.csv", "size,tags\n1.5,a|b\n2.5,a\n", {}),
        ("old.csv", "size,tags\n1.5,a b\n2.5,a\n", {"tag_separator": "space"}),
        ("old.csv", "size,tags\n1.5,a\n2.5,b\n", {}),
        ("old.csv", 'size,tags\n1.5,"[a,b]"\n2.5,[a]\n', {}),
        ("old.csv", "size,Labels,Labels\n1.5,a,b\n2.5,a,\n", {}),
        ("old.csv", MARKS, {"n_labels": -2}),
        ("old.jsonl", '{"size": 1.5, "tags": ["a", "b"]}\n{"size": 2.5, "tags": ["a"]}\n', {}),
        ("old.jsonl", '{"size": 1.5, "cats": {"a": 1, "b": 0}}\n' * 2, {"labels": ("cats",)}),
    ],
)
def test_a_rows_own_tags_stay_whole(name, old, options):
    own = ("A", "b2b|b2c", "post, courier", "web 3.0")
    kept = keep(old, "size\n4.5\n", [Addition(0, ("llm",), (), own)], name, **options)
    assert labels_of(read(kept.content, name, **options).data)[-1] == {"a", *own[1:], "llm"}
    assert b"accepted: llm; from the batch: a, b2b|b2c, post, courier, web 3.0" in kept.content


@pytest.mark.parametrize(
    ("name", "old", "new", "options", "own", "held"),
    [
        ("old.csv", MARKS, "size\n4.5\n", {"n_labels": -2}, "size", "size_new"),
        ("old.txt", "__label__a it is broken\n__label__b it is late", BATCH, {}, "log in", "log_in"),
    ],
)
def test_an_own_tag_that_the_file_cannot_hold_is_renamed_with_a_note(name, old, new, options, own, held):
    kept = keep(old, new, [Addition(0, ("llm",), (), (own,))], name, header=True, **options)
    assert labels_of(read(kept.content, name, **options).data)[-1] == {held, "llm"}
    assert repr(held) in kept.notes[0]


def test_json_keeps_what_stands_beside_its_records_its_indent_and_its_types():
    rows = [{"age": 30, "vector": [0.5, 1.5], "a": True, "b": False}] * 2
    old = json.dumps({"about": "[{", "rows": rows, "version": 2}, indent=2)
    kept = keep(old, 'vector,age\n"[2.5, 3.5]",41\n', FIRST, "old.json", labels=("a", "b"))
    source = "accepted: crash; predicted: a"
    added = {
        "age": 41,
        "vector": [2.5, 3.5],
        "a": True,
        "b": False,
        "label_source": source,
        "crash": True,
    }
    rows = [
        rows[0] | {"label_source": None, "crash": False},
        rows[1] | {"label_source": None, "crash": False},
        added,
    ]
    assert kept.content.decode().strip() == json.dumps({"about": "[{", "rows": rows, "version": 2}, indent=2)


@pytest.mark.parametrize("orient", ["columns", "split", "index"])
def test_other_layouts_of_json_become_records(orient):
    kept = keep(pd.read_csv(io.StringIO(TICKETS)).to_json(orient=orient), name="old.json")
    assert [row["tags"] for row in json.loads(kept.content)][2:] == ["login", "crash", "crash|billing"]
    assert "list of records" in kept.notes[0]


def test_parquet_keeps_its_types():
    old = pa.table(
        {
            "size": pa.array([1.5, 2.5], pa.float32()),
            "count": pa.array([7, 3], pa.int16()),
            "whole": pa.array([7, 3], pa.int16()),
            "team": pa.array(["north", "south"]).dictionary_encode(),
            "day": [datetime.date(2025, 3, 1)] * 2,
            "vector": pa.array([[0.5, 1.5]] * 2, pa.list_(pa.float32(), 2)),
            "blob_id": [b"\xff", b"\xfe"],
            "tags": [["a"], ["a", "b"]],
        }
    )
    parquet.write_table(old, file := io.BytesIO())
    old = parquet.read_table(file)
    new = 'size,count,whole,team,day,vector\n0.1,4,2.5,east,2025-04-02,"[0.1, 0.2]"\n'
    kept = keep(file.getvalue(), new, FIRST, "old.parquet")
    table = parquet.read_table(io.BytesIO(kept.content))
    assert table.drop(["label_source", "whole"]).schema == old.drop(["whole"]).schema
    assert table.drop(["label_source"]).to_pylist()[:2] == old.to_pylist()
    added = table.to_pylist()[2]
    assert (added["whole"], added["day"], added["tags"]) == (2.5, datetime.date(2025, 4, 2), ["crash", "a"])
    assert "'whole' is now of type double" in kept.notes[0]


@pytest.mark.parametrize(("name", "kind"), [("old.xlsx", b"sheet.main"), ("old.xlsm", b"macroEnabled.main")])
def test_a_workbook_becomes_a_new_one_of_the_tables_values(name, kind):
    book = openpyxl.Workbook()
    sheet, day = book.create_sheet("March"), datetime.datetime(2025, 3, 1)
    rows = [
        ["id", "text", "day", "price", "tags"],
        [11, "I was charged twice", day, 2, "a|b"],
        [12, "It came far too late", day, 3.5, "a"],
    ]
    for row in [["Tickets"], *rows, ["Total", None, None, 5.5]]:
        sheet.append(row)
    book.save(file := io.BytesIO())
    new, options = (
        "id,text,day,price\n13,=A1 is_x0020_<all> I\x0bsee,2025-04-02,-4.25\n",
        {"sheet": "March", "skip_rows": 1},
    )
    kept = keep(file.getvalue(), new, FIRST, name, **options)
    assert (kept.suffix, len(kept.notes)) == (name[3:], 1)
    assert kind in zipfile.ZipFile(io.BytesIO(kept.content)).read("[Content_Types].xml")
    [sheet] = openpyxl.load_workbook(io.BytesIO(kept.content))
    *own, added = ([cell.value for cell in row[:5]] for row in sheet.iter_rows(min_row=2))
    assert own == rows
    assert (added[0], added[2:]) == (13, [datetime.datetime(2025, 4, 2), -4.25, "crash|a"])
    assert sheet["B5"].data_type == "s"
    assert read(kept.content, name, **options).data.X["text"][2] == "=A1 is_x0020_<all> I\x0bsee"


def test_pictures_are_added_without_overwriting_one_of_the_same_name(dinov2_at_hand):
    old, new = zip_of(album(["red", "green", "red"])), zip_of(album(["blue", "yellow"], table=False))
    kept = keep(old, new, [Addition(1, ("yellow",), ())], "old.zip", "new.zip")
    again = read(kept.content, "kept.zip")
    assert colours_of(again.data.pictures) == ["red", "green", "red", "yellow"]
    assert (labels_of(again.data)[3], again.picture_name(3)) == ({"yellow"}, "2_2.png")


def test_libsvm_becomes_a_csv_that_takes_the_next_libsvm_batch():
    new = "1:0.25\n2:4\n"
    kept = keep("1 1:0.5 3:2\n2 2:1.5\n3,4 3:7\n", new, [Addition(1, ("crash",), ())], "old.svm", "new.svm")
    assert (kept.suffix, kept.notes[1][-12:]) == (".csv", "n_labels=-4.")
    again = read(kept.content, n_labels=-4)
    assert again.data.X.tolist() == [[0.5, 0, 2], [0, 1.5, 0], [0, 0, 7], [0, 4, 0]]
    assert labels_of(again.data)[2:] == [{"label 3", "label 4"}, {"crash"}]
    assert np.array_equal(read(new, "new.svm", again).data.X, [[0.25, 0, 0], [0, 4, 0]])


def test_a_file_that_would_read_back_wrong_is_refused():
    with pytest.raises(InputError, match="reads back the same"):
        keep(TICKETS, additions=[Addition(0, ("none",), ())])


@pytest.mark.parametrize(
    ("typed", "name"), [(" BILLING. ", "billing"), ("crash", "Crash"), ("App  Down", "App Down")]
)
def test_a_name_takes_the_spelling_of_the_label_that_it_would_be_read_as(typed, name):
    assert kept_file.spelled(typed, read(TICKETS), ["Crash"]) == name


@pytest.mark.parametrize(
    ("old", "options", "typed", "message"),
    [
        (TICKETS, {}, " ", "no name"),
        (TICKETS, {}, "lost | stolen", "such as 'lost_stolen'"),
        (TICKETS, {}, "lost, stolen", "such as 'lost_stolen'"),
        (TICKETS, {}, "N/A", "no label"),
        (TICKETS, {}, "[urgent]", "a list"),
        (TICKETS, {}, "=A1", "a formula"),
        (TICKETS.replace("|", " "), {"tag_separator": "space"}, "app crash", "such as 'app_crash'"),
        (MARKS, {"n_labels": -2}, "Size", "another column"),
    ],
)
def test_a_name_that_the_file_cannot_hold_is_refused(old, options, typed, message):
    with pytest.raises(InputError, match=message):
        kept_file.spelled(typed, read(old, **options), ())
