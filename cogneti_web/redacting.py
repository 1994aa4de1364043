"""Redacts again what is stored, as the rules may have learnt a shape since."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from django.apps import apps
from django.db import transaction

from memory.facts.prose.wording import searchable
from memory.lens.rules import terms as lens
from memory.skills import matching
from memory.skills.library import skill_retire
from memory.skills.models import Skill
from memory.skills.source import without_secrets
from monitor.accounts import audit
from monitor.cleaning import clean_event, parse_event
from monitor.cleaning.looks import REDACTED, is_secret
from monitor.cleaning.redaction import redact
from monitor.lib.folding import fold
from monitor.models import Session
from monitor.sessions import search

_WORD = re.compile(r"[\w-]{8,}", re.ASCII)
# The columns that hold what agents and people wrote.
WRITTEN = {
    "monitor.Event": "data reading",
    "monitor.Session": "title agent cwd branch trouble api_error checks",
    "monitor.Commit": "subject branch",
    "monitor.Injection": "text reason",
    "monitor.Reflection": "evidence proposed_text",
    "monitor.Alert": "text",
    "monitor.AuditEntry": "subject detail",
    "evidence.Trial": "forks",
    "protocol.Version": "content note",
    "protocol.Tracker": "notes identity",
    "protocol.Round": "answer",
    "facts.Fact": "section text details origin stored_claim findings note",
    "facts.Change": "reason evidence earlier_claim",
    "facts.CheckoutVerdict": "findings note",
    "facts.InstructionFile": "text",
    "facts.StaleLine": "text reason gone",
    "lens.Entry": "text domain source progress latest_evidence",
    "lens.Change": "text",
    "lens.Sighting": "example",
    "proposals.Proposal": "title text note details examples",
    "skills.Artifact": "name text preview",
    "skills.Skill": "task solution retired_because",
    "skills.Proof": "task tests solution",
    "skills.Trace": "task error",
    "skills.Run": "verdict refusal",
    "skills.Failure": "task solution error context",
    "skills.Occurrence": "message example subject remedy",
}


def store_redact() -> Counter[str]:
    """How many rows changed, by table. The server may be running, and it can be run again."""
    changed: Counter[str] = Counter()
    for label, fields in WRITTEN.items():
        rows = apps.get_model(label).objects.all()
        for found in rows.only(*fields.split()).iterator(chunk_size=100):
            if any(_changes(found, fields)):
                with transaction.atomic():  # Read again, as it may have changed meanwhile.
                    for row in rows.select_for_update(no_key=True).filter(pk=found.pk):
                        _rewrite(row, fields)
                        changed[label] += 1
    detail = f"rows: {changed.total():,}"
    audit.record(audit.COMMAND_LINE, "redacted", "the store", project=None, detail=detail)
    return changed


def _changes(row: Any, fields: str) -> Iterator[tuple[str, Any]]:
    for name in fields.split():
        old = getattr(row, name)
        if (new := _REDACTORS.get(name, _redacted)(old)) != old:
            yield name, new


def _rewrite(row: Any, fields: str) -> None:
    changes, before = dict(_changes(row, fields)), getattr(row, "text", "")
    for name, value in changes.items():
        setattr(
            row,
            name,
            value[: row._meta.get_field(name).max_length] if type(value) is str else value,
        )
    # Indexes and caches hold the same words in another form.
    match row._meta.label:
        case "monitor.Event":
            event = parse_event(row.data)
            had_output = len(row.search) > len(fold(search.text_of(event, failed=False)))
            row.search = fold(search.text_of(event, failed=had_output))
            Session.objects.filter(pk=row.session_id).update(engine_state=b"")
        case "facts.Fact":
            _take_out_of_checks(row, {*_WORD.findall(before)} - {*_WORD.findall(row.text)})
            said = [each for each in row.details.values() if isinstance(each, str)]
            anchored = [each.value for each in row.claim.anchors]
            row.search = searchable(" ".join([row.text, *said, *anchored]))
        case "lens.Entry":
            row.terms = sorted(lens.terms(row.text))
        case "skills.Skill" | "skills.Failure":
            row.terms = matching.terms(row.task)
    row.save()
    if isinstance(row, Skill) and "solution" in changes and not row.retired_at:
        reason = "A secret was taken out of its code, which has not been tested since."
        skill_retire(skill=row, actor=audit.COMMAND_LINE, reason=reason)


def _take_out_of_checks(fact: Any, secrets: set[str]) -> None:
    """An anchor guessed from a fact's text holds the bare value, with nothing to tell it by."""
    rows = [fact]
    for label in ("facts.Change", "facts.CheckoutVerdict"):
        rows += apps.get_model(label).objects.filter(fact=fact)
    for row, secret in product(rows, secrets):
        for name in WRITTEN[row._meta.label].split():
            setattr(row, name, _redacted(getattr(row, name), known=secret))
        row.save()


def _redacted(value: Any, name: str = "", known: str = REDACTED) -> Any:
    """Unlike an event's values, these are never cut."""
    if isinstance(value, dict):
        return {key: _redacted(item, key, known) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item, known=known) for item in value]
    if isinstance(value, str):
        return REDACTED if is_secret(name, value) else redact(value.replace(known, REDACTED))
    return value


_REDACTORS: dict[str, Callable[[Any], Any]] = {
    "data": lambda data: clean_event(data).data,
    "solution": without_secrets,
    "tests": without_secrets,
}
