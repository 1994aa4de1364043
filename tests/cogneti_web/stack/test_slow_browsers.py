"""Browsers that have stopped reading, as when a laptop's lid is closed."""

import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from monitor import live
from tests.support.events import healthy
from tests.support.site import Page

DOWNLOADS = 24  # More than a web process has connections to Postgres.
HINTS = 400
LONG_IDS = range(10**17, 10**17 + 200)


def narrow_connection(url):
    """One that a few kilobytes fill."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    connection.connect(("127.0.0.1", urlsplit(url).port))
    return connection


def test_stalled_browsers_hold_up_neither_hooks_nor_other_browsers(up, project):
    site = up.site
    with ExitStack() as stack:
        opening = site.socket(sock=narrow_connection(site.url), max_queue=1, compression=None)
        stalled = stack.enter_context(opening)
        for _ in range(DOWNLOADS):
            download = stack.enter_context(narrow_connection(site.url))
            download.sendall(
                b"GET /static/plotly/plotly.min.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
            )
            assert b" 200 " in download.recv(20)
        for _ in range(HINTS):
            live.changed(project.pk, "facts", LONG_IDS)

        for event in healthy(20):
            assert site.send("s1", event)["accepted"] == 1
        with Page(site) as page:
            assert page.hears_from(site)

        heard = 0
        with suppress(TimeoutError):
            while stalled.recv(2):
                heard += 1
    assert 0 < heard < HINTS, "what a browser does not read must be dropped, not hoarded"
