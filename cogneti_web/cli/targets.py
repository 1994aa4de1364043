"""Works out which places `cogneti connect` maps to which projects, and with what tokens."""

import socket
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cogneti_web.cli.common import database, project_of_folder
from cogneti_web.stack import home
from monitor.hosts.api_client import ApiClient, Connection, checked_token, checked_url, is_loopback
from monitor.hosts.connections import Connections, Target, repository_places
from monitor.hosts.runtime.places import remotes_of
from monitor.lib.errors import CognetiError, UnreachableError

if TYPE_CHECKING:
    from monitor.models import Project


@dataclass
class ConnectOptions:
    folder: Path
    for_user: bool
    project: str
    url: str
    token: str
    deadline: float


def targets_for(options: ConnectOptions) -> dict[str, tuple[str, Target]]:
    """By place, a project's name (if it can be known) and the way to it."""
    url = options.url and checked_url(options.url)
    own_url = home.folder() / "url"
    if not (url or own_url.exists()):
        home.remember_server_url(home.server_url())  # Adapters look there, until `up` has run.
    if options.token:
        target = Target(url, checked_token(options.token), options.deadline)
        found = _connection(url or home.server_url(), target.token, options.project)
        return dict.fromkeys(_places(options, found.places), (found.project, target))
    is_own = not url or (own_url.exists() and own_url.read_text() == url)
    if not (is_own or is_loopback(url)):
        raise CognetiError("--url needs --token: run `cogneti token create` on that machine")
    targets: dict[str, tuple[str, Target]] = {}
    with database():
        for project in _local_projects(options):
            places = _places(options, repository_places(project.repo))
            target = Target(url, _local_token(project), options.deadline)
            targets |= dict.fromkeys(places, (project.name, target))
    return targets


def _places(options: ConnectOptions, of_project: list[str]) -> list[str]:
    if not options.for_user:
        return [str(options.folder)]
    # A path on the server says nothing of this machine's clones.
    known = [each for each in of_project if each[0] != "/" or Path(each).exists()]
    if places := known or remotes_of(str(options.folder))[:1]:
        return places
    raise CognetiError(
        f"the project's repository is not known, and {options.folder} has no git remote; "
        "run this in one of the project's clones"
    )


def _connection(url: str, token: str, wanted: str) -> Connection:
    try:
        found = ApiClient(url, token).probe()
    except UnreachableError as error:
        print(f"Note: {error}. Until that is mended, events wait here.", file=sys.stderr)
        return Connection(wanted, [])
    if wanted and wanted.lower() != found.project.lower():
        raise CognetiError(f"the token is of the project {found.project!r}, not {wanted!r}")
    return found


def _local_projects(options: ConnectOptions) -> "list[Project]":
    from monitor.accounts.projects import DEFAULT_PROJECT, project_named
    from monitor.models import Project

    if options.project:
        return [project_named(options.project)]
    if options.for_user:
        if not (with_repo := list(Project.objects.exclude(repo=""))):
            raise CognetiError(
                "no project has a repository; run `cogneti project create NAME --repo PATH`, "
                "or give --project NAME to map this clone's remote"
            )
        return with_repo
    return [project_of_folder(options.folder) or project_named(DEFAULT_PROJECT)]


def _local_token(project: "Project") -> str:
    """One token serves all of this machine's connections to a project."""
    from monitor.accounts.access import token_create, token_find

    for target in Connections(home.folder()).targets():
        known = token_find(target.token)
        if known and known.project == project and known.role == "agent":
            return target.token
    return token_create(project=project, role="agent", name=f"Hosts on {socket.gethostname()}")
