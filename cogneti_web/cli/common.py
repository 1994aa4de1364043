import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError

if TYPE_CHECKING:
    from django.core.exceptions import ValidationError

    from monitor.hosts.api_client import ApiClient
    from monitor.models import Project, Session

_SUGGESTED = 5


class _Assumed(str):
    """The name that stands in for a `--project` that was left out."""


def _marked(context: typer.Context, name: str) -> str:
    source = context.get_parameter_source("project")
    return _Assumed(name) if source and source.name == "DEFAULT" else name


ProjectName = Annotated[
    str, typer.Option("--project", metavar="NAME", callback=_marked, help="The project.")
]


@contextmanager
def database() -> Iterator[None]:
    """Django set up over a migrated database, with its errors worded as one line."""
    from django.core.exceptions import ValidationError
    from django.db import DatabaseError

    from cogneti_web.stack import schema

    try:
        with schema.ready():
            yield
    except ValidationError as error:
        raise CognetiError(_worded(error)) from error
    except UnicodeEncodeError as error:
        raise CognetiError(f"{error.object[:80]!a} is not UTF-8 text") from error
    except DatabaseError as error:
        raise CognetiError(f"the database failed: {str(error).splitlines()[0]}") from error


@contextmanager
def open_project(name: str) -> Iterator["Project"]:
    with database():
        from monitor.accounts.projects import project_named

        project = project_named(name)
        if isinstance(name, _Assumed) and (advice := _other_choice(project)):
            print(f"Note: this uses the project {project}. {advice}", file=sys.stderr)
        yield project


def project_of_folder(folder: Path) -> "Project | None":
    """The one whose repository this is."""
    from monitor.hosts.connections import repository_places
    from monitor.hosts.runtime.places import places_of
    from monitor.models import Project

    with_repo = Project.objects.exclude(repo="")
    by_place = {place: each for each in with_repo for place in repository_places(each.repo)}
    return next((by_place[place] for place in places_of(str(folder)) if place in by_place), None)


def _other_choice(assumed: "Project") -> str:
    """`import --discover` and `connect` go by repository, so the default one often stays empty."""
    from monitor.models import Project

    with suppress(OSError):  # The folder may be gone, or another user's.
        if own := project_of_folder(Path.cwd()):
            return "" if own == assumed else f"For this folder's, add --project {quote(own.name)}."
    if assumed.sessions.exists():
        return ""
    used = [*islice((each for each in Project.objects.all() if each.sessions.exists()), _SUGGESTED)]
    names = " or ".join(quote(each.name) for each in used)
    return f"For one with sessions, add --project {names}." if used else ""


def session_named(project: "Project", key: str) -> "Session":
    if not (found := project.sessions.filter(key=storable(key)).first()):
        raise CognetiError(f"there is no session {key!r} in project {project.name!r}")
    return found


def _worded(error: "ValidationError") -> str:
    """Django's messages say "this value", and leave it to a form to show which."""
    by_field = error.message_dict if hasattr(error, "error_dict") else {"__all__": error.messages}
    named = (f"{field}: {' '.join(messages)}" for field, messages in by_field.items())
    return " ".join(each.removeprefix("__all__: ") for each in named)


def remote(url: str, token: str) -> "ApiClient":
    """A client for `--url` and `--token`."""
    from monitor.hosts.api_client import ApiClient, checked_token, checked_url

    url = checked_url(url)
    if not token:
        raise CognetiError("--url needs a token: give --token or set COGNETI_TOKEN")
    return ApiClient(url, checked_token(token))


def local_project(name: str, token: str) -> "Project":
    """The one that is named, or else the token's, or else the default one."""
    from monitor.accounts.access import token_find
    from monitor.accounts.projects import DEFAULT_PROJECT, project_named

    if name or not token:
        return project_named(name or DEFAULT_PROJECT)
    if found := token_find(token.strip()):
        return found.project
    raise CognetiError(
        "the token is unknown or revoked here; give --project, or its server's --url"
    )
