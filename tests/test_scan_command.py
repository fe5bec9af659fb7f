import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from mlosr import Features, load_dataset, metrics, scan_files
from mlosr.cli import main
from mlosr.data.samples import tickets_file
from tests.own_files import STATUSES, count_found, write_files

pytestmark = pytest.mark.usefixtures("shared_fits")

ADDED = ["unknown_score", "p_value", "flagged", "candidate", "predicted_labels", "lead", "best_labels"]
HOSTILE = ["=1+1", "+cmd|x", "@SUM(A1)", " -2+3", "**bold** <b>x</b>"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tickets_file("labelled"), "old.csv")
    shutil.copy(tickets_file("new"), "new.csv")


def scan(*arguments):
    return CliRunner().invoke(main, ["scan", *arguments, "--labels", "tags"], catch_exceptions=False)


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_the_output_keeps_the_users_rows_and_finds_the_new_topics():
    result = scan("old.csv", "new.csv", "--ignore", "status", "-o", "out.csv")
    new, out, answers = read("new.csv"), pd.read_csv("out.csv"), read(tickets_file("answers"))["tags"]
    assert list(out) == [*new, *ADDED]
    pd.testing.assert_frame_equal(read("out.csv")[list(new)], new)
    is_new = answers.str.contains("battery|phishing")
    assert metrics.auroc(is_new, out["unknown_score"]) > 0.95
    assert (out["flagged"] == (out["p_value"] <= 0.1)).all()
    assert is_new[out["candidate"].notna()].mean() > 0.9
    assert (out["predicted_labels"] == answers)[~is_new].mean() > 0.9
    assert f"{out['flagged'].sum()} of 300 rows flagged, about 30 expected by chance" in result.stdout
    assert all(word in result.stdout for word in ("Something is new", "battery", "scam"))
    assert out["candidate"].nunique() == 2
    assert "Warning" not in result.stderr


def test_a_topic_that_grew_is_named_and_not_called_new():
    tickets = read("old.csv")
    later = tickets[300:]
    tickets[:300].to_csv("old.csv", index=False)
    later[later["tags"].str.contains("billing") | (later.index % 4 == 0)].to_csv("new.csv", index=False)
    output = scan("old.csv", "new.csv").stdout
    assert output.startswith("No evidence of anything new")
    assert "Known labels whose share changed:\nbilling grew from" in output
    assert "Topic" not in output


@pytest.mark.usefixtures("minilm_at_hand")
def test_the_encoder_finds_the_two_topics_and_names_them_by_words():
    by_words, by_meaning = (
        scan("old.csv", "new.csv", "--ignore", "status", *more).stdout
        for more in ([], ["--encoder", "minilm"])
    )
    assert by_meaning != by_words
    assert "2 new topics" in by_meaning
    assert "rows: battery, " in by_meaning
    assert "meaning" not in by_meaning


def test_a_users_own_embedding_is_named_by_the_text_that_they_left_out():
    old, new = read("old.csv"), read("new.csv")
    vectors = pd.DataFrame(Features(n_components=60).fit_transform([*old["text"], *new["text"]])).add_prefix(
        "v"
    )
    old[["text", "tags"]].join(vectors).to_csv("old.csv", index=False)
    new[["text"]].join(vectors[600:].reset_index(drop=True)).to_csv("new.csv", index=False)
    assert "rows: battery, " in scan("old.csv", "new.csv", "--ignore", "text").stdout


def test_a_column_that_gives_the_batch_away_is_left_out_unless_it_has_a_role():
    by_default, ignored, kept = (
        json.loads(scan("old.csv", "new.csv", "--json", *more).stdout)
        for more in ([], ["--ignore", "status"], ["--categorical", "status"])
    )
    assert by_default["left_out_columns"] == kept["separating_columns"] == ["status"]
    assert by_default | {"left_out_columns": [], "cautions": []} == ignored


def test_python_the_command_and_the_json_give_the_same_cautions():
    read("old.csv")[:90].to_csv("old.csv", index=False)
    with pytest.warns(UserWarning, match="Left out 'status'|ranked among only") as warned:
        scan_files("old.csv", "new.csv", labels="tags")
    result = scan("old.csv", "new.csv", "--json")
    printed = [line[9:] for line in result.stderr.splitlines() if line.startswith("Warning: ")]
    assert json.loads(result.stdout)["cautions"] == printed
    assert printed[0].endswith(" Use --categorical status to keep it.")
    with_keywords = [one.replace("--categorical status", "categorical='status'") for one in printed]
    assert [str(one.message) for one in warned] == with_keywords
    assert len(printed) == 2


