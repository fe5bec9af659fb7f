"""The route at which a page asks for the frames of its sliders' other stops."""

import asyncio
import json
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from mlosr import SLAN, metrics
from mlosr._core.fit_queue import FitQueue, Job
from mlosr._core.progress import report
from mlosr.workbench.shell import looking_ahead
from mlosr.workbench.shell.waiting import CACHE
from tests.app.driver import give, go, press, sent
from tests.app.files import CLEAN, TICKETS
from tests.experiment import experiment

SMALL = {"data.name": "discs", "data.rows": "150"}


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    monkeypatch.setattr(looking_ahead, "QUEUE", FitQueue(1, 4e9))
    return looking_ahead.QUEUE


def ask(page, changes, has_left=False):
    async def receive():
        return {"type": "http.disconnect" if has_left else "http.request"}

    headers = [(b"frames-token", page["token"].encode()), (b"frames-key", page["key"].encode())]
    scope = {"type": "http", "headers": headers, "query_string": urlencode(page["values"] | changes).encode()}
    return asyncio.run(looking_ahead.ROUTE.endpoint(Request(scope, receive)))


def test_a_frame_made_ahead_is_the_librarys_answer_and_the_pages(visit):
    reply = ask(sent(visit("slan", SMALL), "answer"), {"slan.mu0": 0.5})
    problem = experiment({"data.name": "discs", "data.rows": 150}).problem
    scores = SLAN(mu0=0.5).fit(problem.X_train, problem.split.Y_train).unknown_score(problem.X_test)
    frame = json.loads(reply.body)
    assert frame["headline"] == pytest.approx(metrics.auroc(problem.split.is_unknown, scores))
    fits = CACHE.computed["slan.solver.solve"]
    assert sent(visit("slan", SMALL | {"slan.mu0": "0.5"}), "answer")["frame"] == frame
    assert CACHE.computed["slan.solver.solve"] == fits > 0


def test_only_the_page_that_was_told_the_token_gets_frames_and_only_while_it_holds_the_file(visit):
    app = give(visit("slan", {"data.name": "upload"}), CLEAN)
    own, stranger = sent(app, "answer"), sent(visit("slan", SMALL), "answer")
    assert ask(own, {"slan.beta": 1}).status_code == 200
    for token in ("", stranger["token"]):
        assert ask(own | {"token": token}, {"slan.beta": 1}).status_code == 404
    give(go(app, "data"), TICKETS)
    assert ask(own, {"slan.beta": 1}).status_code == 404


def test_a_value_off_the_slider_is_refused(visit):
    page = sent(visit("slan", SMALL), "answer")
    assert [ask(page, {"slan.beta": value}).status_code for value in (1e9, "high")] == [422, 422]


@pytest.mark.parametrize("cause", ["a visitor", "the pointer left"])
def test_it_gives_way(visit, queue, monkeypatch, cause):
    def endless(*_):
        if cause == "a visitor":
            assert queue.ask(Job()) == 0
        while True:
            report("Fitting")

    page = sent(visit("slan", SMALL), "answer")
    monkeypatch.setattr("mlosr.frames.slan.run_slan", endless)
    assert ask(page, {}, has_left=cause != "a visitor").status_code == 503
    assert queue.borrow(Job()) == (cause != "a visitor")


def test_it_is_off_on_large_data(visit, monkeypatch):
    monkeypatch.setattr("mlosr.frames._LARGE_TRAINING_ROWS", 10)
    page = sent(visit("slan", SMALL), "answer")
    assert page["isLarge"]
    assert ask(page, {}).status_code == 413


def test_a_pinned_run_stays_beside_runs_on_the_same_rows(visit):
    app = press(visit("slan", SMALL), "Pin this run")
    pinned = sent(app, "answer")["frame"]
    app.session_state["slan.mu0"] = 1.0
    page = sent(app.run(), "answer")
    assert page["earlier"]["frame"] == pinned != page["frame"]
    app.session_state["seed"] = 1
    assert sent(app.run(), "answer")["earlier"] is None
    app.session_state["seed"] = 0
    assert sent(press(app.run(), "Unpin"), "answer")["earlier"] is None
