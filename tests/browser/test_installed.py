"""The app as a user installs it, run from another folder."""

import subprocess
import sys

import pytest

from tests.browser import driver
from tests.conftest import ROOT, unavailable


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_has_its_pages_and_sample_data(tab, tmp_path, source):
    if source == "wheel":
        pip("wheel", str(ROOT), "--wheel-dir", str(tmp_path))
        requirement = str(next(tmp_path.glob("*.whl")))
    elif (ROOT / ".git").exists():
        requirement = f"git+{ROOT.as_uri()}"
    else:
        unavailable("needs a git checkout")
    target = tmp_path / "installed"
    pip("install", requirement, "--target", str(target))
    assert (target / "mlosr" / "_app" / ".streamlit" / "config.toml").is_file()

    launch = f"import mlosr.cli; assert mlosr.cli.__file__.startswith({str(target)!r}); mlosr.cli.main()"
    command = [sys.executable, "-c", launch, "app", "--no-browser", "--port"]
    # This page fits nothing, and need not wait while a new copy compiles its solvers.
    with driver.serve(command, tmp_path, PYTHONPATH=str(target), NUMBA_DISABLE_JIT="1") as (address, _):
        page = driver.load(tab, f"{address}/data?data.name=yeast")
        assert "2,417" in driver.table(page, "statistics")
