"""Runs the simulated agents through the same gateway as real ones, and gives them a past."""

import logging
import time
from collections.abc import Iterator
from itertools import islice
from random import Random
from subprocess import CalledProcessError
from uuid import uuid4

from cogneti_web.demo import calibration, evidence, facts, history, lens, protocol, skills, stage
from cogneti_web.demo.scripts import TASKS, Script, explore
from monitor.lib.errors import CognetiError
from monitor.models import Origin, Project, Source
from monitor.oversight.settings import session_update

TICK_SECONDS = 1.5
HEAD_START_TICKS = 14
IDLE_TICKS = 20
# Each does nothing if it has been done. Calibration precedes evidence, whose arms are random.
SEEDS = (
    facts.seed,
    lens.seed,
    skills.seed,
    calibration.seed,
    evidence.seed,
    history.seed,
    protocol.seed,
)

logger = logging.getLogger(__name__)


def run() -> None:
    project = stage.demo_project()
    turns = ticks(project, Random())  # noqa: S311
    list(islice(turns, HEAD_START_TICKS))
    for _ in seeded(project):
        next(turns)
    for _ in turns:
        time.sleep(TICK_SECONDS)


def seeded(project: Project) -> Iterator[None]:
    """Each turn of this fills one more feature's pages."""
    for seed in SEEDS:
        try:
            seed(project)
        except (CognetiError, OSError, CalledProcessError) as error:  # No git, or no sandbox.
            logger.warning("The demo goes without %s: %s", seed.__module__, error)
        yield


def ticks(project: Project, chance: Random) -> Iterator[None]:
    """Each turn of this moves every agent on by one event."""
    _end_leftovers(project)
    agents = [_agent(project, number, chance) for number in range(len(TASKS))]
    for _ in zip(*agents, strict=True):
        yield


def _end_leftovers(project: Project) -> None:
    for session in project.sessions.filter(origin=Origin.DEMO).exclude(activity="ended"):
        stage.send(project, {session.key: [{"type": "session_end"}]})


def _agent(project: Project, number: int, chance: Random) -> Iterator[None]:
    task = TASKS[number]
    start = stage.START | {
        "user": f"demo-{number % 3 + 1}",
        "machine": f"laptop-{number % 3 + 1}",
        "branch": task.branch,
    }
    while True:
        session = f"demo-{uuid4().hex[:8]}"
        stage.send(project, {session: [start, {"type": "prompt", "text": task.title}]})
        if task.settings:
            stored = project.sessions.get(key=session)
            session_update(session=stored, changes=task.settings, actor=stage.OPERATOR)
        if task.delegated:
            subagent = f"{session}:1"
            stage.send(project, {subagent: [start | {"parent": session, "title": task.delegated}]})
            yield from _play(project, subagent, explore(chance, 5), chance)
            stage.send(project, {subagent: [{"type": "session_end"}]})
        yield from _play(project, session, task.script(chance), chance)
        stage.send(project, {session: [{"type": "stop"}]})
        yield from [None] * IDLE_TICKS
        stage.send(project, {session: [{"type": "session_end", "outcome": task.outcome}]})


def _play(project: Project, session: str, script: Script, chance: Random) -> Iterator[None]:
    event = next(script)
    while True:
        usage = {
            "type": "usage",
            "input_tokens": chance.randint(900, 4000),
            "output_tokens": chance.randint(80, 600),
            "cache_read_tokens": chance.randint(8000, 20000),
        }
        sources = stage.send(project, {session: [usage, event]}) if event else set()
        yield
        try:
            event = script.send(Source.REFLECTION in sources or Source.OPERATOR in sources)
        except StopIteration:
            return
