import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from cogneti_web.cli.common import ProjectName, database, open_project
from cogneti_web.stack import home
from monitor.lib.errors import CognetiError

project = typer.Typer(no_args_is_help=True, help="Manage projects.")
token = typer.Typer(no_args_is_help=True, help="Manage API tokens.")
user = typer.Typer(no_args_is_help=True, help="Manage the console's users.")
app = typer.Typer()
app.add_typer(project, name="project")
app.add_typer(token, name="token")
app.add_typer(user, name="user")


@project.command("create")
def project_create(
    name: str, repo: Annotated[str, typer.Option(help="Its git repository: a path or URL.")] = ""
) -> None:
    """Create a project."""
    with database():
        from memory.facts.checking.git import is_url
        from monitor.accounts import projects

        is_path = repo and not is_url(repo)
        if is_path:
            repo = os.path.realpath(os.path.expanduser(repo))  # noqa: PTH111 (Path's can raise.)
        print(projects.project_create(name=name, repo=repo))
        if is_path and not Path(repo).is_dir():
            advice = "No fact can be verified. Correct it in the console, under Projects."
            print(f"Note: there is no folder {repo}. {advice}", file=sys.stderr)


@project.command("list")
def project_list() -> None:
    """Print each project's name."""
    with database():
        from monitor.models import Project

        print(*Project.objects.all(), sep="\n")


@token.command("create")
def token_create(
    project: ProjectName = "default",
    role: Annotated[Literal["agent", "viewer", "operator"], typer.Option()] = "agent",
    name: Annotated[str, typer.Option(help="A note of what it is for.")] = "",
) -> None:
    """Create a token and print it. It cannot be shown again."""
    with open_project(project) as found:
        from monitor.accounts import access

        print(access.token_create(project=found, role=role, name=name))


@user.command("create")
def user_create(
    name: str,
    role: Annotated[Literal["viewer", "operator", "admin"], typer.Option()],
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
    project: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this project; repeatable.")
    ] = None,
) -> None:
    """Create a user of the console, by default a member of every project."""
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif not sys.stdin.isatty():
        raise CognetiError("there is no terminal to ask for a password; add --password-stdin")
    else:
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    with database():
        from monitor.accounts import access, projects

        chosen = [projects.project_named(each) for each in project] if project else None
        print(access.user_create(username=name, role=role, password=password, projects=chosen))


@user.command("link")
def user_link(name: str) -> None:
    """Print a link that signs this user in once, for a lost password."""
    with database():
        from monitor.accounts.access import sign_in_path
        from monitor.models import User

        if not (found := User.objects.filter(username=name, is_active=True).first()):
            raise CognetiError(f"there is no user named {name!r}")
        print(home.public_url() + sign_in_path(found))
