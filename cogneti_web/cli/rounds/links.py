"""A driver's two ways to Cogneti: this machine's database, or a server's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx
from pydantic import ValidationError

from cogneti_web.cli.common import database, local_project, remote
from monitor.errors import CognetiError
from monitor.protocol.driver import Link, UnreachableError
from monitor.protocol.exchange import Attempt, Begin, Order

if TYPE_CHECKING:
    from monitor.models import Project


@contextmanager
def link_to(*, url: str, token: str, project: str) -> Iterator[Link]:
    if url:
        yield _Remote(*remote(url, token))
        return
    with database():
        yield _Local(local_project(project, token))


@dataclass
class _Local:
    project: "Project"

    def begin(self, begin: Begin) -> Order:
        from monitor.protocol.runs import run_begin

        return run_begin(project=self.project, begin=begin)

    def advance(self, session: str, attempt: Attempt | None) -> Order:
        from django.db import InterfaceError, OperationalError, connection

        from cogneti_web.stack.database import revive
        from monitor.protocol.runs import run_advance

        try:
            if not (found := self.project.sessions.filter(key=session).first()):
                raise CognetiError(f"the run {session} has been deleted")
            return run_advance(session=found, attempt=attempt)
        except (OperationalError, InterfaceError) as error:
            revive()
            raise UnreachableError("the database is unavailable") from error
        finally:
            connection.close()  # A round can outlast it.


@dataclass
class _Remote:
    url: str
    token: str

    def begin(self, begin: Begin) -> Order:
        return self._post("runs", begin.model_dump())

    def advance(self, session: str, attempt: Attempt | None) -> Order:
        return self._post(f"runs/{session}", {"attempt": attempt and attempt.model_dump()})

    def _post(self, path: str, body: object) -> Order:
        headers = {"Authorization": f"Bearer {self.token}"}
        try:
            reply = httpx.post(f"{self.url}/api/v1/{path}", json=body, headers=headers, timeout=60)
        except (httpx.TransportError, httpx.InvalidURL) as error:
            raise UnreachableError(f"{self.url} does not answer ({error})") from error
        if reply.status_code in (429, 502, 503, 504):
            raise UnreachableError(f"{self.url} answered {reply.status_code}")
        try:
            return Order.model_validate_json(reply.content)
        except ValidationError as error:
            said = " ".join(reply.text.split())[:200]
            raise CognetiError(f"{self.url} answered {reply.status_code}: {said}") from error
