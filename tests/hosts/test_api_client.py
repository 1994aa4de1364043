import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from operator import itemgetter
from threading import Thread

import pytest

from monitor.hosts.api_client import ApiClient, NotSentError, UnknownTokenError, is_loopback
from monitor.lib.errors import CognetiError, UnreachableError
from tests.support.server import free_port


class Echo(BaseHTTPRequestHandler):
    """Answers with the status that the path ends in. A proxy is asked for a whole URL."""

    def do_GET(self):
        self.send_response(int(self.path[-3:]))
        self.end_headers()
        self.wfile.write(json.dumps({"asked": self.path}).encode())


@pytest.fixture
def proxy(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HTTP_PROXY", url)
        yield url
        server.shutdown()


def test_only_another_machine_is_reached_through_the_proxy(proxy):
    assert ApiClient(proxy).ask("/200", itemgetter("asked")) == "/200"
    remote = "http://cogneti.invalid"
    assert ApiClient(remote).ask("/200", itemgetter("asked")) == f"{remote}/200"


def test_this_machine_is_known_by_any_of_its_names():
    local = ["LOCALHOST", "app.localhost", "127.0.1.1", "[::1]", "0.0.0.0"]
    hosts = [*local, "localhost.example", "127.0.0.1.example", "192.0.2.1"]
    assert [host for host in hosts if is_loopback(f"https://{host}:7411")] == local


@pytest.mark.parametrize(
    ("status", "fault"), [(401, UnknownTokenError), (403, CognetiError), (503, UnreachableError)]
)
def test_a_refusal_tells_whether_to_try_again(proxy, status, fault):
    with pytest.raises(CognetiError) as raised:
        ApiClient(proxy, "cgn_token").ask(f"/{status}", itemgetter("asked"))
    assert raised.type is fault


def test_a_stopped_server_was_sent_nothing():
    with pytest.raises(NotSentError, match="does not answer"):
        ApiClient(f"http://127.0.0.1:{free_port()}").probe()
