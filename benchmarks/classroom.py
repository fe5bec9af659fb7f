"""Twenty visitors who move sliders for two minutes, on a server that this script starts on loopback.

They speak the browser's protocol without being browsers, as twenty of those would starve the server.
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import parse_qs

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from mlosr._core.cache import StageCache, caching
from mlosr.data.builtin import BUILT_IN
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.lsmm.run import run_lsmm
from mlosr.workbench.lsmm.view import sentences
from mlosr.workbench.settings import Settings
from mlosr.workbench.settings.links import from_query
from mlosr.workbench.shell import verdicts
from mlosr.workbench.slan.run import run_slan
from tests.browser import driver

CACHE_MB = 200
_THINKING_SECONDS = (2, 8)
_MOVES = {
    "slan": {"slan.tau": [0.5, 0.6, 0.7, 0.9], "slan.alpha": [0.02, 0.5, 2], "slan.mu0": [0.05, 0.2, 0.5]},
    "lsmm": {"knn.n_neighbors": [3, 5, 15], "lsmm.lambda1": [0.01, 1, 10]},
}


@dataclass
class Visitor:
    page: str
    settings: Settings
    waits: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    answer: str = ""
    query: str = ""
    widget_ids: dict[str, str] = field(default_factory=dict)

    def attend(self, address: str, until: float) -> None:
        chance = random.Random(self.settings["seed"])
        self.query = f"data.name={self.settings['data.name']}&seed={self.settings['seed']}"
        with connect(f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None) as socket:
            time.sleep(chance.uniform(0, _THINKING_SECONDS[1]))
            self._rerun(socket, {})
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
            return sentences.verdict("LSMM", lsmm.scores("euclidean"), lsmm.scores("learned"))
        run = run_slan(experiment)
        return verdicts.detection("SLAN", run.recognition(), run.problem.split.is_unknown)

    def _rerun(self, socket: ClientConnection, change: dict[str, float]) -> None:
        self.settings |= change
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        for name, value in change.items():
            widget = request.rerun_script.widget_states.widgets.add(id=self.widget_ids[name])
            if name in ("slan.tau", "knn.n_neighbors"):
                widget.double_array_value.data.append(value)
            else:
                widget.string_array_value.data.append(f"{value:g}")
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
        elif element.HasField("slider"):
            self.widget_ids[element.slider.id.rpartition("-")[2]] = element.slider.id
        elif element.HasField("exception") or (
            element.HasField("alert") and element.alert.format == element.alert.ERROR
        ):
            self.faults.append(str(element))
        elif element.markdown.body.startswith(("SLAN catches", "LSMM **")):
            self.answer = element.markdown.body


def hold_class(n_visitors: int, seconds: float) -> tuple[list[Visitor], list[int]]:
    """Everyone has their own seed, so no fit is shared. Also returns the server's bytes at each second."""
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
        driver.serve(MLOSR_CACHE_MB=str(CACHE_MB)) as (address, server),
        ThreadPoolExecutor(n_visitors) as pool,
    ):
        attending = [pool.submit(visitor.attend, address, time.monotonic() + seconds) for visitor in visitors]
        while not all(future.done() for future in attending):
            memory.append(psutil.Process(server.pid).memory_info().rss)
            time.sleep(1)
        for future in attending:
            future.result()
    with caching(StageCache(10**8)):
        for visitor in visitors:
            if visitor.answer != visitor.expected_answer():
                visitor.faults.append(f"was told {visitor.answer!r} under {visitor.settings}")
    return visitors, memory


def twenty_visitors() -> list[dict[str, str]]:
    visitors, memory = hold_class(20, 120)
    waits = [wait for visitor in visitors for wait in visitor.waits]
    quarters = ", ".join(f"{max(part) / 1e9:.2f}" for part in np.array_split(memory, 4))
    faults = sum(len(visitor.faults) for visitor in visitors)
    return [
        {
            "What": "Class of 20: errors, or another's results",
            "Goal": "none",
            "Measured": f"{faults} in {len(waits)} moves",
        },
        {
            "What": "Class of 20: wait for the server",
            "Goal": "",
            "Measured": f"median {np.median(waits):.2f} s, 95th percentile {np.quantile(waits, 0.95):.1f} s",
        },
        {
            "What": "Class of 20: peak memory by half minute",
            "Goal": "levels off",
            "Measured": f"{quarters} GB",
        },
    ]
