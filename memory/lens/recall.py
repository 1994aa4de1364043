"""At each prompt, sends the entries that match it and those changed since the session saw them."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from memory.lens import lenses, showings
from memory.lens.models import Entry, Settings, Showing
from memory.lens.rules import wording
from memory.lens.rules.kinds import LESSONS, EntryKind
from memory.lens.rules.similarity import denied, touches, urged
from memory.lens.rules.terms import terms
from memory.lens.rules.wording import Line
from monitor.models import Session

_MOST_TOUCHED = 3
_QUIET = timedelta(minutes=30)  # Between two mentions of one entry.


def recall_send(
    *, session: Session, prompt: str, lens: list[int], lens_is_due: bool, rejected: set[int]
) -> None:
    """If the `lens` is due with this same reply, nothing in it is said twice."""
    project, now = session.project, timezone.now()
    seen = showings.Context() if lens_is_due else showings.context(project, session.key)
    if not lens and not seen.shown_at:
        return
    visible = (
        Entry.objects.filter(project=project).seen_by(session.agent).reaching(session.sender_id)
    )
    rows = visible.servable().strongest_first().values_list("pk", "terms", "domain", "evidence_at")
    quiet = {pk for pk, at in seen.recalled_at.items() if now - at < _QUIET}
    quiet |= rejected | set(lens if lens_is_due else ())
    asked, closeness, servable = terms(prompt), {}, set()
    changed = [] if lens_is_due else [pk for pk in lens if pk not in seen.shown_at]
    for pk, entry_terms, domain, evidence_at in rows:
        servable.add(pk)
        if pk not in quiet and (shared := touches(asked, set(entry_terms), domain)):
            closeness[pk] = shared
        if evidence_at and evidence_at > seen.shown_at.get(pk, now):
            changed.append(pk)

    wanted = [*sorted(closeness, key=lambda pk: -closeness[pk])[:_MOST_TOUCHED], *changed]
    gone = seen.shown_at.keys() - servable
    if not wanted and not gone:
        return
    lines = lenses.lines(visible.filter(pk__in=wanted), session.agent, session.sender_id)
    lines.sort(key=lambda line: wanted.index(line.entry))
    fallen = visible.filter(pk__in=gone).select_related("answer")
    lines += (_retraction(entry, session.sender_id) for entry in fallen)
    recall = wording.compose(wording.RECALL_HEADING, lines, Settings.of(project).budget // 2)
    lenses.lens_send(session=session, lens=recall, occasion=Showing.Occasion.PROMPT, retracted=gone)


def entries_rejected(session: Session, prompt: str) -> set[int]:
    """Those that urge what the prompt forbids, or that this session's person has corrected."""
    forbidden = denied(prompt)
    blamed = Q(critics__contains=[session.key]) | Q(terms__overlap=sorted(forbidden))
    rows = Entry.objects.filter(blamed, project=session.project_id, kind__in=LESSONS)
    return {
        pk
        for pk, text, critics in rows.values_list("pk", "text", "critics")
        if session.key in critics or forbidden & urged(text)
    }


def _retraction(entry: Entry, token_id: int | None) -> Line:
    answer = entry.answer
    is_known = answer and (not answer.waits or (token_id and answer.writer_id == token_id))
    text = wording.retraction(entry.text, entry.key, answer.text if answer and is_known else "")
    return Line(entry.pk, EntryKind(entry.kind), text)
