"""A lens with an entry of each kind, judged decisions, and a question that found its answer."""

from django.db import transaction

from cogneti_web.demo import stage
from memory.changelog import Author
from memory.lens.curiosities import curiosity_evolve, curiosity_resolve
from memory.lens.entries import entry_add
from memory.lens.feedback import feedback_give
from memory.lens.models import Entry
from memory.lens.rules.kinds import EntryKind
from monitor.models import Project

_ENTRIES = [
    (EntryKind.OVERRIDE, "Never run a migration against production from a laptop."),
    (EntryKind.PROTECTION, "Keep amounts as decimals, as floats have cost us cents before."),
    (EntryKind.PERCEPTION, "A refused connection here is usually a wrong port in .env."),
    (EntryKind.SELF_OBS, "I retry a failing command before I have read its error."),
    (EntryKind.DECISION, "Sales tax is rounded once for the order, not for each line."),
    (EntryKind.CURIOSITY, "Do stock reservations expire when a cart is abandoned?"),
    (EntryKind.CURIOSITY, "Why is the order export slow on Mondays?"),
    (EntryKind.CURIOSITY, "What makes the checkout tests flaky?"),
]
# With the stated confidence, and whether it proved right.
_DECISIONS = [
    ("Retry a failed payment three times.", 0.6, True),
    ("Cache the product list for an hour.", 0.6, False),
    ("Index orders by customer and date.", 0.8, True),
    ("Keep refunds in a table of their own.", 0.95, True),
    ("Drop the old address column in this release.", 0.95, False),
]


@transaction.atomic
def seed(project: Project) -> None:
    if Entry.objects.filter(project=project).exists():
        return
    by = Author(stage.AGENT)
    *keys, slow, flaky = (
        entry_add(project=project, kind=kind, text=text, by=by).entry.key for kind, text in _ENTRIES
    )
    feedback_give(project=project, value=1, by=by, context="It saved an hour.", keys=keys[1:3])
    curiosity_evolve(project=project, key=slow, evidence="The weekly backup runs then.", by=by)
    answer = "The checkout tests share one cart, so they fail when run in parallel."
    curiosity_resolve(project=project, key=flaky, text=answer, by=by)
    for text, confidence, was_right in _DECISIONS:
        made = entry_add(
            project=project, kind=EntryKind.DECISION, text=text, confidence=confidence, by=by
        )
        feedback_give(project=project, value=1 if was_right else -1, by=by, keys=[made.entry.key])
