"""Invented files in the layouts that other tools export."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from mlosr import load_dataset
from mlosr._core.checks import InputError
from mlosr.cli import main
from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions
from mlosr.scan.inputs import Pair
from tests.io.files import TABLE_WRITERS, as_csv, as_workbook, label_sets, read, roles

EXPORTS = Path(__file__).with_name("exports")
RIGHT = {"billing": 7, "login": 6, "delivery": 5}
NAMES = list(RIGHT)
TEXTS = [
    "I was charged twice today",
    "My password fails every time",
    "It came late and cost more",
    "Thanks to all of you",
]
TAGS = [["billing"], ["login"], ["delivery", "billing"], []]
MARKS = np.array([[name in tags for name in NAMES] for tags in TAGS], dtype=int)
VECTORS = np.random.default_rng(0).integers(-99, 99, (4, 30)) / 8


def export(name, **options):
    return read((EXPORTS / name).read_bytes(), name, **options)


def counts(data):
    return dict(zip(data.label_names, data.Y.sum(axis=0).tolist(), strict=True))


def table(name="demo.csv", **columns):
    return TABLE_WRITERS[name]([list(columns), *zip(*columns.values(), strict=True)])


def assert_tags(reading):
    assert label_sets(reading) == list(map(set, TAGS))
    assert len(reading.data.feature_names) == 1


def scan(tmp_path, old, new, *flags):
    out = tmp_path / "out.csv"
    result = CliRunner().invoke(
        main, ["scan", str(EXPORTS / old), str(EXPORTS / new), *flags, "-o", str(out)]
    )
    assert result.exit_code == 0, result.output
    return pd.read_csv(out, dtype=str, keep_default_na=False), result.output


@pytest.mark.parametrize(
    ("name", "labels", "n_features"),
    [
        ("embedding_in_cell.csv", None, 9),
        ("jira_repeated_labels.csv", None, 1),
        ("jira_repeated_labels.csv", "labels", 1),
        ("doccano_hash.csv", "label", 1),
        ("numpy2_str_list.csv", None, 1),
        ("long_format.csv", "label", 1),
        ("prodigy_choice.jsonl", "accept", 1),
        ("hf_classlabel.parquet", None, 9),
        ("github_issues.json", None, 1),
        ("labelstudio.csv", "topic", 3),
        ("labelstudio_full.json", None, 1),
        ("fasttext.txt", None, 1),
        ("spacy_cats.jsonl", "cats", 1),
    ],
)
def test_an_export_gives_its_labels(name, labels, n_features):
    data = load_dataset(EXPORTS / name, labels=labels)
    assert (counts(data), data.X.shape) == (RIGHT, (12, n_features))
    guessed = export(name, guess=True)
    assert counts(guessed.data) == RIGHT
    again = read_file((EXPORTS / name).read_bytes(), name, guessed.options, guess=False)
    assert again.digest == guessed.digest


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("numpy_float_indicators.csv", None, {"label 1": 7, "label 2": 6, "label 3": 5}),
        ("arrays.npz", None, {"label 1": 7, "label 2": 6, "label 3": 5}),
        ("prodigy_binary.jsonl", "label", {"billing": 3, "login": 1, "delivery": 1}),
        ("zh_gbk.csv", "标签", {"账单": 7, "登录": 6, "物流": 5}),
    ],
)
def test_other_exports_give_their_labels(name, labels, expected):
    assert counts(load_dataset(EXPORTS / name, labels=labels)) == expected


def test_czech_keeps_its_letters():
    assert export("czech_cp1250.csv").data.X["text"][0].startswith("Přístroj")


def test_null_and_nan_are_tags_among_tags():
    found = counts(export("stack_null_tag.csv").data)
    assert (len(found), found["null"], found["nan"]) == (11, 3, 2)
    reading = read(table(text=TEXTS, tags=["|java|null|", "null", "c|N/A", "c|nan|nan"]))
    assert counts(reading.data) == {"c": 2, "java": 1, "null": 2}


@pytest.mark.parametrize(
    ("name", "column", "guess"),
    [
        ("zendesk_spaces.csv", "Tags", ("web_widget", 5, 14)),
    ],
)
def test_a_doubtful_separator_is_a_question(name, column, guess):
    with pytest.raises(InputError, match="tag_separator"):
        export(name, labels=(column,))
    found = counts(export(name, labels=(column,), guess=True).data)
    assert (found[guess[0]], len(found)) == guess[1:]


def test_a_class_named_by_a_series_is_one_tag():
    assert list(counts(export("comma_in_class.csv", labels=("product",)).data).values()) == [4, 4, 4]


@pytest.mark.parametrize("space", [" ", "\xa0", "\u2003", "\u202f", "\u3000"])
def test_any_space_separates_tags(space):
    cells = ["a", "b", "c", f"a{space}b", f"{space}b{space}c", f"a{space}c"]
    assert counts(read(table(x=[1.5] * 6, tags=cells)).data) == {"a": 3, "b": 3, "c": 3}


def test_a_hash_that_ends_a_tag_is_part_of_it():
    assert counts(read(table(text=TEXTS, tags=["c", "c#", "f", "f#"])).data).keys() == {"c", "c#", "f", "f#"}


PRINTERS = [
    str,
    repr,
    lambda array: str(array.tolist()),
    lambda array: str(list(array)),
    lambda array: str(tuple(array)),
    lambda array: str(tuple(array.tolist())),
    lambda array: json.dumps(array.tolist()),
]
NUMBER_PRINTERS = [
    *PRINTERS,
    lambda array: str(array[None]),
    lambda array: f"tensor({array.tolist()}, device='cuda:0')",
    lambda array: " ".join(map(str, array)),
    lambda array: ",".join(map(str, array)),
    lambda array: "{" + ",".join(map(str, array)) + "}",
]


@pytest.mark.parametrize("printer", PRINTERS)
@pytest.mark.parametrize("dtype", [str, object])
def test_tags_are_read_however_they_were_printed(printer, dtype):
    assert_tags(read(table(text=TEXTS, tags=[printer(np.array(tags, dtype)) for tags in TAGS])))


@pytest.mark.parametrize("printer", NUMBER_PRINTERS)
@pytest.mark.parametrize("dtype", [int, bool, np.float32])
def test_indicators_are_read_however_they_were_printed(printer, dtype):
    reading = read(table(text=TEXTS, tags=list(map(printer, MARKS.astype(dtype)))))
    assert reading.data.Y.tolist() == MARKS.tolist()


@pytest.mark.parametrize("printer", NUMBER_PRINTERS)
@pytest.mark.parametrize("name", ["demo.csv", "demo.jsonl"])
def test_a_printed_vector_equals_a_stored_one(printer, name):
    stored = read(table("demo.parquet", v=[*VECTORS.tolist()[:3], None], tags=list("abab")), "demo.parquet")
    cells = [*map(printer, VECTORS[:3].astype(np.float32)), ""]
    reading = read(table(name, v=cells, tags=list("abab")), name)
    assert reading.data.X[:3].tolist() == VECTORS[:3].tolist()
    assert reading.digest == stored.digest
    assert reading.original()["v"].tolist() == cells


def test_a_vector_is_left_out_by_its_name():
    assert export("embedding_in_cell.csv", ignore=("embedding",)).data.feature_names == ("text",)


def test_an_abridged_array_is_left_out_with_a_warning():
    cells = [str(np.arange(2000) / (row + 3)) for row in range(4)]
    reading = read(table(text=TEXTS, v=cells, tags=list("abab")))
    assert (roles(reading)["v"], len(reading.warnings)) == ("ignored", 1)


def annotations(tags):
    result = [
        {"from_name": "topic", "type": "choices", "value": {"choices": tags}},
        {"from_name": "remark", "type": "textarea", "value": {"text": ["hard to say"]}},
        {"from_name": "stars", "type": "rating", "value": {"rating": 1}},
    ]
    cancelled = {"id": 2, "was_cancelled": True, "result": [{"value": {"choices": ["spam"]}}]}
    return [{"id": 1, "completed_by": {"id": 3}, "was_cancelled": False, "result": result}, cancelled]


@pytest.mark.parametrize(
    "nest",
    [
        lambda tags: [{"id": 7, "name": tag, "default": False, "description": None} for tag in tags],
        lambda tags: {"totalCount": len(tags), "nodes": [{"name": tag} for tag in tags]},
        lambda tags: {"edges": [{"node": {"name": tag}} for tag in tags]},
        lambda tags: tags[0] if len(tags) == 1 else {"choices": tags},
        lambda tags: [{"taxonomy": [[tag] for tag in tags]}],
        lambda tags: [{"start": 0, "end": 2, "text": "It", "labels": [tag]} for tag in tags],
        lambda tags: [[0, 2, tag] for tag in tags],
        lambda tags: {name: name in tags for name in NAMES},
        lambda tags: dict.fromkeys(tags, 1),
        annotations,
    ],
)
@pytest.mark.parametrize("name", ["demo.csv", "demo.json"])
def test_labels_are_found_inside_objects(nest, name):
    assert_tags(read(table(name, text=TEXTS, labels=list(map(nest, TAGS))), name))


def test_a_trackers_reply_is_read_and_takes_a_batch_with_fewer_keys():
    def issue(row):
        milestone = {"id": 5, "title": "Spring"} if row == 1 else None
        fields = {"summary": TEXTS[row], "labels": TAGS[row], "milestone": milestone, "locked": False}
        return {"id": 70 + row, "fields": fields | {"watchers": [{"login": f"user{row}"}] * row}}

    old = read(json.dumps({"total": 4, "issues": list(map(issue, range(4)))}), "old.json")
    assert label_sets(old) == list(map(set, TAGS))
    assert roles(old)["fields.watchers"] == "ignored"
    new = read(json.dumps([{"fields": {"summary": TEXTS[0]}}]), "new.json", like=old, labelled=False)
    assert new.data.feature_names == old.data.feature_names
    assert new.data.X["fields.milestone.title"].isna().all()
    assert new.data.X["fields.locked"].tolist() == [0]
    assert list(new.original()) == ["fields.summary"]


@pytest.mark.parametrize(
    "names", [("Tags", "Tags"), ("Tags", "Tags.1"), ("tags/0", "tags/1"), ("tags[0]", "tags[1]")]
)
def test_repeated_columns_of_tags_are_pooled(names):
    rows = [[text, *[*tags, "", ""][:2]] for text, tags in zip(TEXTS, TAGS, strict=True)]
    assert_tags(read(as_csv([["text", *names], *rows])))


def test_a_batch_may_repeat_a_column_less_often():
    old = read(as_csv([["Comment", "Comment", "tags"], [*TEXTS[:2], "a"], [TEXTS[2], "", "b"]]))
    new = read(as_csv([["Comment"], [TEXTS[3]]]), like=old, labelled=False, header=True)
    assert new.data.X["Comment (2)"].isna().all()


def test_a_line_for_each_label_needs_no_identifier_and_no_order():
    lines = [
        (TEXTS[2], "delivery"),
        (TEXTS[0], "billing"),
        (TEXTS[3], ""),
        (TEXTS[2], "billing"),
        (TEXTS[3], ""),
    ]
    reading = read(as_csv([("text", "tags"), *lines]))
    assert label_sets(reading) == [{"delivery", "billing"}, {"billing"}, set(), set()]
    assert (
        reading.original()["text"].tolist()
        == reading.data.X["text"].tolist()
        == [TEXTS[at] for at in (2, 0, 3, 3)]
    )


def test_rows_that_merely_recur_are_not_joined():
    assert len(read(table(text=TEXTS * 6, tags=list("abc") * 8)).data.Y) == 24
    assert len(read(table(colour=["red", "red", "blue"], tags=list("aba"))).data.Y) == 3


def test_fasttext_may_have_its_labels_last():
    lines = [
        " ".join([text, *(f"__label__{tag}" for tag in tags)]) for text, tags in zip(TEXTS, TAGS, strict=True)
    ]
    reading = read("\n".join(lines), "tickets.train")
    assert_tags(reading)
    assert reading.data.X["text"].tolist() == TEXTS


def test_a_single_class_gets_its_name_from_parquets_schema():
    features = {"label": {"names": NAMES, "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(
        pa.table({"text": TEXTS, "label": [2, 0, 1, -1]}, metadata=metadata), file := io.BytesIO()
    )
    assert label_sets(read(file.getvalue(), labels=("label",))) == [
        {"delivery"},
        {"billing"},
        {"login"},
        set(),
    ]


def test_a_named_index_is_no_feature():
    frame = pd.DataFrame({"text": TEXTS, "tags": TAGS}, pd.Index([40, 7, 19, 3], name="customer"))
    assert_tags(read(frame.to_parquet()))


def test_numpy_arrays_are_never_unpickled():
    np.savez_compressed(file := io.BytesIO(), VECTORS, MARKS, names=np.array([{}], dtype=object))
    reading = read(file.getvalue(), "a.npz")
    assert (reading.data.X.tolist(), reading.data.Y.tolist()) == (VECTORS.tolist(), MARKS.tolist())
    np.savez(file := io.BytesIO(), X=VECTORS.astype(object), Y=MARKS)
    with pytest.raises(InputError, match=r"'X' .* not a matrix of real numbers"):
        read(file.getvalue(), "a.npz")
    np.save(file := io.BytesIO(), VECTORS[:2])
    assert read(file.getvalue(), "a.npy", like=reading, labelled=False).data.X.shape == (2, 30)
    with pytest.raises(InputError, match="cut short"):
        read(file.getvalue()[:-9], "a.npy")


@pytest.mark.parametrize("name", ["a.svm", "a.txt"])
def test_query_numbers_are_passed_over(name):
    assert (
        read("1,2 qid:1 1:0.5 3:1\n2 qid:12 2:4\n", name).digest
        == read("1,2 1:0.5 3:1\n2 2:4\n", name).digest
    )


def test_numbers_with_misleading_names_are_features():
    assert load_dataset(EXPORTS / "numbers_with_misleading_names.csv").X.shape == (30, 3)


def test_numbers_left_out_on_a_guess_draw_a_warning(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(
        table(text=TEXTS, cell_number=[4810, 1377, 9021, 5533], tags=list("abab"))
    )
    with pytest.warns(UserWarning, match="'cell_number'.*numeric="):
        load_dataset(path)
    assert load_dataset(path, numeric="cell_number").X.shape == (4, 2)


def test_several_tables_are_named():
    with pytest.raises(InputError, match="several tables: 'train', 'test'"):
        export("split_lists.json")


def test_a_strict_workbook_is_read():
    usual = zipfile.ZipFile(
        io.BytesIO(table("demo.xlsx", text=TEXTS, tags=[";".join(tags) for tags in TAGS]))
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as strict:
        for name in usual.namelist():
            part = usual.read(name)
            for kind in (b"spreadsheetml", b"officeDocument", b"drawingml"):
                part = part.replace(
                    b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind
                )
            strict.writestr(name, part)
    assert_tags(read(file.getvalue(), "a.xlsx"))


@pytest.mark.parametrize("line_break", ["_x000a_", "_x000D__x000A_", "_x000D_\n"])
def test_an_escaped_line_break_separates_tags(line_break):
    assert_tags(read(table("demo.xlsx", text=TEXTS, tags=[line_break.join(tags) for tags in TAGS]), "a.xlsx"))


@pytest.mark.parametrize("n_untagged", [3, 40, 120])
@pytest.mark.parametrize("names", [["text", "tags"], ["Request", "Topics"]])
def test_a_title_is_skipped_above_untagged_rows(names, n_untagged):
    rows = [[f"{TEXTS[3]} {row}"] for row in range(n_untagged)] + [[TEXTS[0], "a"], [TEXTS[1], "b"]]
    reading = read(as_workbook(Data=[["Tickets of the help desk"], names, *rows]), labels=(names[1],))
    assert (len(reading.data.Y), counts(reading.data)) == (n_untagged + 2, {"a": 1, "b": 1})


@pytest.mark.parametrize(
    ("old", "new", "flags", "said"),
    [
        ("jira_repeated_labels.csv", "jira_new_batch.csv", [], ""),
        ("prodigy_choice.jsonl", "prodigy_new.jsonl", ["--labels", "accept"], ""),
        ("sparse_key_old.json", "sparse_key_new.json", [], "'note', which was read as missing"),
        ("doccano_hash.csv", "one_column_batch.csv", ["--labels", "label"], ""),
        ("long_format.csv", "long_format.csv", ["--labels", "label"], ""),
        ("embedding_in_cell.csv", "embedding_in_cell.csv", ["--ignore", "text"], ""),
    ],
)
def test_a_scan_gives_back_the_batchs_own_rows_and_columns(tmp_path, old, new, flags, said):
    if new == old:
        # A batch with just the labelled file's rows is refused.
        new = str(tmp_path / new)
        pd.read_csv(EXPORTS / old, dtype=str, keep_default_na=False)[1:].to_csv(new, index=False)
    out, output = scan(tmp_path, old, new, *flags)
    if new.endswith(".csv"):
        own = pd.read_csv(EXPORTS / new, dtype=str, keep_default_na=False)
    else:
        own = pd.read_json(EXPORTS / new, lines=new.endswith("l"))
    assert list(out)[: own.shape[1] + 1] == [*own, "unknown_score"]
    assert out[list(own)].to_numpy().tolist() == own.to_numpy().tolist()
    assert said in output


def test_an_embedding_in_a_cell_keeps_its_text_for_naming_candidates():
    old = export("embedding_in_cell.csv", ignore=("text",))
    shorter = pd.read_csv(EXPORTS / "embedding_in_cell.csv")[:-1].to_csv(index=False).encode()
    pair = Pair.of(old, read_file(shorter, "new.csv", ReadOptions(), guess=False, like=old, labelled=False))
    assert pair.batch_texts[0] == "I was charged twice for order 77"


def test_rows_that_differ_only_in_rare_words_are_seldom_flagged(tmp_path):
    out, _ = scan(tmp_path, "all_flagged_old.csv", "all_flagged_new.csv")
    assert (out["flagged"].str.lower().isin(["true", "1", "yes"])).sum() <= 8
    assert (out["p_value"].astype(float) <= 0.1).sum() <= 8


def test_a_verdict_counts_in_any_spelling():
    reading = read(table(text=TEXTS, tags=list("abab"), answer=["Accept", "REJECT", "reject.", "accept"]))
    assert label_sets(reading) == [{"a"}, set(), set(), {"b"}]


def test_a_markdown_fence_is_no_row():
    content = table(text=TEXTS, tags=[";".join(tags) for tags in TAGS])
    assert_tags(read(b"```csv\n" + content + b"```\n"))
