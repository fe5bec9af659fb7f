import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mlosr import load_dataset
from mlosr._core.checks import InputError
from mlosr.cli import main
from mlosr.data.slan_protocol import paper_subset
from mlosr.io.formats.picture import COLOUR_FEATURES
from mlosr.io.limits import LIMITS
from mlosr.scan.inputs import Pair
from tests.io.files import label_sets, read, roles
from tests.io.pictures import album, colours_of, folder_of, plain, zip_of

PICTURES = {"1.png": plain("red"), "2.png": plain("green"), "3.jpg": plain("blue", "JPEG")}
TABLE = pd.DataFrame({"file": ["3.jpg", "1.png", "2.png"], "tags": ["sea;sky", "sun", "sky"]})
VECTORS = np.arange(24).reshape(3, 8) + 0.5


def table(*names):
    return TABLE.assign(file=names or TABLE["file"]).to_csv(index=False)


def under(prefix, files):
    return {prefix + name: file for name, file in files.items()}


def written(method, frame=TABLE):
    file = io.BytesIO()
    getattr(frame, method)(file, index=False)
    return file.getvalue()


def read_zip(files, **options):
    return read(zip_of(files), "mine.zip", encoder="colours", **options)


CLEAN = PICTURES | {"labels.csv": table()}
EMBEDDED = PICTURES | {"labels.parquet": written("to_parquet", TABLE.assign(clip=VECTORS.tolist()))}
AS_PEOPLE_PACK_THEM = {
    "a top folder": under("holiday/", CLEAN),
    "by the Finder": CLEAN | under("__MACOSX/._", CLEAN) | {".DS_Store": "x"},
    "Windows separators": under("top\\img\\", PICTURES)
    | {"top\\a.csv": table("img\\3.jpg", ".\\img\\1.png", "img\\2.png"), "top\\img\\Thumbs.db": "x"},
    "pictures in a subfolder": under("images/", PICTURES) | {"labels.csv": table()},
    "table in a subfolder": PICTURES | {"meta/labels.csv": table("../3.jpg", "../1.png", "../2.png")},
    "no endings": PICTURES | {"labels.csv": table(3, 1, 2)},
    "no endings, and an index": PICTURES | {"labels.csv": TABLE.assign(file=[3, 1, 2]).to_csv()},
    "another case": PICTURES | {"labels.csv": table("3.JPG", "1.PNG", "2.Png")},
    "the paths of another machine": PICTURES
    | {"labels.csv": table("C:\\me\\3.jpg", "C:\\me\\1.png", "C:\\me\\2.png")},
    "accents of a Mac": under("e\u0301", PICTURES) | {"labels.csv": table("é3.jpg", "é1.png", "é2.png")},
    "small copies": CLEAN | under("thumbs/", dict.fromkeys(PICTURES, plain("yellow"))),
    "other files": CLEAN | {"README.txt": "Hello", "info.json": '{"a": 1}'},
    "other columns": PICTURES | {"labels.csv": TABLE.assign(id=[1, 2, 3], width=24).to_csv(index=False)},
    "a line a label": PICTURES | {"a.csv": "file,tags\n3.jpg,sea\n1.png,sun\n2.png,sky\n3.jpg,sky\n"},
    "Excel, still open": PICTURES | {"labels.xlsx": written("to_excel"), "~$labels.xlsx": "x"},
    "JSON Lines": PICTURES | {"metadata.jsonl": TABLE.to_json(orient="records", lines=True)},
}


@pytest.mark.parametrize("way", AS_PEOPLE_PACK_THEM)
def test_each_row_gets_its_own_picture(way):
    reading = read_zip(AS_PEOPLE_PACK_THEM[way])
    assert colours_of(reading.data.pictures) == ["blue", "red", "green"]
    assert label_sets(reading) == [{"sea", "sky"}, {"sun"}, {"sky"}]
    assert reading.data.feature_names == COLOUR_FEATURES
    assert reading.digest == read_zip(CLEAN).digest


def test_a_macs_zip_does_not_say_that_its_names_are_utf8():
    files = under("###", PICTURES) | {"labels.csv": table("é3.jpg", "é1.png", "é2.png")}
    content = zip_of(files).replace(b"###", "e\u0301".encode())
    assert read(content, "mine.zip", encoder="colours").digest == read_zip(CLEAN).digest


RED, GREEN, BLUE = map(plain, ["red", "green", "blue"])


@pytest.mark.parametrize(
    "folders",
    [
        ["{}", "{}"],
        ["set/photos/{}", "set/photos/{}"],
        ["train/{}", "test/{}"],
        ["set/seg_train/seg_train/{}", "set/seg_test/seg_test/{}"],
        ["{}/train/images", "{}/val/images"],
    ],
)
def test_folders_are_labels_and_copies_are_one_row(folders, tmp_path):
    first, second = folders
    files = {
        f"{first.format('train')}/1.png": RED,
        f"{first.format('sea, sky')}/copy.png": RED,
        f"{first.format('sea, sky')}/1.png": GREEN,
        f"{second.format('train')}/2.png": BLUE,
        "README.txt": "Hello",
    }
    reading = read_zip(files)
    found = dict(zip(colours_of(reading.data.pictures), label_sets(reading), strict=True))
    assert found == {"red": {"train", "sea, sky"}, "green": {"sea, sky"}, "blue": {"train"}}
    np.testing.assert_array_equal(
        load_dataset(folder_of(files, tmp_path), encoder="colours").Y, reading.data.Y
    )


