"""Using the Scan page without a browser."""

from unittest import mock

import streamlit as st


def press(app, key):
    assert not app.button(key=key).click().run().exception
    return app


def choose(app, choice):
    return app.pills(key="scan_choice").set_value(choice).run()


def name(app, label):
    app.text_input(key="scan_name").set_value(label)
    return press(app, "give_name")


def statuses(app):
    return [cell.split("[")[1].strip("*]") for cell in app.table[0].value["Status"]]


def exports(app):
    app.session_state["scan_away"] = True
    return app.run()


def download(app, label):
    with mock.patch("streamlit.download_button", wraps=st.download_button) as offer:
        (button,) = (one for one in exports(app).download_button if one.label.startswith(label))
    (content,) = (call.args[1] for call in offer.call_args_list if call.args[0] == button.label)
    button.click().run()
    return content() if callable(content) else content


def load(app, content):
    (box,) = (one for one in exports(app).file_uploader if one.label == "Load a review file")
    box.upload("review.json", content)
    return exports(app)


def asks_before_leaving(app):
    return any('class="unsaved-decisions"' in one.proto.body for one in app.get("html"))
