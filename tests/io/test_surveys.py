"""Exports of forms, surveys and lists."""

import json
from pathlib import Path

import pytest

from mlosr._core.checks import InputError
from mlosr.io.limits import LIMITS
from tests.io.files import TABLE_WRITERS, as_csv, label_sets, read, roles

EXPORTS = Path(__file__).with_name("exports")
CHOSEN = [[0], [1], [2], [0, 1], [2], [1], [0], [2, 0], [1], [0], [0, 2], [1, 0]]
TEXTS = [f"Something went wrong with order {number}" for number in range(12)]
NAMES = ["billing", "login", "delivery"]
IN_CSV_AND_EXCEL = pytest.mark.parametrize("name", ["demo.csv", "demo.xlsx"])


def expected(names=NAMES):
    return [{names[at] for at in row} for row in CHOSEN]


def with_tags(cells):
    return as_csv([["text", "tags"], *zip(TEXTS, cells, strict=False)])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dates_as_text.csv", {}),
        ("forms_comma_options.csv", {}),
        ("sharepoint_choices.csv", {}),
        ("labelstudio_taxonomy.json", {}),
        ("qualtrics_two_headers.csv", {"labels": ("Q3",), "header": True}),
        ("qualtrics_two_headers.csv", {"labels": ("Q3",)}),
        ("qualtrics_three_headers.csv", {"labels": ("Q2 - Topics",)}),
        ("yes_no_partly.csv", {}),
        ("class_folders.zip", {}),
        ("split_tables.zip", {"n_labels": -3}),
    ],
)
def test_an_export_has_its_rows_and_labels_also_with_the_options_spelled_out(name, options):
    content = (EXPORTS / name).read_bytes()
    reading = read(content, name, **options)
    assert (len(reading.data.Y), sorted(reading.data.Y.sum(axis=0))) == (12, [4, 5, 7])
    assert reading.data.pictures or list(roles(reading).values()).count("text") == 1
    assert read(content, name, **vars(reading.options)).digest == reading.digest


@pytest.mark.parametrize("between", [", ", ",", ";", ";#", "|"])
@pytest.mark.parametrize(
    "names",
    [
        ["Prices, fees and bills", "Signing in", "Delivery (post, courier)"],
        ["Loans, leases, or credit lines", "Savings", "Cards, cash, cheques"],
        ["prices, fees and bills", "signing in", "late, lost or broken"],
        ["Yes, by post", "Yes, by mail", "No"],
    ],
    ids=lambda names: names[0],
)
def test_a_choice_keeps_its_commas(names, between):
    assert label_sets(read(with_tags(between.join(names[at] for at in row) for row in CHOSEN))) == expected(
        names
    )


@pytest.mark.parametrize("between", [",", ";", ";#", "|"])
def test_pieces_that_never_part_are_one_tag_if_something_else_separates_tags(between):
    names = ["Paris, France", "Rome, Italy", "Oslo"]
    cells = (between.join(names[at] for at in row) for row in CHOSEN)
    assert label_sets(read(with_tags(cells))) == expected(names)


@pytest.mark.parametrize("separator", [None, ","])
@pytest.mark.parametrize(
    "cells",
    [
        ["billing, refund", "billing, refund, login", "login, billing, refund", "login"],
        ["Billing, Refund", "Billing, Refund, Login", "Billing, Refund", "Login"],
        ["billing, refund", "billing, refund", "Billing, Refund", "login"],
    ],
)
def test_two_tags_that_always_occur_together_stay_two(cells, separator):
    reading = read(with_tags(cells), tag_separator=separator)
    assert [name.lower() for name in reading.data.label_names] == ["billing", "login", "refund"]
    assert "never occur apart" in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["python, django", "java", "java, spring", "sql"], {"python", "django", "java", "spring", "sql"}),
        (["Billing, login", "Billing", "Login", "Billing, login"], {"Billing", "login"}),
        (["Bug, ui", "Bug, ui", "Idea, ui", "Idea, ui, api"], {"Bug", "Idea", "ui", "api"}),
        (["Android, iOS", "Web", "Web, iOS"], {"Android", "iOS", "Web"}),
        (['"Fees, bills", Login', "Login"], {"Fees, bills", "Login"}),
        (["#a;#b", "#a", "#b"], {"#a", "#b"}),
        ([";#a;#b;#", ";#a;#"], {"a", "b"}),
        (["a;#1;#b;#2", "a;#1", "c"], {"a", "b", "c"}),
        (["1;#a;#2;#b", "2;#b"], {"a", "b"}),
        (["2024;#a", "2024;#b", "2025;#a"], {"2024", "2025", "a", "b"}),
    ],
)
def test_where_a_tag_ends(cells, names):
    assert set(read(with_tags(cells)).data.label_names) == names


def test_a_comma_and_a_space_as_the_separator_splits_at_every_one():
    cells = ["a, b", "a, b, c", "a, b", "c"]
    assert read(with_tags(cells), tag_separator=", ").data.label_names == ("a", "b", "c")


@pytest.mark.parametrize("name", ["demo.csv", "demo.json"])
@pytest.mark.parametrize("nest", [lambda paths: [{"taxonomy": paths}], lambda paths: {"taxonomy": paths}])
def test_a_path_of_a_taxonomy_is_one_label(name, nest):
    paths = [["Money"], ["Account", "Other"], ["Post", "Other"]]
    cells = [nest([paths[at] for at in row]) for row in CHOSEN]
    rows = zip(TEXTS, map(json.dumps, cells) if name == "demo.csv" else cells, strict=True)
    reading = read(TABLE_WRITERS[name]([["text", "topic"], *rows]), name, labels=("topic",))
    assert label_sets(reading) == expected(["Money", "Account > Other", "Post > Other"])


