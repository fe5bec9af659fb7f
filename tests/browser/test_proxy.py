"""The manual's recipe for nginx, and what it says of uploads."""

import shutil
import subprocess
import sys

import pytest

from mlosr.data.samples import tickets_file
from tests.browser import driver
from tests.conftest import ROOT, unavailable

RECIPE = (ROOT / "docs" / "examples" / "nginx.conf").read_text(encoding="utf-8")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
SPOOLS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def proxy(server, tmp_path):
    if not NGINX or sys.platform == "win32":
        unavailable("needs nginx")
    port = driver.free_port()
    (tmp_path / "spool").mkdir()
    paths = "".join(f"{kind}_temp_path {tmp_path / 'spool'};" for kind in SPOOLS)
    site = RECIPE.replace("http://127.0.0.1:8501", server)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} "
        f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port};\n{site} }} }}",
        encoding="utf-8",
    )
    process = subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors.log"])
    with driver.listening_on(port, process):
        # Streamlit lets the origins localhost and 127.0.0.1 through whatever the Host header says.
        yield f"http://class.localhost:{port}"


def test_the_app_and_a_large_upload_work_through_nginx_and_nothing_is_spooled(tab, proxy, tmp_path):
    header, rows = tickets_file("labelled").read_bytes().split(b"\n", 1)
    untouched = (tmp_path / "spool").stat().st_mtime_ns
    page = driver.load(tab, f"{proxy}/data?data.name=upload")
    driver.upload(
        page, "labelled", "mine.csv", header + b"\n" + rows.replace(b"closed", b" " * 2500 + b"closed")
    )
    assert "600" in driver.table(page, "statistics")
    assert (tmp_path / "spool").stat().st_mtime_ns == untouched
    assert "temporary file" not in (tmp_path / "errors.log").read_text(encoding="utf-8")
