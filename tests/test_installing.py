"""Machines unlike the developer's: read-only, short of disk or cores, or with an old Python."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from mlosr import InputError
from mlosr._core.compiling import compiled
from mlosr._core.files import write_atomically
from mlosr._core.threads import n_threads
from tests.conftest import ROOT, unavailable


def refuse_with(number):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    return refuse


def double(number):
    return 2 * number


def test_a_loop_is_cached_where_it_can_be_and_compiled_where_not(monkeypatch):
    assert compiled()(double).stats.cache_path is not None
    # Numba tries each folder by making a temporary file in it.
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse_with(errno.EROFS))
    uncached = compiled()(double)
    assert uncached.stats.cache_path is None
    assert uncached(21) == 42


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no CPU affinity")
def test_threads_follow_the_cpu_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert n_threads() == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize(
    ("number", "remedy"),
    [(errno.ENOSPC, "Free some space"), (errno.EACCES, "Close it"), (errno.EROFS, "Choose another path")],
)
def test_a_failed_write_gives_the_remedy_for_its_cause(tmp_path, monkeypatch, number, remedy):
    write_atomically(tmp_path / "out.csv", b"old")
    monkeypatch.setattr(Path, "write_bytes", refuse_with(number))
    with pytest.raises(InputError, match=rf"\({os.strerror(number)}\)\. {remedy}"):
        write_atomically(tmp_path / "out.csv", b"new")
    assert (tmp_path / "out.csv").read_bytes() == b"old"


def fake_python(path, version):
    """Runs -c as a Python of that version. Its `-m venv` keeps an existing interpreter, like the real one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"""#!/bin/sh
case "$1 $2" in
"-m venv") mkdir -p .venv/bin; [ -e .venv/bin/python ] || cp "$0" .venv/bin/python ;;
-c*) exec "{sys.executable}" -S -c "import sys; sys.version_info = {version}; $2" ;;
esac
""",
        encoding="utf-8",
    )
    path.chmod(0o755)
    return path


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for Python is a shell script")
def test_make_refuses_an_old_python_and_replaces_its_environment(tmp_path):
    if not shutil.which("make"):
        unavailable("needs make")
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old, new = fake_python(tmp_path / "old", (3, 9)), fake_python(tmp_path / "new", (3, 11))

    def make(python):
        command = ["make", ".venv/.ready", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert "needs Python 3.11 or later" in make(old).stderr
    assert not (tmp_path / ".venv").exists()
    kept = fake_python(tmp_path / ".venv" / "bin" / "python", (3, 9))
    assert make(new).returncode == 0
    assert kept.read_bytes() == new.read_bytes()
