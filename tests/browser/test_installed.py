"""The app as a user installs it, run from another folder."""

import subprocess
import sys

from tests.browser import driver
from tests.conftest import ROOT, unavailable


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


def test_a_copy_from_git_has_every_file_of_the_package_and_the_app(tmp_path):
    if not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    pip("install", "--no-compile", f"git+{ROOT.as_uri()}", "--target", str(tmp_path))
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD"]
    app = ["app.py", "pages", "sample_data", ".streamlit/config.toml"]
    for paths, place in (["mlosr"], tmp_path), (app, tmp_path / "mlosr" / "_app"):
        files = subprocess.check_output([*listing, *paths], cwd=ROOT, text=True).splitlines()
        assert len(files) > len(paths)
        assert [file for file in files if not (place / file).is_file()] == []


def test_a_wheel_serves_its_pages_and_sample_data(tab, tmp_path):
    pip("wheel", str(ROOT), "--wheel-dir", str(tmp_path))
    target = tmp_path / "installed"
    pip("install", "--no-compile", str(next(tmp_path.glob("*.whl"))), "--target", str(target))
    assert (target / "mlosr" / "_app" / ".streamlit" / "config.toml").is_file()

    launch = f"import mlosr.cli; assert mlosr.cli.__file__.startswith({str(target)!r}); mlosr.cli.main()"
    command = [sys.executable, "-c", launch, "app", "--no-browser", "--port"]
    # This page fits nothing, and need not wait while a new copy compiles its solvers.
    with driver.serve(command, tmp_path, PYTHONPATH=str(target), NUMBA_DISABLE_JIT="1") as (address, _):
        page = driver.load(tab, f"{address}/data?data.name=yeast")
        assert "2,417" in driver.table(page, "statistics")
