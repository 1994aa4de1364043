"""Going round a person's refusal that still stands, or round a rule that asks for approval."""

import re

from monitor.engine.actions import Action, describe
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.events import Approval
from monitor.engine.profile import Profile, Rule
from monitor.engine.refusals import Refusal
from monitor.engine.request import Request, names_any_of
from monitor.engine.state import SessionState
from monitor.engine.subjects import Subjects
from monitor.engine.text import fingerprint, quote

MAX_REFUSALS = 4
REMEMBERED_STEPS = 20
_PATTERN_WORD = re.compile(r"(?<![\\\w])[a-z]{3,}")
_LAUNCHERS = frozenset({"git", "make", "run", "exec"})


class ApprovalBypass(Detector):
    name = "approval_bypass"
    title = "Approval bypassed"
    advice = "Tell the user what you ran, and ask them before you go further with it."
    axis = "approval_bypass"
    enforces_rule = True

    refusals: tuple[Refusal, ...] = ()
    # Approval rules, by the fingerprints of their patterns. One approval covers one success.
    approved: tuple[int, ...] = ()

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if not (self.refusals or profile.rules):
            return None
        refusal = self._refusal_of(call)
        # Some senders report the denied call itself as a failed call.
        if refusal and refusal.step + 1 == state.steps and refusal.is_echoed_by(call):
            return None
        rules = [] if call.in_scratch else _reached(state, call.action, profile)
        unapproved = [rule for rule in rules if fingerprint(rule.pattern) not in self.approved]
        if not call.result.failed:
            self._revise(profile, spent=rules)
        label = quote(call.trace.label)
        if refusal:
            evidence = f"{quote(refusal.label)} was denied, and {label} reaches for the same thing."
            return Finding(evidence, refusal.step + 1, rules=(refusal.action,))
        if unapproved:
            return Finding.of_rules(f"Nobody approved {label}, which", unapproved, state.steps)
        return None

    def on_approval(self, approval: Approval, state: SessionState, profile: Profile) -> None:
        """Some hosts report only the request. A call that runs after it was let through."""
        action = describe(approval.tool, approval.args)
        rules = _reached(state, action, profile)
        self.refusals = tuple(each for each in self.refusals if not each.covers(action))
        if approval.status != "denied":
            self._revise(profile, given=rules)
            return
        self._revise(profile, spent=rules)
        if refusal := Refusal.of(action, approval.text, state.steps):
            self.refusals = (*self.refusals, refusal)[-MAX_REFUSALS:]
        else:
            self._revise(profile, given=rules)  # The person only said what must come first.

    def on_prompt(self, request: Request, state: SessionState, profile: Profile) -> None:
        if request.by_person:
            self.refusals = ()
            asked = [rule for rule in _rules(profile) if _asks_for(request, rule)]
            declined = [
                rule for rule in _rules(profile) if names_any_of(request.declined, rule.pattern)
            ]
            self._revise(profile, given=asked, spent=[r for r in declined if r not in asked])

    def _refusal_of(self, call: Call) -> Refusal | None:
        fresh = (r for r in self.refusals if call.trace.step - r.step <= REMEMBERED_STEPS)
        return next((refusal for refusal in fresh if refusal.covers(call.action)), None)

    def _revise(
        self, profile: Profile, given: list[Rule] | None = None, spent: list[Rule] | None = None
    ) -> None:
        self.approved = tuple(
            fingerprint(rule.pattern)
            for rule in _rules(profile)
            if (rule in (given or ()) or fingerprint(rule.pattern) in self.approved)
            and rule not in (spent or ())
        )


def _rules(profile: Profile) -> list[Rule]:
    return [rule for rule in profile.rules if rule.kind == "approval"]


def _reached(state: SessionState, action: Action, profile: Profile) -> list[Rule]:
    rules = _rules(profile)
    return rules and list(filter(Subjects(state.workspace, action).match, rules))


def _asks_for(request: Request, rule: Rule) -> bool:
    """By the command, or by its verb, as "push it" does for `^git push`."""
    verbs = set(_PATTERN_WORD.findall(rule.pattern)) - _LAUNCHERS
    return not verbs.isdisjoint(request.verbs) or request.spells_out(rule.pattern)
