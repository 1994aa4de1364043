"""The commands of `cogneti lens`, as MCP tools."""

from typing import Literal

from memory.changelog import Author
from memory.lens import curiosities, entries, feedback, lenses, status
from memory.lens.rules import boot_file
from memory.lens.rules.kinds import EntryKind
from monitor.api.tools import Toolbox
from monitor.cleaning.values import storable
from monitor.models import Token, TokenRole

toolbox = Toolbox()


@toolbox.tool(writes=True)
def lens_add(
    token: Token,
    kind: Literal["perception", "override", "protection", "self_obs", "decision", "curiosity"],
    text: str,
    confidence: float | None = None,
    domain: str = "",
    agent: str = "",
    session: str = "",
) -> str:
    """Record a lesson for later sessions, as one imperative sentence.

    perception: how experience changed your view. override: a guardrail learned from a failure.
    protection: behaviour to keep. self_obs: a pattern of your own. decision: a choice you made.
    `confidence` is from 0 to 1. Name an `agent` to keep the entry from the project's others.
    """
    added = entries.entry_add(
        project=token.project,
        kind=EntryKind(kind),
        text=text,
        confidence=confidence,
        domain=domain,
        agent=agent,
        by=Author(token, session),
    )
    return status.describe_added(added)


@toolbox.tool(writes=True)
def lens_feedback(
    token: Token,
    value: Literal[1, -1],
    context: str = "",
    ids: list[str] | None = None,
    agent: str = "",
    session: str = "",
) -> str:
    """Strengthen (1) entries that helped, or weaken (-1) ones that misled you.

    Give their `ids`, which the lens shows in brackets. Otherwise it goes to the whole lens that
    `session` saw. On a decision, it records that the decision proved right or wrong.
    """
    by = Author(token, session)
    changed = feedback.feedback_give(
        project=token.project, value=value, context=context, keys=ids, agent=agent, by=by
    )
    return status.describe_changed(changed)


@toolbox.tool(writes=True)
def lens_curiosity_add(
    token: Token,
    text: str,
    confidence: float | None = None,
    domain: str = "",
    agent: str = "",
    session: str = "",
) -> str:
    """Record an open question, so that later sessions look for evidence on it."""
    return lens_add(token, "curiosity", text, confidence, domain, agent, session)


@toolbox.tool(writes=True)
def lens_curiosity_evolve(token: Token, id: str, evidence: str = "", session: str = "") -> str:
    """Add what you found to an open question. This wakes a dormant one."""
    entry = curiosities.curiosity_evolve(
        project=token.project, key=id, evidence=evidence, by=Author(token, session)
    )
    return status.describe(entry)


@toolbox.tool(writes=True)
def lens_curiosity_resolve(
    token: Token,
    id: str,
    text: str,
    into: Literal["perception", "self_obs"] = "perception",
    session: str = "",
) -> str:
    """Close an open question with the lesson that answers it."""
    entry = curiosities.curiosity_resolve(
        project=token.project, key=id, text=text, into=EntryKind(into), by=Author(token, session)
    )
    return status.describe_changed([entry, *filter(None, [entry.answer])])


@toolbox.tool(writes=False)
def lens_compile(token: Token, agent: str = "", session: str = "") -> str:
    """Read your lens: the strongest lessons and open questions from earlier work."""
    return _read(token, agent, session) or "The lens is empty."


@toolbox.tool(writes=False)
def lens_inject(token: Token, document: str = "", agent: str = "", session: str = "") -> str:
    """Give the text of a file such as BOOT.md, and get it back with the lens between its markers.

    The server cannot reach your files, so save the result yourself.
    """
    return boot_file.with_lens(storable(document), _read(token, agent, session))


@toolbox.tool(writes=False)
def lens_status(token: Token, agent: str = "") -> str:
    """Count the entries by kind and the curiosities by stage, and list what needs attention."""
    return status.status(token.project, agent, token)


def _read(token: Token, agent: str, session: str) -> str:
    return lenses.lens_read(
        project=token.project,
        agent=agent,
        session_key=Author(token, session).session_key,
        token_id=token.pk,
        acts=token.role != TokenRole.VIEWER,
    ).text
