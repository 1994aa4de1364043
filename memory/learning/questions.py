"""Failures that keep coming back unexplained. An accepted one is a curiosity in the lens."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from memory.changelog import Author
from memory.learning import tips
from memory.learning.history import Call, Finding, Story
from memory.learning.jobs import is_check
from memory.lens.curiosities import curiosity_evolve, curiosity_resolve
from memory.lens.entries import entry_add
from memory.lens.models import Entry
from memory.lens.rules.kinds import EntryKind, Stage
from memory.proposals.models import Proposal, ProposalKind
from memory.skills.clusters import naming
from monitor.engine import causes
from monitor.engine.coverage import failing_tests, selection
from monitor.engine.text import one_line, quote
from monitor.models import Project

RESOLVED = "resolved:"
_LEAST_SESSIONS = 3
_LEAST_UNEXPLAINED = 2
_MOST_TOGETHER = 5  # More tests than this fail for a cause that they share.
_NO_TEST = re.compile(r"\S+/[\w-]+|\(.*")  # A package, or a total.
_LEAST_CLEAN = 10
_LEAVES_OUT = re.compile(r"(?i)\b(?:not|grep|rg|short)\b|skip|deselect|ignore|exclude|=")


@dataclass
class Failure:
    what: str = ""  # A test or an error.
    sightings: dict[str, Call] = field(default_factory=dict)  # The last of each session.
    unexplained: dict[str, str] = field(default_factory=dict)
    runs: int = 0  # The sessions that ran its job, from the first sighting on.
    clean: int = 0  # Those of them since the last.

    @property
    def last(self) -> Call:
        return max(self.sightings.values(), key=lambda call: call.at)

    @property
    def job(self) -> str:
        jobs = Counter(job for call in self.sightings.values() for job in call.jobs)
        return next(job for job, _ in jobs.most_common() if is_check(job))

    @property
    def has_stopped(self) -> bool:
        """It has stayed away three times as long as it used to."""
        return self.clean >= max(_LEAST_CLEAN, 3 * (self.runs - self.clean) / len(self.sightings))


def failures_of(stories: list[Story]) -> dict[str, Failure]:
    """By signature."""
    failures = defaultdict[str, Failure](Failure)
    ran = defaultdict[str, dict[str, datetime]](dict)
    for story in stories:
        for at, call in enumerate(story.calls):
            for job in call.jobs:
                ran[job][story.key] = call.at
            for what in _what_failed(call):
                failure = failures[tips.signature(what)]
                failure.what, failure.sightings[story.key] = what, call
                if why := _why_unexplained(story.calls, at, what):
                    failure.unexplained[story.key] = why
    for failure in failures.values():
        first, last = min(call.at for call in failure.sightings.values()), failure.last.at
        others = [at for key, at in ran[failure.job].items() if key not in failure.sightings]
        failure.runs = len(failure.sightings) + sum(at >= first for at in others)
        failure.clean = sum(at > last for at in others)
    return dict(failures)


def _what_failed(call: Call) -> tuple[str, ...]:
    """Only a check ought to give the same answer each time."""
    if not (call.failed and any(map(is_check, call.jobs))):
        return ()
    if tests := failing_tests(call.event.output):
        written = (re.search(re.escape(each), call.event.output, re.IGNORECASE) for each in tests)
        names = tuple(each[0] for each in written if each and not _NO_TEST.fullmatch(each[0]))
        return names if len(tests) <= _MOST_TOGETHER else ()
    is_named = causes.NAMED_ERROR.search(call.error) or causes.DIAGNOSTIC.search(call.error)
    return (call.error,) if is_named else ()


def _why_unexplained(calls: list[Call], at: int, what: str) -> str:
    call = calls[at]
    for later in calls[at + 1 : at + 1 + tips.HORIZON]:
        if not (later.failed or later.error) and _runs_again(call, later, what):
            return "It passed on a second run, with nothing changed"
        if later.edited or later.jobs:
            break
    if "git stash" in call.jobs:
        return "It failed with the session's work put aside"
    return "" if any(each.edited for each in calls[:at]) else "It failed before any edit"


def _runs_again(call: Call, later: Call, what: str) -> bool:
    """With the same choice of tests, or with this one picked out."""
    if later.action.text == call.action.text:
        return later.action.identity == call.action.identity  # Not outside the sandbox, say.
    if later.commands == call.commands:
        return True
    if not later.jobs or later.edited or not {*later.jobs} <= {*call.jobs}:
        return False
    added = " ".join({*later.commands.split()} - {*call.commands.split()})
    chosen = selection(later.action.commands)
    is_picked = any(piece in what.lower() for piece in chosen.names or chosen.files)
    is_covered = is_picked or chosen == selection(call.action.commands)
    return is_covered and not _LEAVES_OUT.search(added.replace("-count=", ""))


def questions_find(failures: dict[str, Failure], explained: set[str]) -> list[Finding]:
    found = [
        _finding(name, failure)
        for name, failure in failures.items()
        if len(failure.sightings) >= _LEAST_SESSIONS
        and len(failure.unexplained) >= max(_LEAST_UNEXPLAINED, len(failure.sightings) / 3)
        and not (failure.has_stopped or tips.signature(failure.last.error) in explained)
    ]
    return sorted(found, key=lambda each: -len(each.examples))


def _finding(name: str, failure: Failure) -> Finding:
    last = failure.last
    error = naming.without_folders(failure.what)
    text = f"Why does `{failure.job}` keep failing on {quote(error)}?"
    note = f"Seen in {len(failure.sightings)} sessions, last on {last.at:%Y-%m-%d}. In "
    note += f"{len(failure.unexplained)}, the session's own work does not explain it. Once "
    note += "accepted, agents are asked to look out for the cause."
    examples = {
        key: f"{call}. {failure.unexplained.get(key, '')}".strip()
        for key, call in reversed(failure.sightings.items())
    }
    details = {"times": len(failure.sightings)}
    return Finding(name, one_line(error, 100), text, note, details, examples)


def question_accept(proposal: Proposal, by: Author) -> None:
    project = proposal.project
    if proposal.key.startswith(RESOLVED):
        key = proposal.details["entry"]
        entry = curiosity_resolve(project=project, key=key, text=proposal.text, by=by)
    else:
        entry, _ = entry_add(
            project=project,
            kind=EntryKind.CURIOSITY,
            text=proposal.text,
            source=f"seen in {len(proposal.sessions)} sessions",
            by=by,
        )
        proposal.details |= {"entry": entry.key, "counted": proposal.sessions}
    proposal.path = entry.get_absolute_url()


def questions_follow(project: Project, failures: dict[str, Failure]) -> list[Finding]:
    """Adds new sightings to the accepted ones as evidence. Returns those that have stopped."""
    asked = project.proposals.accepted().filter(kind=ProposalKind.QUESTION, key__in=[*failures])
    entries = Entry.objects.filter(project=project, pruned=False).exclude(progress=Stage.RESOLVED)
    stopped = []
    for question in asked:
        failure, key = failures[question.key], question.details["entry"]
        if not entries.filter(key=key).exists():
            continue
        _add_evidence(question, failure)
        if failure.has_stopped:
            stopped.append(_ending(question, failure))
    return stopped


def _ending(question: Proposal, failure: Failure) -> Finding:
    return _finding(question.key, failure)._replace(
        key=RESOLVED + question.key,
        title=one_line(f"Has stopped: {question.title}", 100),
        text=f"{quote(question.title)} stopped failing after {failure.last.at:%Y-%m-%d}.",
        note=f"{failure.clean} sessions have run `{failure.job}` since, and none met it. Accept "
        "this to close the question, with the cause if you know it.",
        details={"entry": question.details["entry"]},
    )


def _add_evidence(question: Proposal, failure: Failure) -> None:
    counted = question.details["counted"]
    for session, call in failure.sightings.items():
        if session not in counted and call.at > question.created_at:
            why = failure.unexplained.get(session, "")
            curiosity_evolve(
                project=question.project,
                key=question.details["entry"],
                evidence=f"Seen again on {call.at:%Y-%m-%d}, at step {call.step}. {why}",
                by=Author("Cogneti", session),
            )
            counted.append(session)
    question.save(update_fields=["details"])
