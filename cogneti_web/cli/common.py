from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError

if TYPE_CHECKING:
    from django.core.exceptions import ValidationError

    from monitor.hosts.api_client import ApiClient
    from monitor.models import Project, Session

ProjectName = Annotated[str, typer.Option("--project", metavar="NAME", help="The project.")]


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

        yield project_named(name)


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
