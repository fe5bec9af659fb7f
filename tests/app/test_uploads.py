import json
import runpy

import pytest
from click.testing import CliRunner

from mlosr._core.messages import Message, Remedy, worded
from mlosr.cli import main
from mlosr.data.reading import read_file
from mlosr.data.samples import tickets_file
from mlosr.experiment import Experiment, uploads
from mlosr.experiment.export.script import to_script
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.file import to_json
from mlosr.experiment.settings.links import to_query
from mlosr.io.options import ReadOptions
from mlosr.workbench.shell.reading_controls import LABELS_MENU, as_control
from tests.app.driver import (
    PAGES,
    assert_finished,
    assert_shows_its_result,
    give,
    go,
    scores,
    settings_of,
    words,
)
from tests.app.files import NUMBERS, TICKETS
from tests.conftest import ROOT
from tests.io.pictures import album, folder_of, zip_of


def link_of(app):
    return to_query(settings_of(app))


@pytest.mark.parametrize("content", [TICKETS, NUMBERS.encode("utf-16")], ids=["text", "numbers"])
def test_an_upload_works_on_every_page(visit, content):
    app = give(visit("data", {"data.name": "upload", "lsmm.max_iter": "2"}), content)
    for page in PAGES:
        assert_shows_its_result(go(app, page), page)


def test_a_link_shows_a_stranger_nothing_until_they_give_the_same_file(visit):
    owner = give(visit("data", {"data.name": "upload"}))
    owner.selectbox(key="data_column").set_value("status").run().selectbox(key="data_role").set_value(
        "ignored"
    ).run()
    owner.multiselect(key="split.unknown").set_value(["slow"]).run()
    owner.switch_page(str(ROOT / "pages" / "slan.py")).run()

    stranger = visit("slan", link_of(owner))
    assert "Give it the same file" in words(stranger.markdown)
    assert not stranger.get("bidi_component")
    assert scores(give(stranger), "classification") == scores(owner, "classification")
    assert not stranger.warning

    other = give(visit("slan", link_of(owner)), TICKETS.replace(b"Thanks", b"Cheers"))
    assert "not the data that the link was made with" in words(other.warning)


def test_two_visitors_with_the_same_content_each_see_their_own_files_name(visit):
    for name in ("first", "second"):
        app = give(visit("data", {"data.name": "upload", "split.unknown": "Gone"}), name=f"{name}.csv")
        assert f"{name} has no label 'Gone'" in words(app.warning)
        assert words(app.title) == f"Data: {name}.csv"


def test_a_bad_file_is_explained_and_can_be_corrected_or_replaced(visit):
    app = give(visit("data", {"data.name": "upload"}), b"")
    assert "mine.csv is empty" in words(app.error)
    app = give(app).selectbox(key="data_delimiter").set_value("|").run()
    assert app.error
    assert_shows_its_result(app.button(key="failed_forget").click().run(), "data")


def test_a_host_can_turn_uploads_off(visit, monkeypatch):
    monkeypatch.setenv("MLOSR_UPLOADS", "off")
    asked, scan = visit("slan", {"data.name": "upload"}), visit("scan")
    assert "turned uploads off" in words(asked.error)
    assert not asked.file_uploader
    assert not scan.file_uploader
    assert_finished(scan)
    assert "of 300 rows" in words(scan.markdown)


@pytest.mark.parametrize("reading", ["labels=3", "path=1", "header", 'text=[["a"]]'])
def test_a_mistyped_way_of_reading_is_named(visit, reading):
    app = give(visit("data", {"data.name": "upload", "data.digest": "0", "data.reading": reading}))
    assert "no way to read a file" in words(app.error)


