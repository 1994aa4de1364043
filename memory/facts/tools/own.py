"""Cogneti's own tools for facts."""

from typing import Annotated, Any

from pydantic import Field

from memory.changelog import Author
from memory.facts.checking.anchors import parse_anchors
from memory.facts.checking.verdicts import Status
from memory.facts.editing import retracting, writing
from memory.facts.history.changes import receipt_of
from memory.facts.models import Fact
from memory.facts.reading import Reader, candidates, facts_read, presenting
from memory.facts.schemas import FactId, SessionKey
from memory.facts.selectors import fact_named
from monitor.api.tools import Toolbox
from monitor.engine.text import quote
from monitor.models import Token

toolbox = Toolbox()
Commit = Annotated[str, Field(max_length=200, description="Your HEAD, if not the project's.")]
Limit = Annotated[int, Field(ge=1, le=1000)]


@toolbox.tool(writes=True, core=True)
def facts_add(
    token: Token,
    text: str,
    anchors: list[dict[str, Any]] | None = None,
    section: str = "",
    details: dict[str, Any] | None = None,
    depends_on: Annotated[list[FactId], Field(max_length=100)] | None = None,
    supersedes: FactId | None = None,
    session: SessionKey = "",
) -> str:
    """Remember one claim about the project, for every agent.

    Anchors let it be checked against git. Each is {"kind": "file" | "import" | "package" | "env" |
    "symbol" | "text", "value": ..., "in"?: a file, folder or glob, "absent"?: true}. With none,
    they are guessed from the text. Sections: adrs, conventions, known_issues, incidents,
    tech_debt, failed_attempts. `details` holds a decision's or an incident's fields.
    """
    draft = writing.Draft(
        text,
        parse_anchors(anchors or []),
        section,
        details or {},
        [fact_named(token.project, each) for each in depends_on or []],
        None if supersedes is None else fact_named(token.project, supersedes),
    )
    return added(token, draft, session)


@toolbox.tool(writes=False)
def facts_load(
    token: Token,
    section: str = "",
    limit: Limit = 30,
    commit: Commit = "",
    session: SessionKey = "",
) -> str:
    """Load the project's facts, checked against the code, verified ones first."""
    return facts_search(token, "", section, limit, commit, session)


@toolbox.tool(writes=False, core=True)
def facts_search(
    token: Token,
    query: Annotated[str, Field(max_length=10_000)],
    section: str = "",
    limit: Limit = 10,
    commit: Commit = "",
    session: SessionKey = "",
) -> str:
    """Search the project's facts by words, checked against the code."""
    reader = Reader(token.project, commit.strip(), session)
    facts = candidates(token.project, query, section and writing.section_named(section))
    reading = facts_read(reader, facts, limit=limit)
    reader.was_given(reading.facts)
    return presenting.listing(reading)


@toolbox.tool(writes=True, core=True)
def facts_retract(
    token: Token, id: FactId, reason: str, evidence: str = "", session: SessionKey = ""
) -> str:
    """Retract a false fact for good, with those that depend on it. Its readers are told."""
    fact, author = fact_named(token.project, id), Author(token, session)
    change = retracting.fact_retract(fact=fact, reason=reason, evidence=evidence, author=author)
    return str(receipt_of(change))


def added(token: Token, draft: writing.Draft, session: str = "") -> str:
    fact, merged = writing.fact_add(
        project=token.project, draft=draft, author=Author(token, session)
    )
    opening = f"Fact {fact.pk} was already known." if merged else f"Added fact {fact.pk}."
    anchors = [str(each) for each in fact.evidence or fact.claim.anchors]
    lines = [f"{opening} {_status_line(fact)}", *(f"- {quote(each, 600)}" for each in anchors)]
    if draft.supersedes and not draft.supersedes.retraction_id:
        lines.append(f"Fact {draft.supersedes.pk} is not superseded until an operator decides.")
    return "\n".join(lines)


def _status_line(fact: Fact) -> str:
    if fact.is_held:
        return f"It is held for review, as it is close to the retracted fact {fact.held_for_id}."
    if fact.status == Status.REFUTED:
        return (
            f"It is REFUTED on the project's branch at {fact.commit[:10]}. "
            "It is kept, and served at any commit where the code bears it out."
        )
    if fact.status == Status.VERIFIED:
        return f"It is VERIFIED at commit {fact.commit[:10]}."
    return f"It is ACTIVE, and served as unverified. {fact.note}".strip()
