"""Times a piece of work in a fresh process, on the checkout's code or on that of the last release.

The work is given by a function at the top level of a benchmark module. It prepares the inputs, untimed, and
returns the call to time. Its module is always the checkout's, so at its top it may import only what both
versions have. Where a name has moved, the function can ask `IS_RELEASED` which import to make.
"""

import importlib
import io
import os
import pickle
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

COMMIT = "924a13c"
CHECKOUT = Path(__file__).resolve().parents[1]
_RELEASE = CHECKOUT / "build" / f"release-{COMMIT}"
IS_RELEASED = str(_RELEASE) in sys.path
"""Whether this process runs the released code."""

Work = Callable[..., Callable[[], Any]]


class Measurement(NamedTuple):
    """What the timed call took, and what it returned."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """The whole process's, with its libraries and inputs."""
    result: Any

    def __str__(self) -> str:
        places = 2 if self.seconds < 10 else 0
        return (
            f"{self.seconds:.{places}f} s ({self.cpu_seconds:.{places}f} s of CPU) "
            f"and {self.peak_bytes / 1e9:.1f} GB"
        )


def measure(work: Work, *arguments: Any, released: bool = False) -> Measurement:
    """Times `work(*arguments)()`. The arguments and the result are pickled, so keep them plain."""
    folders = [released_code(), CHECKOUT] if released else [CHECKOUT]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    # A module that was run with -m calls itself __main__, and only its spec has its name.
    module = work.__globals__["__spec__"].name
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "call.pickle")
        file.write_bytes(pickle.dumps((module, work.__name__, arguments)))
        # -P keeps the working folder, which is usually the checkout, off the front of the path.
        command = [sys.executable, "-P", "-m", "benchmarks.release", str(file)]
        # The system's own count of the peak would include this process's, which a child inherits.
        with psutil.Popen(command, env=environment) as child:
            peak = 0
            with suppress(psutil.NoSuchProcess):
                while child.poll() is None:
                    peak = max(peak, child.memory_info().rss)
                    time.sleep(0.02)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        seconds, cpu_seconds, result = pickle.loads(file.read_bytes())
    return Measurement(seconds, cpu_seconds, peak, result)


def measure_both(work: Work, *arguments: Any) -> tuple[Measurement, Measurement]:
    """The checkout's measurement, and then the release's."""
    return measure(work, *arguments), measure(work, *arguments, released=True)


def released_code() -> Path:
    """The folder of the released package and its app, which is unpacked on first use."""
    if not _RELEASE.exists():
        command = ["git", "archive", COMMIT, "mlosr", "sample_data", "pages", "app.py"]
        archive = subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout
        unfinished = _RELEASE.with_suffix(".part")
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(unfinished, filter="data")
        (unfinished / ".gitignore").write_text("*\n")
        unfinished.rename(_RELEASE)
    return _RELEASE


def _run(file: Path) -> None:
    module, name, arguments = pickle.loads(file.read_bytes())
    call = getattr(importlib.import_module(module), name)(*arguments)
    started, cpu_started = time.perf_counter(), time.process_time()
    result = call()
    file.write_bytes(pickle.dumps((time.perf_counter() - started, time.process_time() - cpu_started, result)))


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
