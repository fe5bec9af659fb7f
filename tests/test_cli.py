import json
import re
import runpy
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from mlosr._core.locations import app_folder
from mlosr.cli import main
from mlosr.data.download import cache_folder, is_downloaded
from mlosr.data.reading import read_file
from mlosr.experiment.uploads import Upload, to_setting
from mlosr.io.options import ReadOptions
from mlosr.methods import detectors
from tests.data.local_server import serving_toy_set

MLOSR = [sys.executable, "-c", "from mlosr.cli import main; main()"]
HEADER = """@relation 'x: -C 2'
@attribute 猫 {0,1}
@attribute 'a, b' {0,1}
@attribute x real
@attribute z real
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    return CliRunner(**options).invoke(main, arguments, catch_exceptions=False)


def write(rows, header=HEADER):
    Path("pets.arff").write_text(f"{header}@data\n{rows}", encoding="utf-8")
    return "pets.arff"


def summary(*arguments):
    return json.loads(run("info", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    "command",
    [
        "info LONG",
        "info LONG.csv",
        "info LONG/pets.csv",
        "run LONG.json",
        "scan pets.arff LONG.csv -o taken.csv",
        "scan pets.arff pets.arff -o LONG.csv",
        "scan pets.arff pets.arff -o LONG/out.csv",
        "benchmark slan --datasets yeast -o LONG",
        "benchmark slan --datasets yeast --methods LONG.py:Mine -o out",
    ],
)
def test_a_path_that_the_system_refuses_is_explained(command):
    write("1,0,1,0")
    Path("taken.csv").touch()
    result = run(*command.replace("LONG", "a" * 300).split())
    assert result.exit_code != 0
    assert re.search(r"Error: .*a{300}", result.output)


def test_info_counts_rows_features_and_labels():
    result = summary(write("1,0,2.5,0\n1,1,?,3\n0,0,0,0"))
    assert (result["rows"], result["features"], result["labels"]) == (3, 2, {"猫": 2, "a, b": 1})
    assert "yeast: 2,417 rows, 103 features, 14 labels" in run("info", "yeast").stdout


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        (["--n-labels", "-1"], ["z"]),
        (["--labels", 'z, "a, b"'], ["z", "a, b"]),
        (["--labels", "z", "--labels", "x"], ["z", "x"]),
    ],
)
def test_info_takes_the_label_columns(options, labels):
    assert list(summary(write("1,0,1,0"), *options)["labels"]) == labels


@pytest.mark.parametrize("header", [HEADER, HEADER.replace("z real", "z {0,3,4}")], ids=["numbers", "frame"])
def test_the_digest_follows_content_and_not_storage(header):
    def digest_of(rows):
        return summary(write(rows, header))["digest"]

    original = digest_of("1,0,-0.0,0\n0,1,?,3")
    assert digest_of("{0 1,3 0}\n{3 3,1 1,2 -nan}") == original
    changed = ["1,0,1,0\n0,1,?,3", "1,1,0,0\n0,1,?,3", "1,0,0,0\n0,1,0,3", "1,0,0,0\n0,1,?,4"]
    assert len({original, *map(digest_of, changed)}) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "yeest"], "Did you mean yeast"),
        (["info", "pets.arff"], "line 7: the row has 2 values"),
        (["info", "pets.arff", "--n-labels", "six"], "not a valid integer"),
        (["info"], "Missing argument"),
        (["fetch"], "Pass --all"),
        (["fetch", "enorn"], "Use one of: .*enron"),
        (["run", "settings.json", "--data", "pets.arff"], "is for yeast, not for an upload"),
        (["run", "settings.json", "-o", "rows.xlsx"], r"End its name in \.csv"),
        (["run", "settings.json", "-o", "nowhere/rows.csv"], "There is no folder"),
        (["run", "settings.json", "--html", "out.html"], "either --part slan or --part lsmm"),
        (["lessons", "-o", "lessons.txt"], r"End its name in \.html"),
        (["benchmark", "slan", "--datasets", "discs", "--ignore", "x", "-o", "out"], "need a file"),
        (["app", "--port", "70000"], "not in the range"),
        (["app", "--detector", "absent:Mine"], "No module named 'absent'"),
        (["app", "--detector", "sklearn.svm:SVC"], "SVC has no score_samples"),
    ],
)
def test_an_error_is_one_line(arguments, message):
    write("1,0")
    Path("settings.json").write_text('{"version": 1, "data": {"name": "yeast"}}', encoding="utf-8")
    result = run(*arguments)
    assert result.exit_code != 0
    assert result.stdout == ""
    assert re.fullmatch(f"Error: .*{message}.*\n", result.stderr)


def test_info_shows_roles_and_notes():
    Path("a.csv").write_text("Export\nid;note;x;kind\n1;hi;1,5;a\n2;ho;2;b\n3;hi;3;A\n", encoding="utf-8")
    flags = ["--labels", "kind", "--text", "note", "--header", "--decimal", ","]
    result = summary("a.csv", *flags)
    assert [column["role"] for column in result["columns"]] == ["ignored", "text", "number", "tags"]
    assert result["labels"] == {"a": 2, "b": 1}
    shown = run("info", "a.csv", *flags).stdout
    assert "id (looks like an identifier)" in shown
    assert "Note: Skipped 1 line above the table" in shown
    assert "Use --labels kind" in run("info", "a.csv").stderr


def write_upload_and_its_settings():
    """The last row's labels are blank, which the app accepts and no option allows."""
    rows = "".join(f"{row / 7:.2f},{row % 2},{row % 3 // 2}\n" for row in range(60))
    content = f"x,a,b\n{rows}0.5,,\n".encode()
    upload = Upload("mine.csv", read_file(content, "mine.csv", ReadOptions(n_labels=-2), guess=True))
    data = {"name": "upload", "digest": upload.digest, "reading": to_setting(upload.reading.options)}
    settings = {"version": 1, "data": data, "split": {"unknown": []}}
    Path("mine.csv").write_bytes(content)
    Path("settings.json").write_text(json.dumps(settings), encoding="utf-8")
    return content


