"""A class that moves sliders, on a server that this script starts on loopback.

They speak the browser's protocol without being browsers, as so many of those would starve the server.
"""

import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from urllib.parse import parse_qs

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from mlosr._core.cache import StageCache, caching
from mlosr.data.builtin import BUILT_IN
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.links import from_query
from mlosr.experiment.slan import run_slan
from mlosr.frames import verdicts
from mlosr.frames.lsmm import sentences
from tests.browser import driver

_THINKING_SECONDS = (2, 8)
_MOVES = {
    "slan": {"slan.tau": [0.5, 0.6, 0.7, 0.9], "slan.alpha": [0.02, 0.5, 2], "slan.mu0": [0.05, 0.2, 0.5]},
    "lsmm": {"knn.n_neighbors": [3, 5, 15], "lsmm.lambda1": [0.01, 1, 10]},
}

_HEAVY_JOBS = {
    "slan": "data.name=goemotions",
    "detect": "data.name=banking77",
    "lsmm": "data.name=digits&data.rows=5000&lsmm.max_iter=300&lsmm.n_components=192&lsmm.init=random",
}


@dataclass
class Visitor:
    page: str
    settings: Settings
    waits: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    first_wait: float = 0
    answer: str = ""
    query: str = ""
    sliders_id: str = ""

    def attend(self, address: str, until: float) -> None:
        chance = random.Random(self.settings["seed"])
        self.query = f"data.name={self.settings['data.name']}&seed={self.settings['seed']}"
        with _connected(address) as socket:
            started = time.perf_counter()
            self._rerun(socket, {})
            self.first_wait = time.perf_counter() - started
            while time.monotonic() < until:
                time.sleep(chance.uniform(*_THINKING_SECONDS))
                name = chance.choice(list(_MOVES[self.page]))
                started = time.perf_counter()
                self._rerun(socket, {name: chance.choice(_MOVES[self.page][name])})
                self.waits.append(time.perf_counter() - started)

    def expected_answer(self) -> str:
        experiment = Experiment.open(self.settings)
        if self.page == "lsmm":
            lsmm = run_lsmm(experiment)
            return sentences.verdict(
                "LSMM", lsmm.scores("euclidean"), lsmm.scores("learned"), experiment.settings
            )
        run = run_slan(experiment)
        return verdicts.detection("SLAN", run.recognition(), run.problem.split.is_unknown)

    def _rerun(self, socket: ClientConnection, change: dict[str, float]) -> None:
        self.settings |= change
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        for name, value in change.items():
            widget = request.rerun_script.widget_states.widgets.add(id=self.sliders_id)
            released = {"values": {name: value}, "turn": time.time()}
            widget.json_value = json.dumps({"released": {"value": released}})
        socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(socket.recv(timeout=120))
            self._read(message)
            if (
                message.HasField("script_finished")
                and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            ):
                break
        shown = from_query(parse_qs(self.query))[0]
        if any(shown[name] != self.settings[name] for name in ("data.name", "seed", *_MOVES[self.page])):
            self.faults.append(f"saw {shown} after choosing {self.settings}")

    def _read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        elif element.bidi_component.id.endswith(".live"):
            self.sliders_id = element.bidi_component.id
        elif element.bidi_component.id.endswith("-answer"):
            self.answer = json.loads(element.bidi_component.json)["frame"]["answer"]
        elif element.HasField("exception") or (
            element.HasField("alert") and element.alert.format == element.alert.ERROR
        ):
            self.faults.append(str(element))


def _connected(address: str) -> ClientConnection:
    return connect(
        f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None, open_timeout=60
    )


@contextmanager
def _warm_server() -> Iterator[tuple[str, psutil.Process]]:
    """A server that has finished starting, as the lecturer's has when the class arrives."""
    with driver.serve() as (address, server):
        process = psutil.Process(server.pid)
        Visitor("slan", Settings({"seed": 999})).attend(address, until=0)
        wait_until_idle(process)
        yield address, process


def wait_until_idle(process: psutil.Process) -> None:
    while process.cpu_percent(0.5) > 10:
        pass


def hold_class(n_visitors: int, seconds: float) -> tuple[list[Visitor], list[int]]:
    """The visitors, who arrive at once and share no fit, and the server's bytes at each second."""
    names = list(BUILT_IN)
    visitors = [
        Visitor(
            "lsmm" if seed % 4 == 3 else "slan",
            Settings({"data.name": names[seed % len(names)], "seed": seed}),
        )
        for seed in range(n_visitors)
    ]
    memory = []
    with (
        _warm_server() as (address, server),
        ThreadPoolExecutor(n_visitors) as pool,
    ):
        attending = [pool.submit(visitor.attend, address, time.monotonic() + seconds) for visitor in visitors]
        while not all(future.done() for future in attending):
            memory.append(server.memory_info().rss)
            time.sleep(1)
        for future in attending:
            future.result()
    with caching(StageCache(10**8)):
        for visitor in visitors:
            if not visitor.answer.startswith(visitor.expected_answer()):
                visitor.faults.append(f"was told {visitor.answer!r} under {visitor.settings}")
    return visitors, memory


def sixty_visitors() -> list[dict[str, str]]:
    visitors, memory = hold_class(60, 90)
    firsts, waits = [one.first_wait for one in visitors], [wait for one in visitors for wait in one.waits]
    rows = [
        ("first result", "all within 30 s", f"median {np.median(firsts):.1f} s, last {max(firsts):.1f} s"),
        (
            "later waits",
            "",
            f"median {np.median(waits):.1f} s, 95th percentile {np.quantile(waits, 0.95):.1f} s",
        ),
        (
            "errors, or another's results",
            "none",
            f"{sum(len(one.faults) for one in visitors)} in {len(waits)} moves",
        ),
        ("peak memory", "under 3 GB", f"{max(memory) / 1e9:.2f} GB"),
    ]
    return [
        {"What": f"Class of 60: {what}", "Goal": goal, "Measured": measured} for what, goal, measured in rows
    ]


def beside_a_heavy_job() -> list[dict[str, str]]:
    """One visitor opens fresh splits of the built-in sets, alone and while another runs a long fit."""

    def total_wait(address: str, seed: int) -> float:
        visitors = [
            Visitor(page, Settings({"data.name": name, "seed": seed}))
            for page, name in product(_MOVES, ("spectra", "digits", "yeast"))
        ]
        for visitor in visitors:
            visitor.attend(address, until=0)
        return sum(visitor.first_wait for visitor in visitors)

    rows = []
    with _warm_server() as (address, server):
        total_wait(address, 0)
        alone = np.mean([total_wait(address, seed) for seed in (1, 2)])
        for seed, (page, query) in enumerate(_HEAVY_JOBS.items(), start=3):
            with _connected(address) as socket:
                request = BackMsg()
                request.rerun_script.page_name, request.rerun_script.query_string = page, query
                socket.send(request.SerializeToString())
                time.sleep(5)
                beside = total_wait(address, seed)
            left = time.perf_counter()
            wait_until_idle(server)
            rows.append(
                {
                    "What": f"Six fits beside /{page}?{query}",
                    "Goal": "at most twice as long",
                    "Measured": f"{beside:.1f} s against {alone:.1f} s alone; "
                    f"idle within {time.perf_counter() - left:.1f} s of the visitor leaving",
                }
            )
    return rows
