"""No command passes a file's control characters on to the terminal."""

import re
import warnings

import click
import pandas as pd
import pytest
from click.testing import CliRunner

from mlosr import InputError
from mlosr._core.progress import report
from mlosr.cli import main
from mlosr.cli.console import progress_bar
from mlosr.data.samples import tickets_file

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b\u202e"


def printed(*arguments):
    output = CliRunner().invoke(main, arguments, color=True, catch_exceptions=False).output
    assert not re.search("[\x1b\x07\x9b\u202e]", output)
    return output


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_scan_and_info_spell_out_escapes_in_candidates_labels_and_columns():
    for kind in ("labelled", "new"):
        tickets = pd.read_csv(tickets_file(kind))
        words = {word: tickets["text"].str.contains(word).astype(int) for word in ("battery", "scam", "the")}
        table = pd.DataFrame(words).add_suffix(f"{ESCAPES}!").assign(length=tickets["text"].str.len())
        if kind == "labelled":
            table["tags"] = "x" + ESCAPES[:1] + tickets["tags"]
        table.to_csv(f"{kind}.csv", index=False)
    assert re.search(
        r"(Topic|Lead) 1.*(battery|scam)\\x1b\]0",
        printed("scan", "labelled.csv", "new.csv", "--labels=tags"),
    )
    assert r"x\x1bbilling" in printed("info", "labelled.csv", "--labels=tags")


@pytest.mark.parametrize("command", [["info"], ["run"], ["fetch"], ["scan", "--blank-is-new"]], ids=str)
def test_a_files_name_is_spelt_out_in_errors(command):
    assert r"\x1b" in printed(*command, f"missing{ESCAPES}.csv")


@pytest.mark.filterwarnings("default::UserWarning")
@pytest.mark.parametrize("kind", [InputError, click.ClickException, click.UsageError, UserWarning])
def test_any_error_or_warning_is_spelt_out(monkeypatch, kind):
    @click.command()
    def complain():
        if kind is not UserWarning:
            raise kind(ESCAPES)
        warnings.warn(ESCAPES, stacklevel=1)

    monkeypatch.setitem(main.commands, "complain", complain)
    assert r"\x1b]0;title\x07\x1b[2J\x9b\u202e" in printed("complain")


def test_the_progress_bar_spells_out_its_task(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar():
        report(f"Reading {ESCAPES}", 0.5)
    shown = capsys.readouterr().err
    assert r"Reading \x1b]0;title" in shown
    assert "\x1b]0" not in shown
