"""A running installation, as agents and browsers see it."""

import json
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from uuid import uuid4

import httpx
import psycopg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.programs import eventually


@dataclass
class Site:
    url: str
    dsn: str
    token: str  # An operator's.
    cookie: str

    def __post_init__(self):
        self.http = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {self.token}"},
            limits=httpx.Limits(max_keepalive_connections=100),
            timeout=60,
            trust_env=False,
        )

    def send(self, session, *events):
        batch = [{"session": session, **event} for event in events]
        return self.http.post("/events", json={"events": batch}).raise_for_status().json()

    def rows(self, query, *values):
        with psycopg.connect(self.dsn) as connection:
            return connection.execute(query, values).fetchall()

    def socket(self, **options):
        return connect(
            f"{self.url.replace('http', 'ws')}/ws/",
            origin=self.url,
            additional_headers={"Cookie": self.cookie},
            proxy=None,
            open_timeout=60,
            **options,
        )


class Page(ExitStack):
    """Does with its websocket what the console does: pings, and reconnects when it is closed."""

    def __init__(self, site):
        super().__init__()
        self._site = site
        self._connect()

    def hears_from(self, site, seconds=30):
        """Whether it is told of an event that is sent to `site`."""
        self._socket.send('{"type": "ping"}')
        while self._next(60)["type"] != "pong":
            pass
        site.send(key := uuid4().hex, {"type": "prompt", "text": "Hello"})
        [(session,)] = site.rows("SELECT id FROM monitor_session WHERE key = %s", key)
        with suppress(TimeoutError):
            while session not in self._next(seconds).get("ids", []):
                pass
            return True
        return False

    def await_updates(self):
        def is_live():
            try:
                return self.hears_from(self._site, seconds=3)
            except ConnectionClosed:
                self._connect()

        eventually(is_live, 90)

    def _next(self, seconds):
        return json.loads(self._socket.recv(seconds))

    def _connect(self):
        self._socket = self.enter_context(self._site.socket(max_queue=None))
