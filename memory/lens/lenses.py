"""Compiles a lens, and gets it to an agent."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from memory.lens import review, self_model
from memory.lens.history import TOPIC
from memory.lens.models import Entry, Settings, Showing
from memory.lens.rules import wording
from memory.lens.rules.kinds import EntryKind
from memory.lens.rules.wording import Lens, Line
from memory.text.cleaning import clean_name
from monitor import outbox
from monitor.models import Project, Session, Source

_CANDIDATES_PER_KIND = 100


def lens_compile(
    project: Project, agent: str = "", token_id: int | None = None, without: Collection[int] = ()
) -> Lens:
    """For the sessions of the token, or with none, what every token's get."""
    visible = Entry.objects.filter(project=project).seen_by(agent).reaching(token_id)
    ranked = visible.exclude(pk__in=without).servable().strongest_first("-pinned", "-vouched")
    places = dict.fromkeys(EntryKind, _CANDIDATES_PER_KIND)
    candidates = []
    for pk, kind in ranked.values_list("pk", "kind"):
        places[EntryKind(kind)] -= 1
        if places[EntryKind(kind)] >= 0:
            candidates.append(pk)
    if not candidates:
        return Lens("", [])
    return wording.compose(
        wording.LENS_HEADING,
        lines(ranked.filter(pk__in=candidates), agent, token_id),
        Settings.of(project).budget,
        self_model.evidence(project, agent),
    )


def crowded_out(project: Project, entries: Iterable[Entry]) -> set[int]:
    """Those that do not fit into the lens of the agents that they are for."""
    readers = defaultdict[tuple[str, int | None], set[int]](set)
    for entry in entries:
        readers[entry.agent, entry.writer_id if entry.waits else None].add(entry.pk)
    return {
        pk
        for (agent, token_id), own in readers.items()
        for pk in own - set(lens_compile(project, agent, token_id).entries)
    }


@transaction.atomic
def lens_read(
    *,
    project: Project,
    agent: str,
    session_key: str,
    token_id: int | None = None,
    acts: bool = True,
) -> Lens:
    """The lens for a reader. If the reader `acts` on it, later feedback knows what was in it."""
    if session_key and not agent:
        session = project.sessions.filter(key=session_key).only("project", "agent").first()
        agent = session.agent if session else ""
    agent = clean_name(agent)
    lens = lens_compile(project, agent, token_id)
    if not acts:
        return lens
    where = {"project": project, "session_key": session_key, "agent": agent}
    if not session_key:
        Showing.objects.filter(**where).delete()
    if lens.entries:
        Showing.objects.create(**where, occasion=Showing.Occasion.READ, entries=lens.entries)
    return lens


def lens_send(
    *, session: Session, lens: Lens, occasion: Showing.Occasion, retracted: Iterable[int] = ()
) -> None:
    if not lens.text:
        return
    topic = "recall" if occasion == Showing.Occasion.PROMPT else TOPIC
    gone = set(retracted) & set(lens.entries)
    Showing.objects.create(
        project_id=session.project_id,
        session_key=session.key,
        agent=session.agent,
        occasion=occasion,
        injection=outbox.injection_create(
            session=session, source=Source.LENS, text=lens.text, topic=topic
        ),
        entries=[each for each in lens.entries if each not in gone],
        retracted=list(gone),
    )


def lines(entries: QuerySet[Entry], agent: str, token_id: int | None) -> list[Line]:
    rivals = Entry.objects.seen_by(agent).reaching(token_id).servable().only("key")
    rows = entries.defer("terms").prefetch_related(Prefetch("conflicts", rivals), "writer")
    questions = [entry for entry in rows if entry.kind == EntryKind.CURIOSITY]
    own = review.own_evidence(questions[0].project_id, token_id) if questions else {}
    found = []
    for entry in rows:
        kind, keys = EntryKind(entry.kind), [each.key for each in entry.conflicts.all()]
        evidence = own.get(entry.key, entry.latest_evidence)
        writer = "" if entry.vouched else str(entry.writer or "an agent")
        text = wording.instruction(kind, entry.text, entry.key, evidence, keys, writer)
        found.append(Line(entry.pk, kind, text, entry.pinned, entry.vouched))
    return found
