"""Rules that a team has written down, keeps asking for or mostly keeps, and how they fared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import msgspec
from django.urls import reverse
from msgspec.structs import replace
from pydantic import ValidationError

from memory.changelog import Author
from memory.learning.history import Call, Finding, Story, jobs_counted
from memory.learning.jobs import is_check
from memory.learning.statements import COMMIT, Reader, order_rule
from memory.proposals.models import Proposal
from monitor.accounts.projects import project_locked
from monitor.engine import ordering, patterns
from monitor.engine.detectors.rule_violation import waives
from monitor.engine.profile import Rule
from monitor.engine.request import Request
from monitor.engine.text import fingerprint, one_line
from monitor.lib.errors import CognetiError
from monitor.lib.wording import counted
from monitor.models import Project
from monitor.protocol.versions import protocol_amend, protocol_current

_LEAST_ASKING = 2
_LEAST_KEEPING = 5
_HABITUAL = 0.6
_HABITS_TRIED = 6


@dataclass
class Record:
    occasions: int = 0  # The calls that the rule is about.
    broken: int = 0
    examples: dict[str, str] = field(default_factory=dict)


def rules_find(stories: list[Story], files: Mapping[str, str]) -> list[Finding]:
    """The most broken first. `files` are instruction files, by path."""
    jobs = jobs_counted(stories)
    reader, found = Reader(jobs), dict[str, Finding]()
    for rule, source in _written(files, reader):
        found[_key(rule)] = _finding(rule, source, record_of(rule, stories))
    for rule, asking in _asked(stories, reader):
        source = f"People asked for it in {len(asking)} sessions."
        found.setdefault(_key(rule), _finding(rule, source, record_of(rule, stories), asking))
    if not any(each.details["rule"].get("first") for each in found.values()):
        for each in _habits(stories, jobs):
            found.setdefault(each.key, each)
    return sorted(found.values(), key=lambda each: -len(each.examples))


def record_of(rule: Rule, stories: list[Story]) -> Record:
    record = Record()
    for story in stories:
        for call, is_broken in _occasions(rule, story):
            record.occasions += 1
            if is_broken and not _was_waived(rule, story, call):
                record.broken += 1
                record.examples[story.key] = str(call)
    return record


def _occasions(rule: Rule, story: Story) -> Iterator[tuple[Call, bool]]:
    met: tuple[int, ...] = ()
    for call in story.calls:
        if patterns.occurs(rule.pattern, call.commands):
            yield call, not rule.first or ordering.is_out_of_order(rule, call.commands, met)
        if call.commands or call.edited:
            met = ordering.met_after(
                [rule], call.commands, met, failed=call.failed, edited=call.edited
            )


def _was_waived(rule: Rule, story: Story, call: Call) -> bool:
    before = [remark.text for remark in story.remarks if remark.step < call.step]
    return any(waives(Request(text), rule) for text in before[-1:])


def _written(files: Mapping[str, str], reader: Reader) -> Iterable[tuple[Rule, str]]:
    """Where one line asks for `test` and another for `test:ci`, either will do."""
    stated: dict[str, tuple[Rule, str]] = {}
    for path in sorted(files, key=lambda each: each.count("/")):
        for line, rule in reader.in_file(files[path].removeprefix("\ufeff")):
            own, source = stated.setdefault(_key(rule), (rule, f"From {path}, line {line}."))
            if rule.first not in own.first:
                source += f" What {path}, line {line} asks for will do as well."
                stated[_key(rule)] = (replace(own, first=f"{own.first}|{rule.first}"), source)
    return stated.values()


def _asked(stories: list[Story], reader: Reader) -> Iterator[tuple[Rule, dict[str, str]]]:
    rules, asking = dict[str, Rule](), defaultdict[str, dict[str, str]](dict)
    for story in stories:
        for remark in story.remarks:
            for rule in reader.in_words(remark.text):
                rules.setdefault(_key(rule), rule)
                asking[_key(rule)][story.key] = one_line(remark.text, 240)
    return ((rules[key], said) for key, said in asking.items() if len(said) >= _LEAST_ASKING)


def _habits(stories: list[Story], jobs: Counter[str]) -> Iterator[Finding]:
    checks = [job for job, count in jobs.most_common() if count >= _LEAST_KEEPING and is_check(job)]
    for job in checks[:_HABITS_TRIED]:
        record = record_of(rule := order_rule(job, COMMIT), stories)
        kept = record.occasions - record.broken
        if len(record.examples) > 1 and kept >= max(_LEAST_KEEPING, _HABITUAL * record.occasions):
            yield _finding(rule, "No known instruction says so, but most sessions do it.", record)


def _key(rule: Rule) -> str:
    """The variants of one script share it."""
    script = re.split(r"\(?:", rule.first)[0]
    return str(fingerprint(f"{rule.pattern}\n{script}"))


def _finding(
    rule: Rule, source: str, record: Record, asking: Mapping[str, str] | None = None
) -> Finding:
    sessions = counted(len(record.examples), "session")
    if not record.broken:
        fared = "No stored session broke it."
    elif rule.first:
        fared = f"Skipped or not passing {record.broken} of {counted(record.occasions, 'time')}"
        fared += f", in {sessions}."
    else:
        fared = f"Broken {counted(record.broken, 'time')}, in {sessions}."
    details = {"rule": msgspec.to_builtins(rule), "times": record.broken, "of": record.occasions}
    examples = {**dict(reversed(record.examples.items())), **(asking or {})}
    note = f"{source} {fared} Once accepted, an agent that breaks it is told, and never blocked. "
    note += "New wording does not change which commands it is about."
    return Finding(_key(rule), one_line(rule.text, 100), rule.text, note, details, examples)


def is_in_force(finding: Finding, project: Project) -> bool:
    return finding.key in {_key(msgspec.convert(each, Rule)) for each in project.rules}


def rule_accept(proposal: Proposal, by: Author) -> None:
    project = project_locked(proposal.project)
    current = protocol_current(project.pk).spec
    changes: dict[str, object] = {
        "rules": [*current.rules, proposal.details["rule"] | {"text": proposal.text}]
    }
    if current.is_blank:
        changes["reload_every"] = 0  # A reminder comes when it is due, and there is nothing else.
    try:
        protocol_amend(project=project, changes=changes, actor=by.actor)
    except ValidationError as error:
        raise CognetiError(f"The protocol cannot take it: {error.errors()[0]['msg']}") from error
    proposal.path = reverse("protocol:index", args=[project.pk])