def test_the_command_line_and_the_script_take_the_file_in_place_of_the_upload(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_bytes(TICKETS)
    upload = uploads.Upload(
        "mine.csv", read_file(TICKETS, "mine.csv", ReadOptions(ignore=("status",)), guess=True)
    )
    named = {
        "data.name": "upload",
        "data.digest": upload.digest,
        "data.reading": uploads.to_setting(upload.reading.options),
    }
    experiment = Experiment.open(Settings(named), upload)
    (tmp_path / "script.py").write_text(to_script(experiment, "slan"), encoding="utf-8")
    (tmp_path / "settings.json").write_text(to_json(experiment.settings), encoding="utf-8")

    command = ["run", "settings.json", "--part", "slan", "--json"]
    assert "Give that file with --data" in CliRunner().invoke(main, command).stderr
    printed = json.loads(CliRunner().invoke(main, [*command, "--data", "mine.csv"]).stdout)
    assert runpy.run_path("script.py")["tables"]["recognition"]["SLAN"] == pytest.approx(
        printed["recognition"]["SLAN"]
    )


def test_a_zip_of_pictures_is_shown_scanned_and_rerun(visit, tmp_path, monkeypatch, offline_hub):
    files = album(["red", "green", "blue", "yellow"] * 15)
    app = give(visit("data", {"data.name": "upload"}), zip_of(files), "mine.zip")
    assert "is not here yet" in words(app.error)
    assert "Download it (88 MB)" in [button.label for button in app.button]
    app.selectbox(key="failed_encoder").select("colours").run()
    assert "colour and coarse layout, not objects" in words(app.markdown)
    settings = settings_of(app)
    app.switch_page(str(ROOT / "pages" / "scan.py")).run()
    give(app, zip_of(album(["red", "green"] * 10, 1, table=False)), "new.zip", box=1)
    assert "20 new rows" in words(app.markdown)
    assert_finished(app)

    monkeypatch.chdir(folder_of({"mine.zip": zip_of(files), "settings.json": to_json(settings)}, tmp_path))
    upload = uploads.Upload(
        "mine.zip", read_file(zip_of(files), "mine.zip", ReadOptions(encoder="colours"), guess=True)
    )
    experiment = Experiment.open(settings, upload)
    assert experiment.source.row_view == "photo"
    folder_of({"script.py": to_script(experiment, "slan")}, tmp_path)
    folder = str(folder_of(files, tmp_path / "unpacked"))
    result = CliRunner().invoke(main, ["run", "settings.json", "--part", "slan", "--json", "--data", folder])
    assert runpy.run_path("script.py")["tables"]["recognition"]["SLAN"] == pytest.approx(
        json.loads(result.stdout)["recognition"]["SLAN"]
    )


def test_the_scan_page_takes_one_file_with_blank_tags(visit):
    new = tickets_file("new").read_text(encoding="utf-8").splitlines()[1:]
    app = give(visit("scan"), TICKETS + "".join(f"{line},\n" for line in new).encode())
    assert "add your new file" in words(app.info)
    app.toggle(key="blank_is_new").set_value(True).run()
    assert "300 new rows" in words(app.markdown)
    assert_finished(app)
    assert "status" in words(app.warning)


def test_the_scan_page_warns_of_rows_that_tie_at_the_threshold(visit):
    new = b"T,2025-06-01,closed,my battery gets hot and swells,\n" * 40
    app = give(visit("scan", {"detect.false_alarms": "0.01"}), b"".join(TICKETS.splitlines(True)[:16]) + new)
    app.toggle(key="blank_is_new").set_value(True).run()
    assert "40 of the 40 new rows the same score" in words(app.warning)


def test_a_readers_message_names_the_control_that_mends_it(visit):
    app = give(visit("data", {"data.name": "upload"}), b"x,y\n1.5,2.5\n3.5,4.5\n")
    assert "Label columns" in app.error[0].value
    assert "--" not in app.error[0].value.replace("\\", "")


def test_a_cell_can_be_read_as_one_tag(visit):
    app = give(visit("data", {"data.name": "upload"}))
    assert "One tag a cell" in next(menu for menu in app.selectbox if menu.label == "Between tags").options


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({"decimal": ","}, " Use “Comma” under “Decimal mark”."),
        ({"header": False}, " Use “Data” under “First row”."),
        ({"sheet": None}, " Use “Sheet”."),
        ({"ignore": ["a (b)"]}, " Use “Read the column 'a (b)' as ignored”."),
        ({"n_labels": -6}, f" Use the last 6 columns under “{LABELS_MENU}”."),
        ({"n_labels": None}, ""),
        ({"tag_separator": ", "}, ""),
        ({"kernel_rank": "auto"}, ""),
    ],
)
def test_pages_name_only_the_controls_that_they_have(options, shown):
    assert worded(Message("It failed.", Remedy("use {}", **options)), as_control) == f"It failed.{shown}"


@pytest.mark.parametrize("name", ["Grade. Pass more", "pass header=True (--header) {}"])
def test_a_name_that_reads_like_advice_is_unchanged_on_the_page_and_the_command(visit, tmp_path, name):
    rows = "".join(f"{row},{row * row % 11},{'ab'[row % 2]};{'cd'[row % 3 // 2]}\n" for row in range(90))
    (path := tmp_path / "mine.csv").write_text(f"{name},size,tags\n{rows}")
    cause = f"Left out {name!r}, as it looks like an identifier."
    app = give(visit("data", {"data.name": "upload"}), path.read_bytes())
    assert f"{cause} Use “Read the column {name!r} as number” to keep it" in words(app.warning)
    printed = CliRunner().invoke(main, ["info", str(path)]).stderr
    assert f"{cause} Use --numeric '{name}' to keep it" in printed
