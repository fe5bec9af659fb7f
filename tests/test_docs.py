"""Every example in the README and the manual runs, and every link in them leads somewhere."""

import re
import runpy
import shlex
import shutil
import sys
from urllib.parse import parse_qs

import pandas as pd
import pytest
from click.testing import CliRunner

from docs import make_api, make_results
from mlosr import load_dataset
from mlosr.cli import main
from mlosr.experiment.settings.links import from_query
from tests.conftest import ROOT

DOCUMENTS = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "sample_data" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


def examples(language):
    return [
        pytest.param(block, id=f"{path.name}-{number}")
        for path, text in DOCUMENTS.items()
        for number, block in enumerate(blocks(text, language), start=1)
    ]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, catalogue_at_hand):
    """A checkout's examples, and the files that the manual asks its reader to imagine."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    tickets = pd.read_csv("sample_data/synthetic_tickets_labelled.csv")
    tickets.to_excel("tickets.xlsx", sheet_name="March", index=False)
    tickets[["text", "tags"]][:200].to_csv("mine.csv", index=False)
    discs = load_dataset("discs", n_rows=100)
    pd.DataFrame(discs.X).join(pd.DataFrame(discs.Y, columns=discs.label_names)).to_excel(
        "mine.xlsx", index=False
    )
    (tmp_path / "music.arff").write_text(
        "@relation 'music: -C 2'\n@attribute calm {0,1}\n@attribute sad {0,1}\n@attribute tempo numeric\n"
        "@data\n1,0,60\n0,1,72\n1,1,55\n",
        encoding="utf-8",
    )


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_runs_on_its_own_and_gives_what_it_says(code):
    names = {}
    exec(code, names)
    for expression, promised in re.findall(r'^(?:print\()?(.+?)\)?  # ("\w+"|[\d.]+)$', code, re.MULTILINE):
        assert eval(expression, names) == eval(promised)


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("script", examples("sh"))
def test_the_commands_of_an_example_succeed(script, monkeypatch):
    """`mlosr app` goes as far as handing over to Streamlit: the browser tests start servers."""
    monkeypatch.setattr(runpy, "run_module", lambda *arguments, **options: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setenv("MLOSR_DETECTORS", "")
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    for program, *arguments in (shlex.split(line, comments=True) for line in script.splitlines()):
        if program == "mlosr":
            jobs = ["--jobs", "1"] * (arguments[0] == "benchmark")
            result = CliRunner().invoke(main, arguments + jobs)
            assert result.exit_code == 0, result.output
        elif program == "make":
            assert set(arguments) <= set(targets)
        else:
            assert program in ("pip", "pytest")


@pytest.mark.parametrize("settings", examples("json"))
def test_an_example_of_settings_runs(settings, tmp_path):
    (tmp_path / "settings.json").write_text(settings, encoding="utf-8")
    result = CliRunner().invoke(main, ["run", str(tmp_path / "settings.json"), "--part", "slan"])
    assert "auroc" in result.output


def test_the_apps_addresses_hold_valid_settings():
    queries = re.findall(r"/\w*\?(v=1[^\s)]*)", "".join(DOCUMENTS.values()))
    assert len(queries) > 10
    assert [mistake for query in queries for mistake in from_query(parse_qs(query))[1]] == []


def test_the_measuring_scripts_exist():
    modules = set(re.findall(r"python -m ((?:benchmarks|docs)\.\w+)", "".join(DOCUMENTS.values())))
    assert modules
    assert [name for name in modules if not (ROOT / f"{name.replace('.', '/')}.py").is_file()] == []


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_links_lead_to_a_file_and_a_heading(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", DOCUMENTS[path]):
        target = (path.parent / file).resolve() if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", DOCUMENTS[target], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_the_reference_is_that_of_the_docstrings():
    assert DOCUMENTS[make_api.PATH] == make_api.reference(), "run `make api`"


def test_the_tables_of_results_are_those_of_the_stored_run():
    manual = DOCUMENTS[make_results.PATH]
    assert manual == make_results.with_stored_tables(manual)
