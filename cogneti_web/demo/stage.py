"""The demo's own project and repository, and the way that its agents report."""

import os
import shutil
import subprocess
from datetime import timedelta
from itertools import chain, count
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from cogneti_web import gateway
from cogneti_web.demo.scripts import Event
from monitor.accounts.projects import project_create
from monitor.models import Origin, Project
from monitor.models.projects import DEMO_REPOSITORY
from monitor.oversight.settings import project_update

OPERATOR, AGENT = "a simulated operator", "a simulated agent"
START = {"type": "session_start", "host": "simulated", "model": "simulated", "cwd": "/srv/shop"}
# Priced as the model before the bracket, and never added to that model's real spending.
PRICED = {"model": "gpt-5[simulated]"}
_DEFAULTS = {"usage": PRICED}


def demo_project() -> Project:
    folder = str(Path(settings.DATA_FOLDER, DEMO_REPOSITORY))
    if own := next((each for each in Project.objects.all() if each.is_demo), None):
        return project_update(project=own, changes={"repo": folder})  # The data folder may move.
    names = chain(["demo"], (f"demo-{number}" for number in count(2)))
    name = next(each for each in names if not Project.objects.filter(name__iexact=each).exists())
    return project_create(name=name, repo=folder, actor=OPERATOR)


def send(project: Project, sessions: dict[str, list[Event]]) -> set[str]:
    """Returns the sources of the texts that came back."""
    project.refresh_from_db()
    batch = [
        {"session": key, **_DEFAULTS.get(event["type"], {}), **event}
        for key, events in sessions.items()
        for event in events
    ]
    reply = gateway.receive(project=project, events=batch, ack=[], origin=Origin.DEMO)
    if reply.inject:
        gateway.receive(project=project, events=[], ack=[each.pk for each in reply.inject])
    return {each.source for each in reply.inject}


def repository_reset(project: Project) -> None:
    shutil.rmtree(project.repo, ignore_errors=True)
    Path(project.repo).mkdir(parents=True)
    _git(project, "init", "--quiet", "--initial-branch=main")


def commit(project: Project, message: str, files: dict[str, str], days_ago: int = 10) -> None:
    """By default before any session, so that what it removes was gone for all of them."""
    for name, text in files.items():
        path = Path(project.repo, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    _git(project, "add", "--all")
    _git(project, "commit", "--quiet", "--message", message, days_ago=days_ago)


def _git(project: Project, *arguments: str, days_ago: int = 0) -> None:
    identity = ["-c", "user.name=Simulated", "-c", "user.email=simulated@example.com"]
    # None of the user's own settings, such as hooks and signing.
    clean = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    when = (timezone.now() - timedelta(days_ago)).isoformat(timespec="seconds")
    dated = clean | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    subprocess.run(["git", *identity, *arguments], cwd=project.repo, env=dated, check=True)