def test_columns_are_matched_by_name():
    scan("old.csv", "new.csv", "-o", "plain.csv")
    read("new.csv").iloc[:, ::-1].rename(columns={"text": " Text"}).to_csv("new.csv", index=False, sep=";")
    scan("old.csv", "new.csv", "-o", "turned.csv")
    pd.testing.assert_frame_equal(read("turned.csv")[ADDED], read("plain.csv")[ADDED])


def test_one_file_with_blank_tags_gives_the_same_as_two():
    pd.concat([read("new.csv"), read("old.csv")]).to_csv("both.csv", index=False)
    scan("old.csv", "new.csv", "--ignore", "status", "-o", "two.csv")
    scan("both.csv", "--blank-is-new", "--ignore", "status", "-o", "one.csv")
    pd.testing.assert_frame_equal(read("one.csv").drop(columns="tags"), read("two.csv"))


def test_blank_label_columns_mark_the_new_rows_too():
    old = read("old.csv")
    ticks = old.pop("tags").str.get_dummies("; ").astype(str)
    pd.concat([old.join(ticks), read("new.csv")]).to_csv("both.csv", index=False)
    command = ["scan", "both.csv", "--labels", ",".join(ticks)]
    result = CliRunner().invoke(main, [*command, "--blank-is-new"])
    assert "300 rows with only blanks got no label" in result.stderr
    assert "of 300 rows flagged" in result.stdout
    assert "Fill it in" in CliRunner().invoke(main, [*command, "new.csv"]).stderr


def test_a_batch_like_the_labelled_rows_seldom_gives_evidence():
    tickets, verdicts = read("old.csv"), []
    for seed in range(20):
        shuffled = tickets.sample(frac=1, random_state=seed)
        shuffled[:300].to_csv("old.csv", index=False)
        shuffled[300:].to_csv("new.csv", index=False)
        result = scan("old.csv", "new.csv")
        assert "Warning" not in result.stderr
        verdicts.append("No evidence" in result.stdout and "Topic" not in result.stdout)
    # A test at 5% is wrong in more than 3 of 20 with a chance of 1.6%.
    assert sum(verdicts) >= 17


def test_no_text_comes_alive_in_a_spreadsheet_and_no_column_is_overwritten():
    new = read("new.csv").assign(flagged="mine", code="007", change="-1.5")
    new.loc[: len(HOSTILE) - 1, "text"] = HOSTILE
    new.rename(columns={"id": "=id"}).to_csv("new.csv", index=False)
    for output in ("out.csv", "out.xlsx"):
        scan("old.csv", "new.csv", "-o", output)

    out = read("out.csv")
    assert [text.replace(" ", "")[:2] for text in out["text"][:5]] == ["'=", "'+", "'@", "'-", "**"]
    assert out.columns[0] == "'=id"
    assert out.loc[0, ["flagged", "code", "change"]].tolist() == ["mine", "007", "-1.5"]
    assert "flagged_new" in out

    sheet = openpyxl.load_workbook("out.xlsx").active
    assert not any(cell.data_type == "f" for row in sheet for cell in row)
    assert [sheet.cell(row, 4).value.strip() for row in range(2, 7)] == [text.strip() for text in HOSTILE]


def test_the_check_finds_the_users_own_labels_again():
    lines = scan("old.csv", "new.csv", "--ignore", "status", "--check").stdout.splitlines()[-8:]
    assert [line.split()[0] for line in lines] == ["yes"] * 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old.csv"], "either a second file or --blank-is-new"),
        (["old.csv", "--blank-is-new"], "Every row of old has a label"),
        (["old.csv", "--blank-is-new", "--new-sheet", "April"], "needs a second file"),
        (["old.csv", "old.csv"], "has the same rows as the labelled file"),
        (["old.csv", "gone.csv"], "There is no file"),
        (["old.csv", "new.csv", "-o", "new.csv"], "one of the files being read"),
        (["old.csv", "new.csv", "-o", "out.txt"], ".csv or .xlsx"),
        (["old.csv", "new.csv", "-o", "nowhere/out.csv"], "There is no folder"),
        (["old.csv", str(tickets_file("answers"))], "'text'"),
        (["old.csv", "new.csv", "--accept", "battery"], "as in 1,3=battery"),
        (["old.csv", "new.csv", "--accept", "1= "], "as in 1,3=battery"),
        (["old.csv", "new.csv", "--dismiss", "1-3"], "as in 2 or 2,4"),
        (["old.csv", "new.csv", "--accept", "1,2=a", "--dismiss", "2"], "Group 2 is named twice"),
        (["old.csv", "new.csv", "--dismiss", "9", "-o", "out.csv"], "no topic or lead 9"),
        (["old.csv", "new.csv", "--accept", "1=a", "--save-labelled", "a.xlsx"], "End its name in .csv"),
        (["old.csv", "new.csv", "--report", "out.pdf"], "End its name in .html"),
        (["old.csv", "new.csv", "--review", "old.csv"], "old.csv is not JSON"),
        (["old.csv", "new.csv", "--save-labelled", "out.csv"], "Give --accept or --review"),
        (["old.csv", "new.csv", "--accept", "1=a", "--save-labelled", "old.csv"], "files being read"),
        (
            ["old.csv", "new.csv", "--accept", "1=a", "--save-labelled", "a.csv", "-o", "./a.csv"],
            "two outputs",
        ),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(arguments, message):
    result = scan(*arguments)
    errors = [line for line in result.stderr.splitlines() if not line.startswith("Note")]
    assert result.exit_code != 0
    assert len(errors) == 1
    assert message in errors[0]
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "old.csv"]


