"""A driver's two ways to Cogneti: this machine's database, or a server's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cogneti_web.cli.common import database, local_project, remote
from monitor.hosts.api_client import ApiClient
from monitor.lib.errors import CognetiError, UnreachableError
from monitor.protocol.driver import Link
from monitor.protocol.exchange import Attempt, Begin, Order

if TYPE_CHECKING:
    from monitor.models import Project


@contextmanager
def link_to(*, url: str, token: str, project: str) -> Iterator[Link]:
    if url:
        yield _Remote(remote(url, token))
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
    client: ApiClient

    def begin(self, begin: Begin) -> Order:
        return self.client.ask("/api/v1/runs", Order.model_validate, begin.model_dump())

    def advance(self, session: str, attempt: Attempt | None) -> Order:
        body = {"attempt": attempt and attempt.model_dump()}
        return self.client.ask(f"/api/v1/runs/{session}", Order.model_validate, body)
