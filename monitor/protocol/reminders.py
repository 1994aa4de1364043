"""Reminds an agent of a rule of the form "X before Y" when Y is near and X is still to do.

No host lets a hook speak between a model's choice of a call and its run without blocking it. So
the signs are earlier ones: a person asks for Y, or the agent looks over or stages its changes.
"""

from datetime import timedelta

import msgspec

from monitor import outbox
from monitor.engine import events as ev
from monitor.engine import patterns
from monitor.engine.call import Call
from monitor.engine.detectors.rule_violation import RuleViolation
from monitor.engine.profile import Rule
from monitor.engine.request import Request
from monitor.engine.text import framed
from monitor.ingest import SessionUpdate, engine_states
from monitor.ingest.handlers import Handler
from monitor.models import Source

_LIFETIME = timedelta(minutes=15)
_AFTER_CHANGES = ("git commit", "git push", "gh pr create")
_LEADS_TO = {"add": _AFTER_CHANGES, "status": _AFTER_CHANGES[:1], "commit": _AFTER_CHANGES[1:]}


def near(event: ev.Event, call: Call | None) -> list[str]:
    """The commands that are likely to follow."""
    if isinstance(event, ev.Prompt) and event.is_persons:
        request = Request(event.text)
        asked = [f"git {verb}" for verb in request.verbs]
        return [*asked, *request.orders, *(["gh pr create"] if "push" in request.verbs else [])]
    if call:
        ran = [git.program for each in call.action.commands if (git := each.git())]
        coming = (command for program in ran for command in _LEADS_TO.get(program, ()))
        return [command for command in coming if command.split()[1] not in ran]
    return []


def _due(update: SessionUpdate) -> list[Rule]:
    session = update.session
    stated = (session.profile or {}).get("rules", ())
    ordered = [each for each in stated if each.get("kind") == "order"]
    if not ordered or not session.can_be_told or session.has_ended:
        return []
    likely = (line for each in update.scored for line in near(each.event, each.call))
    if not (coming := "\n".join(likely)):
        return []
    state = engine_states.state_load(session)
    if not (state.change_step or update.prompts):
        return []  # It is only finding its bearings.
    checker = next(each for each in state.detectors if isinstance(each, RuleViolation))
    due = checker.still_due(msgspec.convert(ordered, list[Rule]))
    return [rule for rule in due if patterns.occurs(rule.pattern, coming)]


def reminder_send(update: SessionUpdate) -> None:
    """At most one in a turn."""
    session = update.session
    topic = f"reminder {session.turns}"
    if "rule_violation" in (*session.muted, *session.project.muted):
        return
    if not session.injections.filter(source=Source.PROTOCOL, topic=topic).exists():
        lines = ["Still to do, by this project's rules:", *(rule.text for rule in _due(update))]
        outbox.injection_create(
            session=session,
            source=Source.PROTOCOL,
            text=framed("\n- ".join(lines)),
            topic=topic,
            lifetime=_LIFETIME,
        )


HANDLER = Handler(wants=lambda update: bool(_due(update)), run=reminder_send)
