import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import typer

from cogneti_web.cli.common import database, open_project
from cogneti_web.stack import home
from monitor.cleaning.values import storable
from monitor.lib.errors import CognetiError

if TYPE_CHECKING:
    from cogneti_web.trial.journal import Journal

app = typer.Typer()
_ENDPOINT = "An OpenAI-compatible server. Its key, if any, goes in COGNETI_MODEL_KEY."
_WORDING = "One more arm. It may hold {evidence}, {advice} and {move}."
_SETS = "Which of the built-in tasks. Tune a wording on one set, and judge it on the other."


@app.command()
def trial(
    endpoint: Annotated[
        str, typer.Option(metavar="URL", envvar="COGNETI_MODEL_URL", help=_ENDPOINT)
    ],
    model: Annotated[str, typer.Option(metavar="NAME", envvar="COGNETI_MODEL")],
    forks: Annotated[int, typer.Option(min=1, max=10_000)] = 40,
    wording: Annotated[list[str] | None, typer.Option(metavar="[NAME=]TEXT", help=_WORDING)] = None,
    tasks: Annotated[
        list[Path] | None, typer.Option(exists=True, file_okay=False, help="A folder of your own.")
    ] = None,
    task_set: Annotated[
        Literal["all", "tuning", "aside"], typer.Option("--set", help=_SETS)
    ] = "all",
    request: Annotated[str, typer.Option(metavar="JSON", help="More fields to send.")] = "{}",
    turns: Annotated[int, typer.Option(min=1, max=200, help="The most before a firing.")] = 10,
    output: Annotated[int, typer.Option(min=100, help="Characters shown of an output.")] = 2000,
    minutes: Annotated[float, typer.Option(min=0.01, max=100_000)] = 240,
    tokens: Annotated[int, typer.Option(min=1)] = 5_000_000,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Runs at once.")] = 1,
    out: Annotated[Path | None, typer.Option(file_okay=False, help="Keep the runs here.")] = None,
    project: Annotated[str, typer.Option(metavar="NAME", help="Whose Evidence page.")] = "",
    save: Annotated[bool, typer.Option(help="Store it for the Evidence page.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Measure on a live model what a reflection does. Run it again to resume."""
    from cogneti_web.trial import terminal
    from cogneti_web.trial.journal import Journal, unfinished_folder
    from cogneti_web.trial.running import Limits, Trial
    from cogneti_web.trial.tasks import BUILT_IN, tasks_load
    from memory.skills.sandbox import locate
    from memory.skills.sandbox.shell import Shell
    from memory.skills.solving.endpoint import Endpoint, ModelError
    from monitor.evidence.trials import report_of

    key = os.environ.get("COGNETI_MODEL_KEY", "").strip()
    server = Endpoint(endpoint, storable(model), key, options=_fields(request))
    wordings, shell = _named(wording or []), Shell(locate(home.folder()).program)
    shell.require("tar", "timeout", *([] if tasks else ["python3"]))
    loaded = tasks_load(tasks or [BUILT_IN / task_set.replace("all", "")], shell)
    if save and project:
        with open_project(project):
            pass  # A mistyped name must not show only after hours of runs.
    limits = Limits(forks, turns, output, minutes, tokens, jobs)
    plan = (model, request, turns, output, wordings, [(each.prompt, each.check) for each in loaded])
    journal = Journal(out or unfinished_folder(home.folder() / "trials", endpoint, plan), plan)
    fault = terminal.run_showing_progress(Trial(server, shell, loaded, wordings, limits), journal)
    if journal.forks or not isinstance(fault, ModelError):
        report = report_of(server.model, len(journal.runs), journal.forks)
        print(json.dumps(asdict(report)) if as_json else terminal.described(report))
    if save and journal.forks:
        # Tasks of one's own may be private, so only the built-in ones are for every project.
        _store(journal, server.model, project or ("default" if tasks else ""))
    terminal.conclude(journal, fault)


def _store(journal: "Journal", model: str, project_name: str) -> None:
    with database():
        from monitor.accounts.projects import project_named
        from monitor.evidence.trial_pages import trial_store

        project = project_named(project_name) if project_name else None
        runs, forks = len(journal.runs), journal.forks
        trial_store(key=journal.key, project=project, model=model, runs=runs, forks=forks)


def _fields(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, ValueError) as error:
        raise CognetiError(f"--request must be a JSON object: {error}") from error


def _named(wordings: list[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for number, given in enumerate(map(storable, wordings), 1):
        found = re.fullmatch(r"(?s)([\w-]{1,30})=(.*)", given)
        name, text = found.groups() if found else (f"wording-{number}", given)
        if name in (*named, "nothing", "generic", "cogneti") or not text.strip():
            raise CognetiError(f"the wording {name!r} needs a text, and a name of its own")
        named[name] = text
    return named
