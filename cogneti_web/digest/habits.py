"""Findings about what goes wrong again and again.

Their cost is an estimate: a turn for what a person had to put right, and a step for a failed call.
"""

import re
from collections.abc import Iterator

from django.urls import reverse

from cogneti_web.digest.findings import Example, Finding, Period
from memory.facts.stale import gone_from
from memory.proposals.models import Proposal, ProposalKind, ProposalQuerySet, ProposalStatus
from monitor.engine.text import one_line, quote
from monitor.lib.wording import counted

LEAST_TIMES = 3
_NAMED_LINES = 2
_AT_STEP = re.compile(r"Step (\d+): ")
# What to do about a proposal while it is open, and once it has been accepted.
_ACTIONS: dict[str, tuple[str, str]] = {
    ProposalKind.RULE: (
        "Accept the proposed rule, and an agent that breaks it is told.",
        "If telling agents does not end it, enforce it with a git hook or in CI.",
    ),
    ProposalKind.TIP: (
        "Accept the proposed tip: {text}",
        "Remove its cause, so that agents need no tip.",
    ),
    ProposalKind.QUESTION: (
        "Accept the proposed question, and agents look out for its cause.",
        "Read what agents have noted of its cause, and mend it.",
    ),
}


def interventions(period: Period) -> Iterator[Finding]:
    times, sessions, most = period.sums.interventions
    if times >= LEAST_TIMES:
        yield Finding(
            "interventions",
            f"People interrupted an agent or rejected its call {times:,} times, "
            f"in {counted(sessions, 'session')}",
            "Read what they said where it happened most, and put what recurs in the instructions.",
            times * period.turn_cost,
            [Example(key, counted(int(own), "time"), "list=intervention") for key, own in most],
            sessions,
            is_estimate=True,
        )


def stale_instructions(period: Period) -> Iterator[Finding]:
    if not (harmful := period.harmful_lines):
        return
    calls = {(call.session.key, call.step): call for each in harmful for call in each.calls}
    examples = {
        key: Example(key, call.error, f"step={step}") for (key, step), call in calls.items()
    }
    lines = [
        f"{each.line} ({', '.join(gone.name for gone in gone_from(each.line))})"
        for each in harmful[:_NAMED_LINES]
    ]
    others = len(harmful) - len(lines)
    yield Finding(
        "stale_instructions",
        f"{counted(len(calls), 'call')} in {counted(len(examples), 'session')} failed on stale "
        f"instructions: {one_line(', '.join(lines), 200)}"
        + (f" and {counted(others, 'other line')}" if others else ""),
        "Mend the instructions: their page has a patch.",
        len(calls) * period.step_cost,
        [*examples.values()][: period.listed],
        len(examples),
        is_estimate=True,
        path=reverse("facts:instructions", args=[period.project.pk]),
    )


def skipped_rules(period: Period) -> Iterator[Finding]:
    for rule, examples in _seen(period, period.project.proposals.skipped_rules()):
        # A proposal counts over all history, so in a shorter period only its sessions are known.
        times = len(examples) if period.since else rule.details["times"]
        of = f" of {rule.details['of']:,}" if rule.details["rule"].get("first") else ""
        often = "" if period.since else f"{times:,}{of} times, "
        if times >= LEAST_TIMES:
            yield Finding(
                "skipped_rule",
                f"The rule {quote(rule.title, 100)} was not kept {often}"
                f"in {counted(len(examples), 'session')}",
                _action(rule),
                times * period.turn_cost,
                examples[: period.listed],
                len(examples),
                is_estimate=True,
                path=_path(rule),
            )


def recurring_errors(period: Period) -> Iterator[Finding]:
    """But for those that stale instructions explain."""
    explained = {
        (call.session.key, f"step={call.step}")
        for each in period.harmful_lines
        for call in each.calls
    }
    for error, examples in _seen(period, period.project.proposals.recurring_errors()):
        met = "had to find the same way past" if error.kind == ProposalKind.TIP else "ran into"
        times = len(examples)
        is_stale = sum((each.key, each.query) in explained for each in examples) >= times / 2
        if times >= LEAST_TIMES and not is_stale:
            yield Finding(
                "recurring_error",
                f"{times:,} sessions each {met} {quote(error.title, 100)}",
                _action(error),
                times * period.step_cost,
                examples[: period.listed],
                times,
                is_estimate=True,
                path=_path(error),
            )


def _seen(period: Period, proposals: ProposalQuerySet) -> Iterator[tuple[Proposal, list[Example]]]:
    """Each with the calls that bear it out, and not what people said of it."""
    standing = list(proposals.order_by("pk"))
    keys = {key for proposal in standing for key in proposal.sessions}
    in_period = set(period.sessions.filter(key__in=keys).values_list("key", flat=True))
    for proposal in standing:
        examples = [
            Example(key, seen[at.end() :], f"step={at[1]}")
            for key, seen in proposal.examples
            if key in in_period and (at := _AT_STEP.match(seen))
        ]
        if examples:
            yield proposal, examples


def _action(proposal: Proposal) -> str:
    action = _ACTIONS[proposal.kind][proposal.status == ProposalStatus.ACCEPTED]
    return action.format(text=one_line(proposal.text, 300))


def _path(proposal: Proposal) -> str:
    inbox = reverse("proposals:index", args=[proposal.project_id])
    return proposal.path or f"{inbox}#wording-{proposal.pk}"
