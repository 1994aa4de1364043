"""Imports a whole store. Importing it again adds nothing, and undoes no restore."""

from django.utils import timezone

from memory.changelog import Author
from memory.facts.editing.retracting import carry_out
from memory.facts.editing.writing import Draft, fact_store
from memory.facts.history.changes import RetractedError, changing
from memory.facts.models import Cause, Fact
from memory.facts.transfer.nodes import Node, entries_of, node_of
from memory.facts.transfer.report import Line, Report
from memory.text.cleaning import TEXT_LENGTH, clean
from monitor.accounts import audit
from monitor.lib.errors import CognetiError
from monitor.models import Project


def store_import(*, project: Project, content: bytes, author: Author) -> Report:
    entries, report = entries_of(content), Report()
    stored: list[tuple[Node, Fact]] = []
    added: list[tuple[Node, Fact]] = []
    with changing(project):
        for number, entry in enumerate(entries, 1):
            try:
                node = node_of(entry)
                fact, merged = _store(project, node, author)
            except CognetiError as error:
                report.skipped.append(Line(origin=f"entry {number}", text="", why=str(error)))
                continue
            stored.append((node, fact))
            added += [] if merged else [(node, fact)]
        by_id = {node.id: fact for node, fact in stored if node.id}
        # Withdrawing comes before linking, so that each fact keeps its own receipt.
        for node, fact in added:
            _withdraw(node, fact, by_id, author)
        for node, fact in added:
            fact.depends_on.add(*(by_id[each] for each in node.depends_on if each in by_id))
        report.added, report.merged = len(added), len(stored) - len(added)
        audit.record(author.actor, "imported", f"{len(added)} facts", project=project)
    return report.conclude(project, [(node.id or f"fact {fact.pk}", fact) for node, fact in stored])


def _store(project: Project, node: Node, author: Author) -> tuple[Fact, bool]:
    draft = Draft(node.text, node.anchors, node.section, node.details, origin="an imported store")
    try:
        fact, merged = fact_store(project=project, draft=draft, author=author)
    except RetractedError as error:
        return project.facts.get(pk=error.receipt.id), True
    if not merged:
        fact.author = node.author[:250] or fact.author
        fact.created_at = node.created_at or fact.created_at
    fact.node_id = fact.node_id or ("" if node.id.isdigit() else node.id[:100])
    fact.save(update_fields=["author", "created_at", "node_id"])
    return fact, merged


def _withdraw(node: Node, fact: Fact, by_id: dict[str, Fact], author: Author) -> None:
    if withdrawal := node.withdrawal:
        carry_out(
            fact,
            Cause(withdrawal["cause"]),
            Author(withdrawal.get("who") or str(author)),
            by_id.get(withdrawal["successor"]),
            reason=clean(withdrawal["reason"][:TEXT_LENGTH], "reason"),
            created_at=withdrawal["when"] or timezone.now(),
        )
