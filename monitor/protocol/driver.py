"""The loop of `cogneti rounds run`. Cogneti holds the state, so either side may crash."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from monitor.cleaning.values import clean_text
from monitor.lib.errors import CognetiError, UnreachableError
from monitor.lib.files import write_atomically
from monitor.lib.wording import counted
from monitor.protocol.command import Agent
from monitor.protocol.exchange import Attempt, Begin, Order

POLL_SECONDS = 1.0


class Link(Protocol):
    def begin(self, begin: Begin) -> Order: ...

    def advance(self, session: str, attempt: Attempt | None) -> Order: ...


@dataclass
class Driver:
    link: Link
    agent: Agent
    spool: Path  # Holds a reply until Cogneti has it, so that a crash here loses no round.
    tell: Callable[[str], None]

    def drive(self, begin: Begin) -> Order:
        self.agent.end_orphan()
        order = self.link.begin(begin)
        self.tell(f"{'Resuming' if order.round else 'Starting'} {order.session}.")
        while order.action != "finish":
            if order.action == "give_up":
                raise CognetiError(f"{order.prompt}; run the same command again to resume")
            order = self._wait(order) if order.action == "wait" else self._round(begin.task, order)
        return order

    def _round(self, task: str, order: Order) -> Order:
        number = order.round + 1
        spooled = self.spool / f"{order.session}.json"
        if not spooled.exists():
            self.tell(f"Round {number} is running.")
            variables = {"COGNETI_RUN": order.session, "COGNETI_ROUND": str(number)}
            reply, failure = self.agent.call(f"{task}\n\n{order.prompt}", variables)
            if failure:
                self.tell(f"The agent {failure}.")
            reply = clean_text(reply)
            attempt = Attempt(id=uuid4().hex, round=number, reply=reply, crashed=bool(failure))
            write_atomically(spooled, attempt.model_dump_json())
        after = self._advance(order.session, Attempt.model_validate_json(spooled.read_bytes()))
        spooled.unlink()
        if after.round > order.round:
            self.tell(f"Round {after.round}: {counted(after.last_findings, 'finding')}.")
        elif after.action != "finish":
            self.tell(f"Round {number} has no readable report yet.")
        return after

    def _wait(self, order: Order) -> Order:
        self.tell("Paused by an operator.")
        while order.action == "wait":
            time.sleep(POLL_SECONDS)
            order = self._advance(order.session, None)
        return order

    def _advance(self, session: str, attempt: Attempt | None) -> Order:
        told = False
        while True:
            try:
                return self.link.advance(session, attempt)
            except UnreachableError as error:
                if not told:
                    self.tell(f"Waiting for Cogneti: {error}")
                told = True
                time.sleep(POLL_SECONDS)
