"""Strengthens or weakens entries on feedback, and prunes those that keep failing."""

from collections.abc import Collection

from django.db import transaction

from memory.changelog import Author
from memory.lens import fading, lenses, review, showings
from memory.lens.history import change_record, entries_named
from memory.lens.models import Entry, EntryAction, Outcome, Settings
from memory.lens.rules import strength
from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.similarity import blames, denied, urged
from memory.proposals.inbox import proposals_close
from memory.proposals.models import ProposalStatus
from memory.text.cleaning import clean, clean_name
from monitor.lib.errors import CognetiError
from monitor.models import Project

_CONTEXT_LENGTH = 1000


@transaction.atomic
def feedback_give(
    *,
    project: Project,
    value: int,
    by: Author,
    context: str = "",
    keys: Collection[str] | None = None,
    agent: str = "",
) -> list[Entry]:
    """Without `keys`, it applies to the entries that the author's session was shown."""
    if value not in (1, -1):
        raise CognetiError("`value` must be 1 or -1")
    context = clean(context, "context", required=False)
    settings = Settings.locked(project)
    entries = (
        entries_named(project, keys, by.token) if keys else _shown(project, by, clean_name(agent))
    )
    for entry in entries:
        if entry.kind == EntryKind.DECISION:
            entry.outcome = Outcome.RIGHT if value > 0 else Outcome.WRONG
        if value > 0:
            _strengthen(entry, settings, context, by)
        elif not by.is_agent or (keys and entry.writer == by.token and not entry.vouched):
            _weaken(entry, settings, context, by, EntryAction.WEAKENED)
        else:
            _weaken(entry, settings, context, by, EntryAction.WEAKENED, critic=str(by))
    return entries


@transaction.atomic
def correction_apply(*, project: Project, text: str, by: Author, is_general: bool = True) -> None:
    """Weakens the entries shown that it touches. If it touches none, it weakens all a little.

    One that is not general only steers, maybe as an entry does. It weakens what it forbids.
    """
    settings, context = Settings.locked(project), text[:_CONTEXT_LENGTH]
    shown = _shown(project, by, "")
    blamed = [entry for entry in shown if blames(text, entry.text, entry.domain)]
    if not is_general:
        blamed = [entry for entry in blamed if denied(text) & urged(entry.text)]
    for entry in blamed:
        _weaken(entry, settings, context, by, EntryAction.CORRECTED, critic=by.session_key)
    for entry in shown if is_general and not blamed else ():
        level = _lowered(entry, strength.VAGUE_PENALTY, sheltered=True)
        change_record(entry, settings, EntryAction.CORRECTED, by, text=context, strength=level)


def _shown(project: Project, by: Author, agent: str) -> list[Entry]:
    rows = Entry.objects.filter(pruned=False).open_to(by.token).order_by("pk")
    if by.session_key:
        return list(rows.filter(pk__in=showings.context(project, by.session_key).shown_at))
    token_id = by.token.pk if by.token else None
    ids = (
        showings.last_lens(project, agent) or lenses.lens_compile(project, agent, token_id).entries
    )
    return list(rows.filter(pk__in=ids).seen_by(agent))


def _strengthen(entry: Entry, settings: Settings, context: str, by: Author) -> None:
    entry.reinforcements += 1
    entry.failures, entry.critics = 0, []
    level = strength.raised(entry.strength)
    change_record(entry, settings, EntryAction.STRENGTHENED, by, text=context, strength=level)


def _lowered(entry: Entry, penalty: float, *, sheltered: bool) -> float:
    if entry.vouched:
        return max(entry.strength - penalty, min(entry.strength, strength.VOUCHED_FLOOR))
    return strength.lowered(entry.strength, penalty, sheltered=sheltered)


def _weaken(
    entry: Entry,
    settings: Settings,
    context: str,
    by: Author,
    action: EntryAction,
    critic: str = "",
) -> None:
    """A `critic` is a session or an agent's token, with less say than an operator or the writer."""
    was_live, is_lesson = entry.status == "live", entry.kind != EntryKind.DECISION
    entry.failures += 1
    entry.critics = sorted({*entry.critics, critic})
    # One bad afternoon must not take a lesson away from everyone else.
    is_alone = len(entry.critics) == 1 and not entry.agent
    sheltered = bool(critic) and is_lesson and (entry.vouched or is_alone)
    if sheltered:
        level = _lowered(entry, strength.PENALTY, sheltered=True)
    else:
        level = strength.lowered(entry.strength)
    change_record(entry, settings, action, by, text=context, strength=level)
    if sheltered and entry.vouched:
        review.entry_doubt(entry, by, context)
    if entry.status != "faded" or sheltered or not is_lesson:
        return
    if entry.failures >= strength.FAILURES_TO_PRUNE:
        entry.pruned = True
        proposals_close(review.proposals_about(entry), ProposalStatus.DISMISSED, by)
        reason = f"It failed {entry.failures} times in a row."
        change_record(entry, settings, EntryAction.PRUNED, by, text=reason)
    if was_live and entry.kind == EntryKind.OVERRIDE:
        fading.warn(settings.project, entry)
