"""The tools of mscodebase-intelligence, with their names and arguments."""

import json
from typing import Annotated, Any

from django.db.models import F, Q, Window
from django.db.models.functions import RowNumber
from pydantic import Field

from memory.changelog import Author
from memory.facts.checking.verdicts import Status
from memory.facts.editing import retracting
from memory.facts.editing.writing import Draft
from memory.facts.history.changes import receipt_of
from memory.facts.prose.wording import topics
from memory.facts.reading import Reader, candidates, facts_read, presenting
from memory.facts.schemas import FactId, SessionKey
from memory.facts.selectors import fact_named
from memory.facts.tools.own import Commit, added, facts_retract
from memory.facts.transfer.decisions import decisions_collect
from memory.facts.transfer.nodes import node_from_data
from monitor.api.tools import Toolbox
from monitor.engine.text import quote
from monitor.lib.errors import CognetiError
from monitor.models import Token, TokenRole

toolbox = Toolbox()
_ALL = 10_000
_SIMILAR_INCIDENTS = 5


@toolbox.tool(writes=True)
def intel_add_memory_node(
    token: Token, section: str, data_json: str | dict[str, Any], status: str = "ACTIVE"
) -> str:
    """Like facts_add. `data_json` holds `claim`, and may hold `anchors` and `depends_on`."""
    if status.strip().upper() not in (Status.ACTIVE, Status.VERIFIED):
        raise CognetiError("`status` is ACTIVE or VERIFIED. Either way, the code decides.")
    try:
        node = node_from_data(json.loads(data_json) if isinstance(data_json, str) else data_json)
    except (ValueError, RecursionError) as error:
        raise CognetiError(f"`data_json` is not JSON: {error}") from error
    depends_on = [fact_named(token.project, each) for each in node.depends_on[:100]]
    return added(token, Draft(node.text, node.anchors, section, node.details, depends_on))


@toolbox.tool(writes=False)
def intel_get_project_memory(
    token: Token,
    include_retracted: bool = False,
    verify_on_read: bool = True,
    limit: Annotated[int, Field(ge=0, le=_ALL)] = 3,
    commit: Commit = "",
    session: SessionKey = "",
) -> str:
    """Like facts_load. `limit` is for each section, and 0 means all. Every read is verified."""
    reader = Reader(token.project, commit.strip(), session)
    facts = candidates(token.project)
    if limit:
        # Twice as many are checked, to fill the places of those that turn out to be refuted.
        place = Window(RowNumber(), partition_by="section", order_by=["-status", F("pk").desc()])
        live = (
            facts.exclude(status=Status.REFUTED)
            .annotate(place=place)
            .filter(place__lte=2 * limit + 1)
        )
        facts = facts.filter(Q(pk__in=live.values("pk")) | Q(status=Status.REFUTED))
    reading = facts_read(reader, facts, limit=_ALL)
    reading.keep_of_each_section(limit or _ALL)
    reader.was_given(reading.facts)
    lines = [presenting.listing(reading)]
    if include_retracted:
        shown = [fact.pk for fact in reading.facts]
        refuted = token.project.facts.filter(status=Status.REFUTED).exclude(pk__in=shown)
        lines += [
            f"- FALSE, do not rely on it: fact {fact.pk} is {fact.get_cause_display().upper()}, "
            f"{quote(fact.text, 300)}, because {quote(fact.why_refuted, 300)}"
            for fact in refuted.select_related("retraction").order_by("-status_since")[:200]
        ]
    return "\n".join(lines)


@toolbox.tool(writes=True)
def intel_retract_memory_node(token: Token, node_id: FactId, reason: str) -> str:
    """Like facts_retract."""
    return facts_retract(token, node_id, reason)


@toolbox.tool(writes=True)
def intel_restore_memory_node(token: Token, node_id: FactId, reason: str) -> str:
    """Restore a retracted fact. Only an operator's token may."""
    if token.role != TokenRole.OPERATOR:
        raise CognetiError("Only an operator can restore a fact.")
    fact = fact_named(token.project, node_id)
    retracting.fact_restore(fact=fact, reason=reason, author=Author(token))
    return f"Restored fact {fact.pk}. It is {fact.status}."


@toolbox.tool(writes=True)
def intel_supersede_memory_node(
    token: Token, node_id: FactId, reason: str, new_node_id: FactId = ""
) -> str:
    """Mark a fact as once true and now replaced."""
    change = retracting.fact_supersede(
        fact=fact_named(token.project, node_id),
        successor=fact_named(token.project, new_node_id) if new_node_id else None,
        reason=reason,
        author=Author(token),
    )
    return str(receipt_of(change))


@toolbox.tool(writes=True)
def intel_log_incident(
    token: Token, component: str, symptom: str, root_cause: str, fix: str, success: bool
) -> str:
    """Record a failure, its cause, and whether the fix worked."""
    if not symptom.strip():
        raise CognetiError("`symptom` is blank.")
    node = node_from_data(
        {
            "component": component,
            "symptom": symptom,
            "root_cause": root_cause,
            "fix": fix,
            "success": success,
        }
    )
    return added(token, Draft(node.text, section="incidents", details=node.details))


@toolbox.tool(writes=False)
def intel_analyze_incident(
    token: Token, error_message: str, commit: Commit = "", session: SessionKey = ""
) -> str:
    """Find earlier incidents whose symptom is like this error."""
    incidents, message = candidates(token.project, section="incidents"), error_message[-10_000:]
    wanted = topics(message)
    shared = {
        pk: len(wanted & topics(str(details.get("symptom", text))))
        for pk, text, details in incidents.values_list("pk", "text", "details")[:_ALL]
    }
    best = sorted(shared, key=lambda pk: -shared[pk])[:_SIMILAR_INCIDENTS]
    alike = [pk for pk in best if shared[pk] >= min(2, len(wanted) or 1)]
    reader = Reader(token.project, commit.strip(), session)
    reading = facts_read(reader, incidents.filter(pk__in=alike), limit=_SIMILAR_INCIDENTS)
    reading.facts.sort(key=lambda fact: -shared[fact.pk])
    reader.was_given(reading.facts)
    return presenting.listing(reading)


@toolbox.tool(writes=True)
def intel_auto_collect_adrs(
    token: Token, max_commits: Annotated[int, Field(ge=1, le=1000)] = 50
) -> str:
    """Turn commit messages that tell of design decisions into decision records, once each."""
    added_now = decisions_collect(project=token.project, commits=max_commits, author=Author(token))
    return f"Added {added_now} decision records."
