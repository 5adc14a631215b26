import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from editor_agent.sources import fetcher


class Site(ThreadingHTTPServer):
    """A real server on loopback. Asked for whole addresses, it stands in for a proxy that forwards nothing."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.headers = {}, [], []

    def serve(self, path, body=b"", status=200, **headers):
        """`body` may be an iterator of bytes, which is sent as it comes and with no length."""
        self.pages[path] = status, {"Content_Type": "text/html"} | headers, body
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.headers.append(self.headers)
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            for part in [body] if isinstance(body, bytes | str) else body:
                self.wfile.write(part.encode() if isinstance(part, str) else part)

    def log_message(self, *_):
        pass


def running():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        fetcher._rules_of.cache_clear()  # ports are reused, and a site's rules are remembered by address
        yield server
        server.shutdown()
    fetcher._rules_of.cache_clear()


@pytest.fixture
def site():
    yield from running()


@pytest.fixture
def proxy(monkeypatch):
    for server in running():
        monkeypatch.setenv("http_proxy", server.url)
        yield server
