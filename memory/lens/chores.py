"""Cycles that need a model. Cogneti writes the prompt, and an agent does the thinking."""

import shlex
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from memory.lens import self_model
from memory.lens.models import Cycle, Entry, Settings, Sighting
from memory.lens.rules.kinds import EntryKind
from memory.text.cleaning import clean_name
from monitor import outbox
from monitor.engine.text import framed, quote
from monitor.models import Injection, Project, Session, Source, Status

_TOPIC = "chore"
_LIFETIME = timedelta(minutes=2)  # A host that can resume its agent comes for it at once.
_NOTES = 5
_MANNERS = (
    "Reach a tool that is not listed through more_tools. "
    "Change no files for this, and stop when it is done."
)


def _command(project: Project, words: str) -> str:
    """Without `--project`, it would write to the lens of `default`."""
    return f"`cogneti lens {words} --project {shlex.quote(project.name)}`"


def _notes(project: Project, agent: str, every: timedelta) -> str:
    since = timezone.now() - every
    sessions = self_model.recent_sessions(project, agent).filter(last_event_at__gte=since)
    titles = sessions.exclude(title="").order_by("-pk").values_list("title", flat=True)[:_NOTES]
    if not titles and not Entry.objects.filter(project=project).seen_by(agent).exists():
        return ""
    corrections = Sighting.objects.filter(
        session__in=sessions, pattern=Sighting.CORRECTION, at__gte=since
    )
    return "\n".join(
        [
            "Read your notes from the last day, and recall its work. If something changed how you "
            "see a task, record it as one imperative sentence with the lens_add tool, or with "
            f"{_command(project, 'add perception TEXT')}. "
            f"Add at most three, and none if nothing did. {_MANNERS}",
            *(f"- A task: {quote(title)}" for title in titles),
            *(f"- A correction: {quote(c.example)}" for c in corrections.order_by("-pk")[:_NOTES]),
        ]
    )


def _pulse(project: Project, agent: str, every: timedelta) -> str:
    rows = Entry.objects.filter(project=project, kind=EntryKind.CURIOSITY).seen_by(agent)
    questions = list(rows.servable().order_by("pk"))
    if not questions:
        return ""
    # They take turns, so that one which cannot be answered does not hold up the rest.
    turn = int(timezone.now().timestamp() / every.total_seconds())
    question = questions[turn % len(questions)]
    return (
        f"Take one small action that sheds light on this question: {quote(question.text, 500)} "
        "Record what you find with the lens_curiosity_evolve tool, or with "
        f"{_command(project, f'curiosity evolve {question.key} EVIDENCE')}. "
        f"If that answers it, resolve it instead. {_MANNERS}"
    )


def _explore(project: Project, agent: str, every: timedelta) -> str:
    return (
        "Spend a few minutes on a part of this project that you do not understand yet. Record one "
        "question that it raises with the lens_curiosity_add tool, or with "
        f"{_command(project, 'curiosity add QUESTION')}. {_MANNERS}"
    )


_PROMPTS = {"pulse": _pulse, "notes": _notes, "explore": _explore}


@transaction.atomic
def chores_take(*, project: Project, agent: str = "", peek: bool = False) -> list[str]:
    """The prompts that are due. Unless it is a `peek`, each is then done until its next turn."""
    agent = clean_name(agent)
    due = dict(_due(Settings.locked(project), agent))
    for name in () if peek else due:
        _mark(project, name, agent, None)
    return list(due.values())


def chore_hand_over(*, session: Session) -> None:
    """Gives an agent that has just finished its turn one prompt, if the project allows that."""
    project = session.project
    if not Settings.of(project).prompt_idle_agents:
        return
    if session.injections.filter(resumes=True, status=Status.QUEUED).exists():
        return
    if chore := next(_due(Settings.locked(project), session.agent), None):
        injection = outbox.injection_create(
            session=session,
            source=Source.LENS,
            text=chore[1],
            topic=_TOPIC,
            resumes=True,
            lifetime=_LIFETIME,
        )
        _mark(project, chore[0], session.agent, injection)


def chore_withdraw(*, session: Session) -> None:
    waiting = session.injections.filter(source=Source.LENS, topic=_TOPIC, status=Status.QUEUED)
    if waiting.exists():
        outbox.injections_withdraw(waiting, "A person gave the agent work.")


def _due(settings: Settings, agent: str) -> Iterator[tuple[str, str]]:
    # A prompt that never reached its agent is still to be done.
    handed_out = Q(injection=None) | Q(injection__status=Status.QUEUED)
    handed_out |= Q(injection__sent_at__isnull=False)
    cycles = Cycle.objects.filter(handed_out, project=settings.project, agent=agent)
    ran_at = dict(cycles.values_list("name", "ran_at"))
    for name, write in _PROMPTS.items():
        every = timedelta(minutes=getattr(settings, f"{name}_minutes") or 0)
        is_due = every and (name not in ran_at or ran_at[name] + every <= timezone.now())
        if is_due and (prompt := write(settings.project, agent, every)):
            yield name, framed(prompt)


def _mark(project: Project, name: str, agent: str, injection: Injection | None) -> None:
    done = {"ran_at": timezone.now(), "injection": injection}
    Cycle.objects.update_or_create(done, project=project, name=name, agent=agent)