@IN_CSV_AND_EXCEL
@pytest.mark.parametrize(
    "header",
    [
        [["StartDate", "Q2", "Q3"], ["Start Date", "Tell us more", "Areas"]],
        [["V1", "Q2", "Q3"], ["Recorded", "What went wrong?", "Which areas?"]],
        [["V1", "Q2", "Q3"], ["When", "What", "Which"], ['{"ImportId":"a"}'] * 3],
    ],
)
def test_questions_under_the_names_are_no_row(header, name):
    rows = [["2025-03-01", text, ",".join(tags)] for text, tags in zip(TEXTS, expected(), strict=True)]
    reading = read(TABLE_WRITERS[name](header + rows), name, labels=("Q3",))
    assert label_sets(reading) == expected()
    assert "further header" in str(reading.notes)


def test_tags_may_be_added_beside_a_survey():
    rows = [[45700 + row, TEXTS[row], ";".join(tags)] for row, tags in enumerate(expected())]
    reading = read(as_csv([["StartDate", "Q2", "tags"], ["Start Date", "What went wrong?", ""], *rows]))
    assert (label_sets(reading), reading.data.feature_names) == (expected(), ("Q2",))


def test_a_first_row_with_stray_words_stays():
    rows = [["2025-03-01", "2025-03-02", text, "a"] for text in TEXTS]
    content = as_csv([["from", "to", "Q1", "tags"], ["soon", "later", "Where is my parcel now?", "a"], *rows])
    assert len(read(content).data.Y) == 13


@IN_CSV_AND_EXCEL
@pytest.mark.parametrize("tick", [None, 1])
def test_a_column_for_each_choice_under_one_question(name, tick):
    header = [
        ["Respondent ID", "Start Date", "What went wrong?", "Which areas?", None, None, None],
        [None, None, "Open-Ended Response", *NAMES, "Other (please specify)"],
    ]
    rows = [
        [
            900 + row,
            "2025-03-01",
            TEXTS[row],
            *((tick or each) if each in tags else None for each in NAMES),
            None,
        ]
        for row, tags in enumerate(expected())
    ]
    reading = read(TABLE_WRITERS[name](header + rows), name, labels=("Which areas?",))
    assert label_sets(reading) == expected()
    assert reading.data.feature_names == ("What went wrong?",)


@IN_CSV_AND_EXCEL
@pytest.mark.parametrize("answers", [["Yes", "No"], [True, False], ["y", "n"]])
def test_yes_and_no_with_another_word_far_down_are_categories(answers, name):
    rows = [[answer, "a"] for answer in [*answers * 300, "Partly"]]
    reading = read(TABLE_WRITERS[name]([["solved", "tags"], *rows]), name)
    assert reading.data.X["solved"].cat.categories.size == 3


@pytest.mark.parametrize("tick", ["x", "1"])
def test_an_empty_last_column_is_a_label_if_too_few_others_could_be(tick):
    data = read(f"0.5,1,{tick},,\n1.5,0,,{tick},\n2.5,1,{tick},{tick},\n", header=False, n_labels=-3).data
    assert (data.Y.tolist(), data.X.shape) == ([[1, 0, 0], [0, 1, 0], [1, 1, 0]], (3, 2))


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("1", "-1"), ("yes", "no"), ("x", ""), ("1", "")])
def test_an_empty_last_column_may_be_a_label_or_a_closing_delimiter(yes, no):
    content = f"0.5,{yes},{no},\n1.5,{no},{yes},\n2.5,{yes},{yes},\n"
    with pytest.raises(InputError, match=r"unused label.*labels.*'column 2', 'column 3'"):
        read(content, header=False, n_labels=-2)
    guessed = read(content, header=False, n_labels=-2, guess=True)
    named = read(content, header=False, labels=("column 2", "column 3"))
    assert guessed.has_guesses
    assert guessed.data.Y.tolist() == named.data.Y.tolist() == [[1, 0], [0, 1], [1, 1]]


def test_a_closing_delimiter_after_ticks_is_not_among_the_cells_that_a_review_digests():
    reading = read("0.5,x,,\n1.5,,x,\n", header=False, labels=("column 2", "column 3"))
    assert reading.original().to_numpy().tolist() == [["0.5", "x", ""], ["1.5", "", "x"]]


def test_a_closing_delimiter_is_no_ambiguity_if_it_cannot_be_a_label():
    assert read("1,0,0.5,\n0,1,1.5,\n", n_labels=2).data.Y.tolist() == [[1, 0], [0, 1]]
    assert read("0.5,1,\n1.5,0,\n", n_labels=-1).data.Y.tolist() == [[1], [0]]


def test_json_may_have_as_many_cells_as_any_table(monkeypatch):
    monkeypatch.setitem(LIMITS, "cells of a table", 100)
    record = {f"x{at}": 0.5 for at in range(9)} | {"tags": ["a"]}
    assert len(read(json.dumps([record] * 10), "a.json").data.Y) == 10
    with pytest.raises(InputError, match="limit of 100 cells"):
        read(json.dumps([record] * 11), "a.json")
