"""Many visitors on one server."""

import asyncio
import gc
import tempfile
import weakref

import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit.delta_generator import DeltaGenerator

from mlosr._core.cache import WAITING, StageCache
from mlosr._core.fit_queue import FitQueue, Job
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr.workbench.shell import waiting
from tests.app.driver import assert_shows_its_result, give
from tests.app.files import NUMBERS, TICKETS


@pytest.fixture
def queue(monkeypatch):
    monkeypatch.setattr(waiting, "QUEUE", FitQueue(1, 4e9))
    return waiting.QUEUE


def test_a_visitor_who_has_to_wait_sees_their_place(visit, queue, monkeypatch):
    ahead, seen, draw = [Job(), Job()], [], DeltaGenerator.progress

    def watch(self, value, text):
        if "in line" in text:
            seen.append(text.split("number ")[1].split()[0])
            queue.leave(ahead.pop(0))
            if ahead:
                queue.ask(ahead[0])
        return draw(self, value, text)

    monkeypatch.setattr(DeltaGenerator, "progress", watch)
    for job in ahead:
        queue.ask(job)
    assert_shows_its_result(visit("slan", {"data.rows": "100", "seed": "4321"}), "slan")
    assert seen == ["2", "1"]


def test_a_slider_that_refits_nothing_needs_no_turn(visit, queue, monkeypatch):
    app = visit("slan", {"data.rows": "100"})
    monkeypatch.setattr(queue, "wait_for_turn", lambda *_: pytest.fail("queued"))
    app.session_state["slan.tau"] = 0.5
    assert_shows_its_result(app.run(), "slan")


def test_a_visitor_who_leaves_the_line_gives_up_their_place(queue):
    def leave(words, done):
        raise InterruptedError(words)

    queue.ask(Job())
    with pytest.raises(InterruptedError, match="number 1 in line"), waiting.queued(Job(), leave):
        report("Fitting")
    assert queue.ask(Job()) == 1


def test_a_fit_reserves_its_memory_and_waiting_for_anothers_result_holds_nothing(queue):
    with waiting.queued(job := Job(), lambda *_: None):
        check_memory("A fit", 3e9, "")
        report("Fitting")
        assert job.reserved_bytes == 3e9
        report(WAITING)
        assert queue.ask(Job(n_bytes=3e9)) == 0


def test_a_discarded_upload_is_freed_with_all_that_was_computed_from_it(visit):
    app = give(visit("data", {"data.name": "upload"}), TICKETS.replace(b"Thanks", b"Ta"))
    data = weakref.ref(app.session_state["_file_labelled"].last_reading.data)
    app = give(app, NUMBERS.encode())
    gc.collect()
    assert data() is None
    assert_shows_its_result(app, "data")


def test_the_cache_drops_one_owners_results_and_keeps_the_others():
    cache = StageCache(10**6)
    for owner in ("a", "b", None):
        cache.get(("stage", str(owner)), lambda: "x" * 1000, owner)
    before = cache.n_bytes
    cache.discard("a")
    assert [("stage", name) in cache for name in ("a", "b", "None")] == [False, True, True]
    assert cache.n_bytes == before * 2 / 3


def test_the_server_keeps_a_large_upload_in_memory(visit, monkeypatch):
    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
        yield b"a" * 3_000_000 + b"\r\n--x--\r\n"

    visit("data", {"data.name": "upload"})
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("written to disk"))
    parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=x"}), body())
    with asyncio.run(parser.parse())["file"].file as file:
        assert len(file.read()) == 3_000_000
