"""A web server on loopback that stands in for the catalogue's hosts."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from mlosr.data.catalogue import CATALOGUE, RemoteFile

FILES = {
    "toy.arff": b"@attribute x numeric\n@attribute y {0,1}\n@data\n" + b"0.123456789,1\n" * 5000,
    "toy.xml": b'<labels><label name="y"/></labels>',
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.requested.append(name)
        if self.server.statuses:
            self.send_error(self.server.statuses.pop(0))
            return
        content = self.server.files.get(name)
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: self.server.hang_up_after])

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *args):
        pass


@contextmanager
def serving_toy_set(monkeypatch):
    """Leaves one set, toy, in the catalogue, so that no test can reach a real address."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.requested, server.hang_up_after = dict(FILES), [], None
        server.statuses, server.pauses = [], []
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=server.pauses.append))
        server.url = f"http://127.0.0.1:{server.server_port}"
        files = tuple(
            RemoteFile(name, f"{server.url}/{name}", hashlib.sha256(content).hexdigest(), len(content))
            for name, content in FILES.items()
        )
        toy = replace(CATALOGUE["emotions"], n_rows=5000, n_features=1, n_labels=1, files=files)
        for name in list(CATALOGUE)[::-1]:
            monkeypatch.delitem(CATALOGUE, name)
        monkeypatch.setitem(CATALOGUE, "toy", toy)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