def test_json_is_alone_on_standard_output_whatever_a_name_holds():
    read("old.csv")[:150].to_csv("old.csv", index=False)
    new, name = read("new.csv"), "é a=b"
    new["id"] += "\x1b[31m\x7f\u202e"
    new.to_csv("new.csv", index=False)
    more = ["--ignore", "status", "--accept", f"1={name}", "--report", "out.html", "--check"]
    result = scan("old.csv", "new.csv", "--json", *more)
    values = json.loads(result.stdout)
    assert values["candidates"][0]["label"] == name
    assert set(values["candidates"][0]["ids"]) < set(new["id"])
    assert {trial["label"] for trial in values["check"]} <= set(values["labelled"]["labels"])
    assert result.stdout.isascii()
    assert "Wrote out.html." in result.stderr
    assert result.exit_code == 0


def test_the_exit_code_is_3_until_every_candidate_is_decided():
    files = ["old.csv", "new.csv", "--ignore", "status", "--exit-code"]
    first = scan(*files, "--accept", "1=scam", "--save-review", "review.json")
    assert first.exit_code == 3
    assert "Accepted as 'scam'" in first.stdout
    assert "--accept 2=NAME or --dismiss 2" in first.stdout
    second = scan(*files, "--review", "review.json", "--dismiss", "2")
    assert second.exit_code == 0
    assert "Dismissed: 2" in second.stdout


def test_accepted_rows_are_added_to_the_labelled_file():
    decisions = ["--accept", "2=battery", "--dismiss", "1", "--save-labelled", "kept.csv", "-o", "out.csv"]
    assert "Wrote kept.csv." in scan("old.csv", "new.csv", "--ignore", "status", *decisions).stdout
    old, kept, out = read("old.csv"), read("kept.csv"), read("out.csv")
    pd.testing.assert_frame_equal(kept[: len(old)][list(old)], old)
    assert kept["id"][len(old) :].tolist() == out["id"][out["candidate"] == "2"].tolist()
    assert kept["tags"][len(old) :].str.contains("battery").all()


def test_a_failed_write_leaves_the_old_output_whole(monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half", encoding="utf-8")
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("earlier", encoding="utf-8")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert "No space left" in scan("old.csv", "new.csv", "-o", "out.csv").stderr
    assert [path.read_text(encoding="utf-8") for path in Path().glob("out*")] == ["earlier"]


@pytest.mark.usefixtures("catalogue_at_hand")
def test_banking_gives_up_its_intents_with_or_without_columns_that_say_nothing(tmp_path):
    aurocs = []
    for statuses in STATUSES.values():
        hidden = write_files(tmp_path, load_dataset("banking"), 0, statuses)
        scan("old.csv", "new.csv", "-o", "out.csv")
        out = pd.read_csv("out.csv")
        aurocs.append(metrics.auroc(hidden.any(axis=1), out["unknown_score"]))
        assert count_found(out, hidden) >= 2
    assert min(aurocs) >= 0.87
    assert np.ptp(aurocs) < 0.015


def test_the_sample_tickets_are_what_their_script_writes(tmp_path):
    shutil.copy(tickets_file("new").with_name("make_tickets.py"), tmp_path)
    subprocess.run([sys.executable, "make_tickets.py"], check=True)
    for part in ("labelled", "new", "answers"):
        pd.testing.assert_frame_equal(read(tickets_file(part).name), read(tickets_file(part)))
