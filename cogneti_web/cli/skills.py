import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, open_project
from monitor.cleaning.values import storable
from monitor.lib import limits
from monitor.lib.errors import CognetiError
from monitor.lib.files import read_bounded
from monitor.lib.wording import counted

OLLAMA = "http://localhost:11434/v1"
DEFAULT_MODEL = "qwen2.5-coder:7b"

app = typer.Typer()


@app.command()
def solve(
    task: Annotated[str, typer.Argument(help="The task in words, or a file that holds it.")],
    tests: Annotated[Path, typer.Option(metavar="FILE", help="Python tests for the solution.")],
    endpoint: Annotated[
        str,
        typer.Option(
            metavar="URL",
            envvar="COGNETI_MODEL_URL",
            help="An OpenAI-compatible server. Its key, if any, goes in COGNETI_MODEL_KEY.",
        ),
    ] = OLLAMA,
    model: Annotated[str, typer.Option(metavar="NAME", envvar="COGNETI_MODEL")] = DEFAULT_MODEL,
    tries: Annotated[int, typer.Option(min=1, max=20, help="The most model calls.")] = 3,
    timeout: Annotated[int, typer.Option(min=1, max=86400, help="Seconds for each call.")] = 300,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    project: ProjectName = "default",
) -> None:
    """Print a Python solution that passes the tests: from the cache, or else from a model."""
    text = _read(Path(task)) if os.path.isfile(task) else task  # noqa: PTH113 (Path's can raise.)
    source = _read(tests)
    with open_project(project) as found:
        from memory.skills.attempts import Attempt
        from memory.skills.runs import Runner
        from memory.skills.solving.endpoint import Endpoint
        from memory.skills.solving.solver import task_solve
        from monitor.accounts.audit import COMMAND_LINE

        key = os.environ.get("COGNETI_MODEL_KEY", "").strip()
        solved = task_solve(
            attempt=Attempt.of(found, task=text, tests=source, author=COMMAND_LINE),
            runner=Runner.for_command(found),
            endpoint=Endpoint(endpoint, storable(model), key, timeout),
            tries=tries,
            tell=_tell,
        )
    print(json.dumps(asdict(solved)) if as_json else solved.solution)
    origin = model if solved.model_calls else f"the cache ({solved.source} match)"
    calls = counted(solved.model_calls, "model call")
    _tell(f"Solved by {origin} in {solved.milliseconds:,.0f} ms, with {calls}.")


@app.command()
def consolidate(project: ProjectName = "default") -> None:
    """Weigh the skills and promote patterns now, as the server does every minute."""
    with open_project(project) as found:
        from memory.skills.consolidation import skills_consolidate
        from memory.skills.runs import Runner

        done = skills_consolidate(runner=Runner.for_command(found))
    print(
        f"Traces: {done.traces:,}. Skills: {done.skills:,}. Groups: {done.groups:,}. "
        f"Patterns: {done.patterns:,}. Changed: {done.changed:,}."
    )
    if done.note:
        raise CognetiError(f"some groups were left as they were. {done.note}")


def _read(path: Path) -> str:
    try:
        return read_bounded(path, limits.BODY_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CognetiError(f"{path} is not UTF-8 text") from error


def _tell(line: str) -> None:
    print(line, file=sys.stderr)
