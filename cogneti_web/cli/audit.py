import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted

app = typer.Typer()
_FIELDS = ("file", "line", "text", "status", "reason")


@app.command()
def audit(
    folder: Annotated[
        Path,
        typer.Argument(exists=True, file_okay=False, metavar="DIR", help="In a git work tree."),
    ] = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print every line's verdict.")] = False,
) -> None:
    """Find the stale lines in CLAUDE.md, AGENTS.md and the like. Exits with 1 if there are any."""
    from memory.facts import audit as auditing
    from memory.facts.checking.deadline import OutOfTimeError

    try:
        claims = auditing.audit(folder)
    except OutOfTimeError as error:
        raise CognetiError("git did not answer in time") from error
    stale = [claim for claim in claims if claim.status == "stale"]
    if as_json:
        rows = [{name: getattr(claim, name) for name in _FIELDS} for claim in claims]
        print(json.dumps({"claims": rows}))
    elif not claims:
        print("Found no instructions to check, such as CLAUDE.md or AGENTS.md.")
    else:
        for claim in stale:
            print(f"{one_line(claim.file, 300)}:{claim.line}: {one_line(claim.text)}")
            print(f"    {one_line(claim.reason, 600)}")
        counts, files = Counter(claim.status.value for claim in claims), {c.file for c in claims}
        print(
            f"{counted(len(claims), 'line')} in {counted(len(files), 'file')}: "
            f"{len(stale):,} stale, {counts['holds']:,} whose names exist, "
            f"{counts['unchecked']:,} not checked."
        )
    raise typer.Exit(bool(stale))
