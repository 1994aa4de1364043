from typing import Annotated

import typer

from cogneti_web.cli.common import ProjectName
from cogneti_web.cli.lens.options import (
    DASHES_ALLOWED,
    Agent,
    Confidence,
    Domain,
    Id,
    SessionKey,
    Text,
    not_an_option,
    opened,
)
from memory.lens.rules.kinds import EntryKind, kind_named
from monitor.lib.errors import CognetiError

app = typer.Typer()
curiosity = typer.Typer(no_args_is_help=True, help="Follow an open question.")


@app.command(context_settings=DASHES_ALLOWED)
def add(
    kind: Annotated[str, typer.Argument(metavar="TYPE", help=", ".join(EntryKind))],
    content: Text,
    confidence: Confidence = None,
    domain: Domain = "",
    agent: Agent = "",
    session: SessionKey = "",
    project: ProjectName = "default",
) -> None:
    """Add an entry, or reinforce the one that it repeats."""
    named = kind_named(kind)
    with opened(project, session) as (found, by):
        from memory.lens import entries, status

        added = entries.entry_add(
            project=found,
            kind=named,
            text=content,
            confidence=confidence,
            domain=domain,
            agent=agent,
            by=by,
        )
        print(status.describe_added(added))


@app.command(context_settings=DASHES_ALLOWED)
def feedback(
    value: Annotated[int, typer.Argument(metavar="1|-1")],
    context: Annotated[str, typer.Argument(callback=not_an_option, help="What happened.")] = "",
    ids: Annotated[str | None, typer.Option(metavar="ID,ID", help="Only these entries.")] = None,
    agent: Agent = "",
    session: SessionKey = "",
    project: ProjectName = "default",
) -> None:
    """Strengthen or weaken the named entries, or those in the lens that was last read."""
    keys = (ids or "").replace(",", " ").split()
    if ids is not None and not keys:
        raise CognetiError("--ids names no entry")
    with opened(project, session) as (found, by):
        from memory.lens import status
        from memory.lens.feedback import feedback_give

        changed = feedback_give(
            project=found, value=value, context=context, keys=keys, agent=agent, by=by
        )
        print(status.describe_changed(changed))


@app.command()
def pin(
    key: Id,
    undo: Annotated[bool, typer.Option("--undo", help="Let it fade again.")] = False,
    project: ProjectName = "default",
) -> None:
    """Keep an entry in the lens: it neither fades nor is pruned."""
    with opened(project) as (found, by):
        from memory.lens import entries, status

        print(status.describe(entries.entry_pin(project=found, key=key, pinned=not undo, by=by)))


@app.command()
def restore(key: Id, project: ProjectName = "default") -> None:
    """Bring back a pruned or faded entry."""
    with opened(project) as (found, by):
        from memory.lens import entries, status

        print(status.describe(entries.entry_restore(project=found, key=key, by=by)))


@curiosity.command("add", context_settings=DASHES_ALLOWED)
def ask(
    content: Text,
    confidence: Confidence = None,
    domain: Domain = "",
    agent: Agent = "",
    session: SessionKey = "",
    project: ProjectName = "default",
) -> None:
    """Ask a question."""
    add(EntryKind.CURIOSITY, content, confidence, domain, agent, session, project)


@curiosity.command(context_settings=DASHES_ALLOWED)
def evolve(
    key: Id, evidence: Text = "", session: SessionKey = "", project: ProjectName = "default"
) -> None:
    """Add evidence to a question. This wakes a dormant one."""
    with opened(project, session) as (found, by):
        from memory.lens import curiosities, status

        entry = curiosities.curiosity_evolve(project=found, key=key, evidence=evidence, by=by)
        print(status.describe(entry))


@curiosity.command(context_settings=DASHES_ALLOWED)
def resolve(
    key: Id,
    text: Text,
    into: Annotated[str, typer.Argument(metavar="TYPE", help="Or self_obs.")] = "perception",
    session: SessionKey = "",
    project: ProjectName = "default",
) -> None:
    """Close a question with the lesson that answers it."""
    kind = kind_named(into)
    with opened(project, session) as (found, by):
        from memory.lens import curiosities, status

        entry = curiosities.curiosity_resolve(project=found, key=key, text=text, into=kind, by=by)
        print(status.describe_changed([entry, *filter(None, [entry.answer])]))
