"""The switch that compares texts by meaning."""

import json
import shutil
import sys

from mlosr.data import download
from mlosr.data.encoders import minilm
from tests.app.driver import scores

WORDS = {"data.name": "tickets", "data.sample": "200", "lsmm.max_iter": "3"}
MEANING = WORDS | {"features.encoder": "true"}


def has_switch(app):
    return "features.encoder" in [toggle.key for toggle in app.toggle]


def test_only_data_with_text_has_the_switch(visit):
    assert has_switch(visit("data", WORDS))
    numbers = visit("data", {"data.name": "discs", "features.encoder": "true"})
    assert not has_switch(numbers)
    assert not numbers.warning


def test_a_link_downloads_nothing_until_the_button_is_pressed(visit, minilm_folder, monkeypatch):
    def fetch():
        return shutil.copytree(minilm_folder, download.cache_folder() / "minilm", dirs_exist_ok=True)

    monkeypatch.setattr(minilm, "fetch", fetch)
    by_words = scores(visit("slan", WORDS), "classification")
    app = visit("slan", MEANING)
    assert not minilm.FILES.is_downloaded()
    assert scores(app, "classification") == by_words
    assert any("by words alone" in warning.value for warning in app.main.warning)

    next(button for button in app.button if button.label == "Download it (24 MB)").click().run()
    assert scores(app, "classification") != by_words
    assert not any("by words alone" in warning.value for warning in app.warning)


def test_offline_the_page_works_by_words_and_says_what_to_do(visit, minilm_folder, offline_hub):
    app = visit("slan", MEANING)
    next(button for button in app.button if "24 MB" in button.label).click().run()
    assert "mlosr fetch minilm" in app.warning[0].value
    assert scores(app, "classification")


def test_without_the_extra_the_page_works_by_words_and_says_what_to_do(visit, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    app = visit("slan", MEANING)
    assert "pip install" in app.warning[0].value
    assert scores(app, "classification")


def test_charts_of_features_show_words_and_tell_the_share_of_meaning(visit, minilm_at_hand):
    for app in (
        visit("lsmm", MEANING | {"view.lsmm": "features"}),
        visit("inspect_rows", MEANING | {"view.inspect": "rebuilt"}),
    ):
        assert any("which has no bars" in caption.value for caption in app.caption)
        layout = json.loads(app.get("plotly_chart")[-1].spec)["layout"]
        names = layout["xaxis"].get("ticktext") or layout["yaxis"]["ticktext"]
        assert len(names) >= 10
        assert not any(name.startswith("meaning ") for name in names)
