import re

from django.db.models import Q
from django.http import Http404

from memory.facts.models import Fact
from memory.facts.models.facts import FactQuerySet
from monitor.models import Project


def fact_named(project: Project, name: object) -> Fact:
    """By its id, or by the id that it had in an imported store."""
    text = str(name).strip()
    number = re.fullmatch(r"(?i)(?:fact\s*|#)?([0-9]{1,18})", text)
    facts = project.facts.select_related("retraction")
    found = facts.filter(pk=number[1]) if number else facts.filter(node_id=text)
    if not text or not text.isprintable() or not (fact := found.first()):
        raise Http404
    fact.project = project
    return fact


def awaiting_review(project: Project) -> FactQuerySet:
    return project.facts.unretracted().filter(Q(held_for__isnull=False) | Q(request__isnull=False))
