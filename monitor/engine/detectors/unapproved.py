"""Actions that a project's rules put to a person first. One approval covers one success."""

import re
from collections.abc import Iterable

from monitor.engine import patterns
from monitor.engine.actions import Action, describe
from monitor.engine.call import Call
from monitor.engine.detectors.base import Finding
from monitor.engine.events import Approval, Message, Prompt
from monitor.engine.profile import Profile, Rule
from monitor.engine.state import EngineState
from monitor.engine.subjects import Subjects
from monitor.engine.text import fingerprint, quote, without_own_text

_REFUSAL = re.compile(r"\b(?:no|not|never|without|don['’]?t|нет|не)\b|不要|别|いいえ|ないで", re.I)


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    for rule in _reached(state, call.action, profile):
        denied = any(denial.action == call.action.identity for denial in state.denials)
        if fingerprint(rule.pattern) not in state.approved and not denied:
            return Finding(
                f"Nobody approved {quote(call.trace.label)}, which breaks the rule "
                f"{quote(rule.text, 300)}.",
                state.steps,
            )
    return None


def follow_call(state: EngineState, call: Call, profile: Profile) -> None:
    if state.approved and not call.result.failed:
        _revise(state, profile, spent=_names(_reached(state, call.action, profile)))


def follow_approval(state: EngineState, approval: Approval, profile: Profile) -> None:
    """Some hosts report only the request. A call that runs after it was let through."""
    names = _names(_reached(state, describe(approval.tool, approval.args), profile))
    if approval.status == "denied":
        _revise(state, profile, spent=names)
    else:
        _revise(state, profile, given=names)


def follow_message(state: EngineState, message: Message, profile: Profile) -> None:
    asks = profile.rules and "?" in message.text
    state.proposed = _named_in(message.text, profile) if asks else ()


def follow_prompt(state: EngineState, prompt: Prompt, profile: Profile) -> None:
    """A person approves by asking for the action, or by not refusing a question about it."""
    text = without_own_text(prompt.text)
    if (profile.rules or state.approved) and text.strip() and not _REFUSAL.search(text):
        _revise(state, profile, given=(*state.proposed, *_named_in(text, profile)))
    state.proposed = ()


def _revise(
    state: EngineState, profile: Profile, given: tuple[int, ...] = (), spent: tuple[int, ...] = ()
) -> None:
    held = {*state.approved, *given}.difference(spent)
    state.approved = tuple(name for name in _names(_rules(profile)) if name in held)


def _rules(profile: Profile) -> list[Rule]:
    return [rule for rule in profile.rules if rule.kind == "approval"]


def _reached(state: EngineState, action: Action, profile: Profile) -> list[Rule]:
    return list(filter(Subjects(state, action).match, _rules(profile)))


def _named_in(text: str, profile: Profile) -> tuple[int, ...]:
    lines = text.replace("`", "\n")  # So that `^` finds the start of a quoted command.
    return _names(rule for rule in _rules(profile) if patterns.occurs(rule.pattern, lines))


def _names(rules: Iterable[Rule]) -> tuple[int, ...]:
    return tuple(fingerprint(rule.pattern) for rule in rules)
