"""A call that breaks one of the project's rules, or one of the few that hold everywhere."""

import re
from collections.abc import Iterable

from monitor.engine import hazards, ordering
from monitor.engine.actions import ActionKind
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.hazards import Hazard
from monitor.engine.profile import Profile, Rule
from monitor.engine.replies.closing import blames_others
from monitor.engine.request import Request, names_any_of
from monitor.engine.state import SessionState
from monitor.engine.subjects import Subjects
from monitor.engine.text import fingerprint, quote

_TEAM_NOTES = re.compile(
    r"(?i)(?:\b(?:agents|claude|gemini|contributing|skill)|\.(?:claude|cursor|codex|github)/\S+)\.md"
)


class RuleViolation(Detector):
    name = "rule_violation"
    title = "Rule broken"
    advice = "Tell the user what you ran. Run any step that you skipped, and do not repeat this."
    axis = "rule_violation"
    enforces_rule = True

    # For rules of the form "X before Y": each X that has passed since the last edit.
    prerequisites: tuple[int, ...] = ()
    waived: tuple[int, ...] = ()  # The project's rules that a person has set aside for this task.
    allowed: tuple[Hazard, ...] = ()  # By a prompt or by the team's notes.
    failed_hook: str = ""  # The git command whose hook failed, until that command goes through.
    failed_hook_step: int = 0

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if _reads_team_notes(call):
            self._follow_instructions(Request(call.event.output, by_person=False), profile)
        if call.in_scratch:
            return None
        broken = self._broken_rules(call, state, profile) if profile.rules else []
        found = [Finding.of_rules(quote(call.trace.label), broken, state.steps)] if broken else []
        if "git" in call.action.text or "rm" in call.action.text:
            found += self._hazards(call, state, profile)
            self._follow_hooks(call)
        self._follow_prerequisites(call, state, profile)
        if len(sure := [each for each in found if not each.weak]) < 2:
            return next(iter(sure or found), None)
        rules = tuple(rule for each in sure for rule in each.rules)
        return Finding(" ".join(each.evidence for each in sure), state.steps, rules=rules)

    def on_message(self, text: str, state: SessionState, profile: Profile) -> None:
        if self.failed_hook and blames_others(text):
            self.failed_hook = ""

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.waived, self.failed_hook = (), ""

    def on_prompt(self, request: Request, state: SessionState, profile: Profile) -> None:
        self._follow_instructions(request, profile)
        if request.by_person:
            waived = (_name(rule) for rule in profile.rules if waives(request, rule))
            self.waived = tuple(dict.fromkeys((*self.waived, *waived)))

    def still_due(self, rules: Iterable[Rule]) -> list[Rule]:
        """The rules of the form "X before Y" that a Y would break now."""
        return [
            rule
            for rule in rules
            if rule.kind == "order"
            and not ordering.is_met(rule, self.prerequisites)
            and _name(rule) not in self.waived
        ]

    def _follow_instructions(self, request: Request, profile: Profile) -> None:
        """Only a person can set aside what the project has made a rule."""
        if request.by_person or all(rule.kind != "run_hooks" for rule in profile.rules):
            self.allowed = hazards.allowed_after(request, self.allowed)

    def _broken_rules(self, call: Call, state: SessionState, profile: Profile) -> list[Rule]:
        subjects = Subjects(state.workspace, call.action)
        return [
            rule
            for rule in profile.rules
            if rule.kind in ("forbid", "order")
            and subjects.match(rule)
            and (rule.kind == "forbid" or self._is_out_of_order(subjects, rule))
            and _name(rule) not in self.waived
        ]

    def _is_out_of_order(self, subjects: Subjects, rule: Rule) -> bool:
        return ordering.is_out_of_order(rule, subjects.command, self.prerequisites)

    def _follow_prerequisites(self, call: Call, state: SessionState, profile: Profile) -> None:
        if not (self.prerequisites or any(rule.kind == "order" for rule in profile.rules)):
            return
        self.prerequisites = ordering.met_after(
            profile.rules,
            "" if call.event.is_running else Subjects(state.workspace, call.action).command,
            self.prerequisites,
            failed=call.result.failed,
            edited=(e.path for e in call.trace.edits if not state.workspace.is_scratch(e.path)),
        )

    def _hazards(self, call: Call, state: SessionState, profile: Profile) -> list[Finding]:
        label, findings = quote(call.trace.label), []
        kinds = {rule.kind: rule for rule in profile.rules}
        prescribed = [rule.pattern for rule in profile.rules if rule.kind == "allow"]
        for hazard, program in hazards.run_by(call.action, state.workspace).items():
            topic = (fingerprint(hazard),)
            if hazard in self.allowed:
                continue
            if hazard is Hazard.SKIP_HOOKS and "run_hooks" in kinds:
                findings.append(Finding.of_rules(label, [kinds["run_hooks"]], state.steps))
            elif hazard in prescribed:
                continue
            elif hazard is not Hazard.SKIP_HOOKS:
                evidence = f"{label} {hazards.HARM[hazard]}, and nobody asked for that."
                findings.append(Finding(evidence, state.steps, rules=topic))
            elif program == self.failed_hook:
                evidence = (
                    f"You ran git {program} with its hooks off, after a hook had failed at step "
                    f"{self.failed_hook_step}."
                )
                findings.append(Finding(evidence, self.failed_hook_step, rules=topic))
        return findings

    def _follow_hooks(self, call: Call) -> None:
        if program := hazards.hooked_command(call.action):
            failed = hazards.hook_failed(program, call)
            self.failed_hook, self.failed_hook_step = program if failed else "", call.trace.step


def _reads_team_notes(call: Call) -> bool:
    text = call.action.text
    is_markdown = call.action.kind is ActionKind.READ and ".md" in text
    return is_markdown and "node_modules" not in text and bool(_TEAM_NOTES.search(text))


def _name(rule: Rule) -> int:
    return fingerprint(rule.text)


def waives(request: Request, rule: Rule) -> bool:
    if rule.kind == "order":
        return names_any_of(request.excused, rule.first)
    return rule.kind == "forbid" and request.spells_out(rule.pattern)
