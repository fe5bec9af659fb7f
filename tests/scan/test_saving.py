"""No output replaces a file whose decisions or rows it lacks."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from mlosr import scan_files
from mlosr.cli import main
from mlosr.data.samples import tickets_file

SAVE = ["--save-review", "r.json", "--save-labelled", "kept.csv"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tickets_file("labelled"), "old.csv")
    shutil.copy(tickets_file("new"), "new.csv")
    pd.read_csv("new.csv")[:250].to_csv("later.csv", index=False)


def scan(*arguments, files=("old.csv", "new.csv")):
    return CliRunner().invoke(main, ["scan", *files, *arguments], catch_exceptions=False)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.usefixtures("shared_fits")
@pytest.mark.parametrize("outputs", [SAVE[:2], SAVE[2:], ["-o", "out.csv"], ["-o", "kept.csv"]])
@pytest.mark.parametrize("batch", ["new.csv", "later.csv"])
def test_a_second_scan_does_not_destroy_the_first_ones_work(outputs, batch):
    scan("--accept", "1=scam", *SAVE, "-o", "out.csv")
    before = contents()
    result = scan("--accept", "2=battery", *outputs, "--report", "report.html", files=("old.csv", batch))
    assert result.exit_code == 1
    assert "would be lost" in result.stderr
    assert contents() == before


def test_the_same_scan_can_run_again_and_a_loaded_review_is_added_to_in_place():
    for _ in range(2):
        assert scan("--accept", "1=scam", *SAVE, "-o", "out.csv").exit_code == 0
    assert scan("--review", "r.json", "--accept", "2=battery", *SAVE, "-o", "out.csv").exit_code == 0
    assert [group["label"] for group in json.loads(Path("r.json").read_bytes())["groups"]] == [
        "scam",
        "battery",
    ]
    assert len(pd.read_csv("kept.csv")) == 701


def test_one_review_file_holds_every_months_decisions():
    scan("--accept", "1=scam", "--save-review", "r.json")
    later = ("old.csv", "later.csv")
    assert scan("--review", "r.json", "--accept", "2=battery", *SAVE[:2], files=later).exit_code == 0
    assert list(scan_files(*later, review="r.json").accepted) == ["battery"]
    assert len(scan_files("old.csv", "new.csv", review="r.json").accepted["scam"]) == 59


def test_a_review_may_save_over_its_own_file_after_taking_a_row_back():
    review = scan_files("old.csv", "new.csv", ignore="status")
    review.accept(1, "scam")
    review.save_labelled("kept.csv")
    review.untick(review.accepted["scam"][0])
    review.save_labelled("kept.csv")
    assert len(pd.read_csv("kept.csv")) == 658


def test_a_file_that_is_no_review_is_not_replaced_by_one():
    Path("r.json").write_text('[{"text": "mine"}]', encoding="utf-8")
    assert "would be lost" in scan(*SAVE[:2]).stderr


def test_a_failed_output_says_which_were_written(monkeypatch):
    def fail_for_the_kept_file(path, target):
        if target.name == "kept.csv":
            raise OSError(13, "Permission denied")
        return path.rename(target)

    monkeypatch.setattr(Path, "replace", fail_for_the_kept_file)
    result = scan("--accept", "1=scam", *SAVE, "-o", "out.csv")
    assert "Written: r.json. Not written: kept.csv, out.csv." in result.stderr
