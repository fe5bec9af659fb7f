"""Who may import what, where the check of the package's layers cannot see it."""

import ast
import subprocess
import sys

from tests.conftest import ROOT


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield from f"{getattr(node, 'module', '')}.{alias.name}".split(".")


def test_the_library_and_the_command_load_neither_streamlit_nor_plotly():
    script = "import sys, mlosr.cli; from mlosr import *; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_nothing_imports_from_a_test_module():
    paths = [path for folder in ("tests", "benchmarks", "docs") for path in (ROOT / folder).rglob("*.py")]
    test_modules = {path.stem for path in paths if path.stem.startswith("test_")}
    importers = [str(path.relative_to(ROOT)) for path in paths if test_modules & {*imported_names(path)}]
    assert importers == [], "move what they share to a module whose name does not begin with test_"
