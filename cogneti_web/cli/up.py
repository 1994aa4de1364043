"""The server: all of it with `up`, or one part at a time."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from cogneti_web.cli.common import database
from cogneti_web.stack import home
from monitor.lib.queues import Queue

_PARTS = "One part of a server"
_SANDBOX_SECONDS = "20"

Port = Annotated[int, typer.Option(min=0, max=65535)]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
PublicUrl = Annotated[
    str, typer.Option(envvar="COGNETI_URL", help="Where people and agents reach the server.")
]

app = typer.Typer()


@app.command()
def up(
    port: Port = home.DEFAULT_PORT,
    host: Host = "127.0.0.1",
    url: PublicUrl = "",
    demo: Annotated[bool, typer.Option("--demo", help="Add simulated agents.")] = False,
) -> None:
    """Start Postgres, the server, the worker and beat, until Ctrl-C."""
    from cogneti_web.stack.listening import announce, bind
    from cogneti_web.stack.supervisor import sole_instance

    with _stoppable(), bind(host, port) as listener, sole_instance():
        announce(listener, host, url)
        services = [["web", str(listener.fileno()), _SANDBOX_SECONDS], ["worker", *Queue, "beat"]]
        _run([*services, ["demo"]] if demo else services, listener)


@app.command(rich_help_panel=_PARTS)
def web(
    port: Port = home.DEFAULT_PORT,
    host: Host = "127.0.0.1",
    url: PublicUrl = "",
    processes: Annotated[int, typer.Option(min=1, max=64, help="They share the port.")] = 1,
) -> None:
    """Serve the API and the console."""
    from cogneti_web.stack.listening import announce, bind

    with _stoppable(), bind(host, port) as listener:
        announce(listener, host, url)
        _run([["web", str(listener.fileno())]] * processes, listener)


@app.command(rich_help_panel=_PARTS)
def worker(
    queue: Annotated[
        list[Queue] | None, typer.Option(help="May be repeated. Without it, every queue.")
    ] = None,
) -> None:
    """Run background tasks."""
    with _stoppable():
        _run([["worker", *dict.fromkeys(queue or Queue)]])


@app.command(rich_help_panel=_PARTS)
def beat() -> None:
    """Queue the periodic tasks."""
    with _stoppable():
        _run([["beat"]])


@app.command(rich_help_panel=_PARTS)
def migrate() -> None:
    """Bring the database up to date, as every command does before it starts."""
    with database():
        print("The database is up to date.")


@contextmanager
def _stoppable() -> Iterator[None]:
    from cogneti_web.stack import supervisor

    os.umask(0o077)  # The data folder may have been made by someone less careful.
    supervisor.interrupt_on_signals()
    with suppress(KeyboardInterrupt):
        yield


def _run(services: list[list[str]], listener: socket.socket | None = None) -> None:
    from cogneti_web.stack import supervisor
    from cogneti_web.stack.database import disconnect, private_cluster

    with database():
        if listener:  # Printed first, so that whoever waits for /healthz finds it there.
            print(_welcome(home.public_url()))
        disconnect()
        supervisor.become(services, listener=listener, cluster=private_cluster())


def _welcome(url: str) -> str:
    from cogneti_web.stack import schema
    from monitor.accounts.access import first_admin, sign_in_path

    with schema.alone():
        admin = first_admin()
    lines = [f"Cogneti is starting at {url}"]
    if not admin.has_usable_password():
        lines.append(f"Sign in as {admin} (the link works once): {url}{sign_in_path(admin)}")
    lines.append("Import your history: cogneti import --discover")
    lines.append("Connect an agent: cogneti connect claude-code --dir PATH_TO_YOUR_REPOSITORY")
    return "\n".join(lines)