def test_run_reads_an_upload_as_the_app_did():
    write_upload_and_its_settings()
    run("run", "settings.json", "--data", "mine.csv", "--part", "lsmm", "-o", "rows.csv")
    n_test_rows = 61 - round(0.6 * 61)
    assert len(Path("rows.csv").read_text(encoding="utf-8").splitlines()) == 1 + n_test_rows


def test_run_never_writes_over_its_data():
    content = write_upload_and_its_settings()
    result = run("run", "settings.json", "--data", "mine.csv", "-o", "mine.csv")
    assert "one of the files being read" in result.stderr
    assert Path("mine.csv").read_bytes() == content


def test_benchmark_passes_on_a_warning_about_a_file():
    Path("a.csv").write_text("x,y,tags\n1.5,2,a\n2.5,3\n4.5,1,b\n", encoding="utf-8")
    result = run("benchmark", "lsmm", "--datasets", "a.csv", "-o", "out")
    assert result.stderr.startswith("Warning: 1 row ended early, first on line 3")


def test_a_console_that_lacks_a_character_gets_its_escape():
    result = run("info", write("1,0,0,0"), charset="cp1252")
    assert result.exit_code == 0
    assert r"\u732b" in result.stdout


def test_fetch_fills_the_cache_with_a_progress_bar(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with serving_toy_set(monkeypatch):
        result = run("fetch", "--all")
        assert is_downloaded("toy")
    assert (result.exit_code, result.stdout) == (0, f"toy: {cache_folder() / 'toy'}\n")
    assert "Downloading toy" in result.stderr
    assert "100%" in result.stderr


def test_fetch_goes_on_after_a_failure_and_then_fails(monkeypatch):
    with serving_toy_set(monkeypatch) as server:
        server.files.clear()
        result = run("fetch", "toy", "yeast")
    assert (result.exit_code, result.stdout) == (1, "yeast: built in\n")
    assert re.fullmatch(r"Error: toy could not be downloaded.*\n", result.stderr)


def test_the_app_is_private_by_default(monkeypatch):
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(runpy, "run_module", lambda *args, **kwargs: None)
    run("app")
    assert sys.argv == [
        "streamlit",
        "run",
        str(app_folder() / "app.py"),
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        "--server.showEmailPrompt=false",
    ]


def test_listening_everywhere_does_not_look_up_the_public_address(monkeypatch):
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(runpy, "run_module", lambda *args, **kwargs: None)
    run("app", "--address", "0.0.0.0")
    assert {"--server.address=0.0.0.0", "--browser.serverAddress=localhost"} < set(sys.argv)


def test_own_detectors_reach_the_app(monkeypatch):
    seen_by_the_app = []
    monkeypatch.setenv("MLOSR_DETECTORS", "")
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(runpy, "run_module", lambda *args, **kwargs: seen_by_the_app.extend(detectors()))
    Path("cli_detector.py").write_text("from sklearn.svm import OneClassSVM", encoding="utf-8")
    run("app", "--detector", "cli_detector:OneClassSVM", "--detector", "sklearn.neighbors:KernelDensity")
    assert seen_by_the_app[-2:] == ["own-OneClassSVM", "own-KernelDensity"]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_the_server_starts_from_any_folder_and_ends_with_mlosr():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = psutil.Popen([*MLOSR, "app", "--port", str(port), "--no-browser"], stdin=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not is_listening(port):
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)
        # On Windows a virtual environment's python is a launcher with one child.
        family = [process, *process.children(recursive=True)]
    finally:
        process.kill()
        process.wait()
    assert psutil.wait_procs(family, timeout=10)[1] == []
    assert not is_listening(port)
