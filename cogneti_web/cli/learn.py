import json
from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName, open_project
from monitor.engine.text import one_line
from monitor.lib.wording import counted

_SHOWN = 3

app = typer.Typer()


@app.command()
def learn(
    project: ProjectName = "default",
    as_json: Annotated[bool, typer.Option("--json", help="Print the open ones as JSON.")] = False,
) -> None:
    """Propose rules, tips, lessons and questions from history now, as the server does hourly."""
    with open_project(project) as found:
        from memory.learning.learning import project_learn
        from memory.proposals.api import ProposalOut

        project_learn(project=found)
        proposals = [*found.proposals.pending().in_inbox_order()]
    if as_json:
        items = [ProposalOut.from_orm(each).model_dump(mode="json") for each in proposals]
        print(json.dumps({"items": items}))
        return
    for each in proposals:
        print(f"{each.get_kind_display()} {each.pk}: {one_line(each.title)}")
        if each.text != each.title:
            print(f"  {one_line(each.text, 600)}")
        print(f"  {one_line(each.note, 600)}")
        for session, seen in each.examples[:_SHOWN]:
            print(f"    {one_line(session, 13)}  {one_line(seen)}")
        print()
    print(f"{counted(len(proposals), 'open proposal')}. Decide in the console, under Proposals.")
