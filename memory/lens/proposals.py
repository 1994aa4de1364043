"""The lens's proposals: lessons from what recurs across sessions, and what deciding each does."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from memory.changelog import Author
from memory.lens.entries import entry_add, entry_prune, vouch, wake
from memory.lens.history import change_record, entry_locked
from memory.lens.models import EntryAction, Settings, Sighting
from memory.lens.review import Matter
from memory.lens.rules import strength
from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.patterns import Seen, recurrences
from memory.lens.rules.terms import terms
from memory.lens.self_model import WINDOW
from memory.proposals.inbox import Handling, proposal_make, register
from memory.proposals.models import Proposal, ProposalKind
from monitor.models import Origin, Project, Reflection

CONFIDENCE = 0.8
_MOST_OPEN = 15
_MOST_READ = 2000
_EXAMPLES = 50
_COMPARED = 100


def proposals_consolidate(*, project: Project, history: Iterable[Seen] = ()) -> None:
    """`history` adds to what live sessions showed lately."""
    proposed = dict(project.proposals.filter(kind=ProposalKind.LESSON).values_list("key", "text"))
    if not (found := recurrences(_unused(project, [*_sightings(project), *history]), proposed)):
        return
    with transaction.atomic():
        Settings.locked(project)
        room = _MOST_OPEN - project.proposals.pending().exclude(kind=ProposalKind.ENTRY).count()
        new = [each for each in found if each.pattern not in proposed]
        new.sort(key=lambda each: -len(each.examples))
        for each in [*(old for old in found if old.pattern in proposed), *new[: max(room, 0)]]:
            sessions = len(each.examples)
            proposal_make(
                project=project,
                kind=ProposalKind.LESSON,
                key=each.pattern,
                title=each.title,
                text=each.text,
                note=f"Seen in {sessions} sessions. {each.kind.label} for "
                f"{each.agent or 'the whole project'}.",
                details={"kind": each.kind, "agent": each.agent, "sessions": sessions},
                examples=list(each.examples.items())[:_EXAMPLES],
            )


def _unused(project: Project, sightings: list[Seen]) -> list[Seen]:
    """Words that stand behind a rule, or a lesson about one call, make no second proposal."""
    others = project.proposals.filter(Q(kind=ProposalKind.RULE) | Q(key__startswith="rejected:"))
    used = {
        (session, said[:_COMPARED])
        for examples in others.values_list("examples", flat=True)
        for session, said in examples
    }
    return [each for each in sightings if (each.session, each.example[:_COMPARED]) not in used]


def _lesson_accept(proposal: Proposal, by: Author) -> None:
    entry, _ = entry_add(
        project=proposal.project,
        kind=EntryKind(proposal.details["kind"]),
        text=proposal.text,
        confidence=CONFIDENCE,
        agent=proposal.details["agent"],
        source=f"{proposal.title}, in {proposal.details['sessions']} sessions",
        by=Author(str(by), next(iter(proposal.sessions), "")),
    )
    proposal.path = entry.get_absolute_url()


def _entry_accept(proposal: Proposal, by: Author) -> None:
    entry, settings = entry_locked(proposal.project, proposal.details["entry"])
    level = entry.strength
    if proposal.details["matter"] == Matter.EVIDENCE:
        entry.latest_evidence, entry.evidence_at = proposal.text, timezone.now()
    else:
        entry.text, entry.terms = proposal.text, sorted(terms(proposal.text))
        if entry.failures or entry.status != "live":
            level, entry.reinforcements = max(level, strength.DEFAULT), entry.reinforcements + 1
        entry.pruned, entry.failures, entry.critics = False, 0, []
        vouch(entry, by)
        wake(entry, settings)
    change_record(entry, settings, EntryAction.ACCEPTED, by, text=proposal.text, strength=level)


def _entry_dismiss(proposal: Proposal, by: Author) -> None:
    if proposal.details["matter"] == Matter.WRITTEN:
        entry_prune(project=proposal.project, key=proposal.details["entry"], by=by)


def _sightings(project: Project) -> list[Seen]:
    recent = project.sessions.filter(last_event_at__gte=timezone.now() - WINDOW)
    sessions = recent.exclude(origin=Origin.IMPORT)
    whose = ("session__key", "session__agent")
    reflections = Reflection.objects.filter(session__in=sessions).order_by("-pk")
    sightings = Sighting.objects.filter(session__in=sessions).order_by("-pk")
    return [
        *map(Seen._make, reflections.values_list("detector", *whose, "evidence")[:_MOST_READ]),
        *map(Seen._make, sightings.values_list("pattern", *whose, "example")[:_MOST_READ]),
    ]


register(ProposalKind.LESSON, Handling("lens", _lesson_accept))
register(ProposalKind.ENTRY, Handling("lens", _entry_accept, _entry_dismiss))
