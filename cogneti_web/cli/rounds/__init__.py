import json
import shutil
import signal
import socket
import sys
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from cogneti_web.stack import home
from monitor.hosts.connections import Connections
from monitor.lib.errors import CognetiError

app = typer.Typer(no_args_is_help=True, help="Work in rounds that Cogneti counts and ends.")


@app.command()
def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The agent.")],
    task: Annotated[str, typer.Option(metavar="TEXT", help="What to do in every round.")],
    project: Annotated[
        str, typer.Option(metavar="NAME", help="A local project, in place of the folder's.")
    ] = "",
    stop_after_zero: Annotated[
        int | None, typer.Option(help="Rounds in a row with no findings that end the run.")
    ] = None,
    max_rounds: Annotated[int | None, typer.Option(help="The most rounds to run.")] = None,
    timeout: Annotated[
        float | None, typer.Option(min=0.1, max=1e6, help="Seconds that a round may take.")
    ] = None,
    stdin: Annotated[bool, typer.Option("--stdin", help="Give the prompt on stdin.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not resume an earlier run.")] = False,
    model: Annotated[str, typer.Option(help="The agent's model, for the adherence charts.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    url: Annotated[str, typer.Option(help="A Cogneti on another machine.")] = "",
    token: Annotated[str, typer.Option(envvar="COGNETI_TOKEN", help="Its agent token.")] = "",
) -> None:
    """Call an agent once a round, each time with a fresh context, until it finds nothing.

    The prompt is the command's last argument, or stands where it has {prompt}. The same task and
    command in the same folder resume an unfinished run.
    """
    from pydantic import ValidationError

    from cogneti_web.cli.rounds.links import link_to
    from monitor.protocol.command import Agent
    from monitor.protocol.document import first_fault
    from monitor.protocol.driver import Driver
    from monitor.protocol.exchange import Begin

    if not shutil.which(command[0]):
        raise CognetiError(f"there is no program {command[0]!r}")
    here, machine = Path.cwd(), socket.gethostname()
    if not (project or url or token) and (target := Connections(home.folder()).target_for(here)):
        url, token = target.url, target.token
    # The data folder stands for the machine, whose name on a laptop changes with the network.
    identity = sha256(ascii((home.secret_key(), project, here, task, command)).encode()).hexdigest()
    try:
        begin = Begin(
            identity=identity,
            task=task.strip(),
            fresh=fresh,
            stop_after_zero=stop_after_zero,
            max_rounds=max_rounds,
            model=model,
            cwd=str(here),
            machine=machine,
        )
    except ValidationError as error:
        raise CognetiError(first_fault(error)) from error

    spool = home.folder() / "rounds"
    agent = Agent(command, stdin, timeout, pid_file=spool / f"{identity}.pid")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        with (
            FileLock(spool / f"{identity}.lock", blocking=False),
            link_to(url=url, token=token.strip(), project=project) as link,
        ):
            order = Driver(link, agent, spool, lambda line: print(line, file=sys.stderr)).drive(
                begin
            )
    except Timeout as error:
        raise CognetiError("this task is already being run in this folder") from error
    if as_json:
        print(json.dumps(order.model_dump(exclude={"action", "prompt"})))
    else:
        print(order.prompt)