PARTS = {"train/1.png": BLUE, "valid/1.png": RED, "test/2.png": GREEN}


@pytest.mark.parametrize(
    "tables",
    [
        {
            "train/a.csv": "file,tags\n1.png,sea;sky",
            "valid/a.csv": "tags,file\nsun,1.png",
            "test/a.csv": "file,tags\n2.png,sky",
        },
        {
            "train.jsonl": '{"file": "train/1.png", "tags": ["sea", "sky"]}',
            "val.jsonl": '{"file": "valid/1.png", "tags": ["sun"]}',
            "test.jsonl": '{"file": "2.png", "tags": ["sky"]}',
        },
    ],
)
def test_the_tables_of_parts_are_joined(tables):
    reading = read_zip(PARTS | tables)
    assert colours_of(reading.data.pictures) == ["blue", "red", "green"]
    assert label_sets(reading) == [{"sea", "sky"}, {"sun"}, {"sky"}]


COCO = json.dumps({"images": [{"id": 1, "file_name": "1.png"}], "annotations": [{"image_id": 1}]})
TRAIN = PARTS | {"train.csv": "file,tags\ntrain/1.png,a"}
REFUSED = {
    "instances.json is in the COCO format": PICTURES | {"about.json": '{"a": 1}', "x/instances.json": COCO},
    "_annotations.coco.json is in the COCO": PARTS
    | {f"{part}/_annotations.coco.json": COCO for part in ("train", "test")},
    r"differ in their columns \('tags'\)": TRAIN | {"test.csv": "file\n2.png\nvalid/1.png"},
    "test.csv, line 2: a quoted value": TRAIN | {"test.csv": 'file,tags\n2.png,"a'},
    "holds 2 tables.*sample_submission": TRAIN | {"sample_submission.csv": "file,tags\n2.png,a"},
    "pictures but no table.*folder for each label": PARTS,
    "holds pictures but no table": PICTURES,
    r"holds 2 tables \('labels.csv', 'more.csv'\)": CLEAN | {"more.csv": table()},
    "No column of a.csv names the pictures": PICTURES | {"a.csv": "text,tags\nhello,a\nworld,b\n"},
    "labels.csv, line 3: mine.zip has no picture '9.png'": PICTURES
    | {"labels.csv": table("3.jpg", "9.png", "2.png")},
    "line 4: mine.zip has no picture '9'": PICTURES
    | {"labels.csv": TABLE.assign(file=[3, 1, 9], n=[1, 2, 3]).to_csv(index=False)},
    "line 3: the row names no picture": PICTURES | {"labels.csv": table("3.jpg", "", "2.png")},
    r"'\.\./1.png' leads outside": PICTURES | {"labels.csv": table("3.jpg", "../1.png", "2.png")},
    "2.png in mine.zip cannot be read as a picture": CLEAN | {"2.png": plain("green")[:50]},
    "'1' could be any of '1.gif', '1.png'": CLEAN | {"1.gif": "", "labels.csv": table(3, 1, 2)},
    "'b/1.png' and 'a/1.png' both lead to": PICTURES | {"labels.csv": table("3.jpg", "a/1.png", "b/1.png")},
    "has no picture 'b/1.png'": under("a/", PICTURES)
    | {"b/4.png": "", "labels.csv": table("a/3.jpg", "b/1.png", "a/2.png")},
    "in both 'file' and 'mask_file'": PICTURES
    | {"labels.csv": TABLE.assign(mask_file=list(PICTURES)).to_csv(index=False)},
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_explained(message):
    with pytest.raises(InputError, match=message):
        read_zip(REFUSED[message], guess=True)


@pytest.mark.parametrize("limit", ["bytes", "bytes when unpacked", "cells"])
def test_the_limits_hold(limit, monkeypatch):
    monkeypatch.setitem(LIMITS, limit, 500)
    with pytest.raises(InputError, match=f"over the limit of 500 {limit}"):
        read_zip(CLEAN)


def test_a_damaged_zip_is_refused():
    for content in (zip_of(CLEAN)[:-30], zip_of(CLEAN).replace(b"IDAT", b"IDAX")):
        with pytest.raises(InputError, match="cannot be unpacked"):
            read(content, "mine.zip")


def test_a_folder_gives_what_its_zip_does_and_nothing_from_outside(tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(under("mine/", CLEAN) | {"private.png": plain("yellow")}, tmp_path))
    data, zipped = load_dataset("mine", encoder="colours"), read_zip(CLEAN).data
    np.testing.assert_array_equal(data.X, zipped.X)
    assert (data.name, data.pictures) == ("mine", zipped.pictures)
    for name in ("../private.png", tmp_path / "private.png"):
        folder_of({"mine/labels.csv": table("3.jpg", name, "2.png")}, tmp_path)
        with pytest.raises(InputError, match=r"leads outside|has no picture"):
            load_dataset("mine")


def test_label_columns_are_counted_in_the_table_itself():
    files = PICTURES | {"a.csv": "file,sea,sun\n3.jpg,1,0\n1.png,0,1\n2.png,0,0\n"}
    with pytest.raises(InputError, match="Use n_labels=-2"):
        read_zip(files)
    assert label_sets(read_zip(files, n_labels=-2)) == [{"sea"}, {"sun"}, set()]


def test_an_embedding_takes_the_place_of_colours_unless_it_is_ignored():
    wide = PICTURES | {"a.csv": TABLE.join(pd.DataFrame(VECTORS).add_prefix("e_")).to_csv(index=False)}
    for files in (EMBEDDED, wide):
        reading = read_zip(files)
        np.testing.assert_array_equal(reading.data.X, VECTORS)
        assert colours_of(reading.data.pictures) == ["blue", "red", "green"]
        assert "not objects" not in str(reading.notes)
    assert read_zip(EMBEDDED, ignore=("clip",)).digest == read_zip(CLEAN).digest


def test_another_column_is_a_feature_only_by_choice():
    files = AS_PEOPLE_PACK_THEM["other columns"]
    assert "Left out 'id', 'width'" in str(read_zip(files).notes)
    reading = read_zip(files, numeric=("width",), ignore=(COLOUR_FEATURES[0],))
    assert reading.data.feature_names == ("width", *COLOUR_FEATURES[1:])
    assert roles(reading)["file"] == "ignored"


@pytest.mark.parametrize("listing", [{}, {"README.txt": "Hello"}, {"a.csv": "photo\n2.png\n10.png\n"}])
def test_a_batch_needs_no_labels_and_no_table(listing):
    labelled = read_zip(CLEAN)
    new = read_zip({"10.png": plain("red"), "2.png": plain("green")} | listing, like=labelled, labelled=False)
    pair = Pair.of(labelled, new)
    np.testing.assert_array_equal(pair.batch.X, labelled.data.X[[2, 1]])
    assert colours_of(pair.batch.pictures) == ["green", "red"]
    assert [pair.describe(row, 3) for row in (0, 1)] == ["2.png", "10.png"]
    assert new.original().to_numpy().tolist() == [["2.png"], ["10.png"]]


def test_a_batch_gets_the_features_of_the_labelled_pictures():
    by_colour, by_embedding = read_zip(CLEAN), read_zip(EMBEDDED)
    for labelled in (by_colour, by_embedding):
        new = read_zip(EMBEDDED, like=labelled, labelled=False)
        np.testing.assert_array_equal(new.data.X, labelled.data.X)
    with pytest.raises(InputError, match=r"has none.*ignore='clip'"):
        read_zip(PICTURES, like=by_embedding, labelled=False)
    with pytest.raises(InputError, match="Give the new pictures too"):
        read(table(), like=by_colour, labelled=False)


def test_subsets_of_the_rows_keep_their_pictures(tmp_path):
    files = album(["red", "green", "blue", "yellow"] * 25)
    files["labels.csv"] = files["labels.csv"].replace("yellow", "").replace("red", '"red,warm"')
    pair = Pair.of(read_zip(files), None)
    assert colours_of(pair.batch.pictures) == ["yellow"] * 25
    assert pair.describe(1, 3) == "8.png"
    sample = load_dataset(folder_of(files, tmp_path), encoder="colours", n_rows=96)
    for data in (pair.labelled, sample, paper_subset(sample)):
        labels = [data.label_names[row.argmax()] if row.any() else "yellow" for row in data.Y]
        assert colours_of(data.pictures) == labels


def test_the_commands_read_folders_and_name_the_new_pictures(tmp_path):
    old = str(folder_of(album(["red", "green", "blue"] * 20), tmp_path / "old"))
    new = folder_of(album(["red", "green", "blue"] * 8 + ["yellow"] * 12, 1, table=False), tmp_path / "new")
    info = json.loads(CliRunner().invoke(main, ["info", old, "--json", "--encoder", "colours"]).stdout)
    assert (info["rows"], info["features"], info["labels"]["red"]) == (60, 294, 20)
    assert "colour and coarse layout, not objects" in str(info["notes"])

    result = CliRunner().invoke(
        main, ["scan", old, str(new), "--encoder", "colours", "-o", str(tmp_path / "out.csv")]
    )
    assert result.exit_code == 0, result.output
    scanned = pd.read_csv(tmp_path / "out.csv")
    assert set(scanned.nlargest(12, "unknown_score")["file"]) == {f"{n}.png" for n in range(25, 37)}
    assert scanned.columns[:2].tolist() == ["file", "unknown_score"]

    result = CliRunner().invoke(
        main, ["scan", old, str(new), "--encoder", "colours", "-o", f"{old}/labels.csv"]
    )
    assert "must hold one table at most" in result.stderr
