"""Brings a project's inbox up to date with its history."""

import msgspec
from django.db import transaction

from memory.changelog import lock
from memory.facts.transfer.notes import facts_follow
from memory.learning import lessons, questions, rules, telling, tips
from memory.learning.history import Finding, stories_of
from memory.lens.proposals import proposals_consolidate
from memory.proposals.inbox import TOPIC, proposal_make
from memory.proposals.models import ProposalKind, ProposalStatus
from monitor import live
from monitor.engine.profile import Rule
from monitor.lib.instructions import folder_governed
from monitor.models import Project

# An inbox that takes more than a few minutes is not read.
MOST_OPEN = {
    ProposalKind.RULE: 5,
    ProposalKind.TIP: 4,
    ProposalKind.LESSON: 3,
    ProposalKind.QUESTION: 2,
}
_EXAMPLES = 200


def project_learn(*, project: Project) -> None:
    """Harmless to repeat. It reads every stored session, so it takes seconds."""
    stories = stories_of(project)
    found_rules = rules.rules_find(stories, instructions_of(project))
    found_tips = tips.tips_find(stories)
    stated = [*project.rules, *(each.details["rule"] for each in found_rules)]
    found_lessons = lessons.lessons_find(stories, msgspec.convert(stated, list[Rule]))
    failures = questions.failures_of(stories)
    asked = questions.questions_find(failures, {tip.key for tip in found_tips})
    with transaction.atomic():
        lock(project, "lens")
        accepted = {*project.proposals.accepted().values_list("key", flat=True)}
        new = [r for r in found_rules if r.key in accepted or not rules.is_in_force(r, project)]
        _propose(project, ProposalKind.RULE, new)
        _propose(project, ProposalKind.TIP, found_tips)
        _propose(project, ProposalKind.LESSON, found_lessons, prefix="rejected:")
        stopped = questions.questions_follow(project, failures)
        _propose(project, ProposalKind.QUESTION, [*stopped, *asked])
        for tip in project.proposals.accepted().filter(kind=ProposalKind.TIP):
            telling.tip_weigh(tip)
    proposals_consolidate(project=project, history=lessons.corrections(stories))


def instructions_of(project: Project) -> dict[str, str]:
    """The files that hold for the whole repository. A rule cannot be kept to one folder."""
    facts_follow(project)
    return {
        file.path: file.text
        for file in project.instruction_files.order_by("path")
        if file.hosts_at_start or not (file.hosts or folder_governed(file.path))
    }


def _propose(project: Project, kind: ProposalKind, found: list[Finding], prefix: str = "") -> None:
    """An open proposal that history no longer bears out goes. A decided one keeps its figures."""
    own = project.proposals.filter(kind=kind, key__startswith=prefix)
    decided = own.exclude(status=ProposalStatus.PENDING)
    by_key = {proposal.key: proposal for proposal in decided}
    chosen = [each for each in found if each.key not in by_key][: MOST_OPEN[kind]]
    if own.pending().exclude(key__in=[each.key for each in chosen]).delete()[0]:
        live.changed(project.pk, TOPIC)
    for each in reversed(chosen):  # The inbox shows the newest first.
        proposal_make(project=project, kind=kind, **each._asdict() | {"examples": _pairs(each)})
    for each in found:
        if (proposal := by_key.get(each.key)) and proposal.status == ProposalStatus.ACCEPTED:
            figures = {name: each.details[name] for name in each.details.keys() & {"times", "of"}}
            proposal.details |= figures
            proposal.examples = _pairs(each)
            proposal.save(update_fields=["details", "examples"])


def _pairs(finding: Finding) -> list[tuple[str, str]]:
    return [*finding.examples.items()][:_EXAMPLES]
