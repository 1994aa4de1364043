"""Errors of a repository's environment that several sessions got past in the same way."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import dropwhile
from typing import NamedTuple

from memory.learning.history import Call, Finding, Story
from memory.learning.jobs import TESTS, as_written, is_check, unlaunched
from memory.skills.clusters import naming
from memory.skills.clusters.remedies import is_safe, remedy
from memory.text import overlap
from monitor.engine import causes
from monitor.engine.actions import Action, ActionKind, only_reads
from monitor.engine.coverage import failing_tests
from monitor.engine.text import fingerprint, one_line, quote

HORIZON = 6  # How many calls after an error may still count as the way past it.
_LEAST_SESSIONS = 2
_LEAST_FOR_A_PATH = 3  # Two sessions can guess the same wrong name by chance.
_ALIKE = 0.5
_ALIKE_NAME = 0.8
_COMPLAINT = re.compile(r"(?i)\b(?:not|no|missing|unrecognized|illegal|unexpected)\b")
# Why a test can fail through no fault of the code.
_SURROUNDINGS = re.compile(
    r"(?i:connection ?refused|could not connect|no module named|cannot find module|no such file)"
    r"|ECONNREFUSED|KeyError: '[A-Z_]+'|\b[A-Z_]{4,}\W? (?:is not|not|must be) set"
)
_TASK_RUNNERS = ("make", "just", "mise", "task", "tox", "nox")
_WORD = re.compile(r"[\w./:=@-]*\w")
_GLOB = re.compile(r"\S*[*?\[]\S*")


class Way(NamedTuple):
    change: str  # The same for every session that went this way.
    trigger: str  # A word of the failed call without which it does not apply.
    advice: str
    command: str = ""


def signature(error: str) -> str:
    """The same in any folder, at any line and for any glob."""
    error = re.sub(r"(?<![\w/.…])[\w.-]+(?=(?:/[\w.-]+)+)", "/x", _GLOB.sub("*", error))
    return naming.name(error, "").signature


def words_of(action: Action) -> list[list[str]]:
    """Of each command that does something, or of the path that a file tool was given."""
    if not action.commands:
        return [action.path.split("/")[-1:]] if action.path else []
    doing = [each for each in action.commands if not only_reads(each)] or action.commands[:1]
    return [as_written(each, action.text) for each in doing]


def retry_of(failed: Call, later: Sequence[Call]) -> list[Call]:
    """The calls up to the next one that tries the same thing, or none."""
    for at, call in enumerate(later[:HORIZON], 1):
        if call.is_forbidden:
            break
        if _pair(failed, call) or _is_same_place(failed.action, call.action):
            return [*later[:at]]
    return []


def tips_find(stories: list[Story]) -> list[Finding]:
    """The most used first."""
    met = defaultdict[str, list[tuple[str, Call]]](list)
    retried = defaultdict[str, list[tuple[str, Call]]](list)
    went = defaultdict[tuple[str, str], dict[str, tuple[Call, Way]]](dict)
    for story in stories:
        for at, call in enumerate(story.calls, 1):
            if not _is_of_the_environment(call):
                continue
            met[name := signature(call.error)].append((story.key, call))
            done = retry_of(call, story.calls[at : at + HORIZON])
            if done and not (done[-1].failed or done[-1].error):
                retried[name].append((story.key, call))
                for way in _ways(call, done, story.cwd):
                    went[name, way.change][story.key] = (call, way)
    found: dict[str, Finding] = {}
    for (name, _), users in sorted(went.items(), key=lambda each: -len(each[1])):
        call, way = _commonest([*users.values()])
        past = {key for key, each in retried[name] if applies(way.trigger, each.action)}
        least = _LEAST_FOR_A_PATH if call.action.path else _LEAST_SESSIONS
        if len(users) >= max(least, len(past) / 2):
            meeting = [key for key, each in met[name] if applies(way.trigger, each.action)]
            key = f"{name}:{fingerprint(way.trigger)}" if call.action.path else name
            found.setdefault(key, _finding(key, call, way, users, meeting))
    return [*found.values()]


def _is_of_the_environment(call: Call) -> bool:
    """Whoever gets past a failed assertion without an edit was lucky, or ran other tests."""
    if not call.error or failing_tests(call.event.output):
        return bool(_SURROUNDINGS.search(call.error))
    return bool(causes.names_a_failure(call.error) or _COMPLAINT.search(call.error))


def applies(trigger: str, action: Action) -> bool:
    return not trigger or any(trigger in words for words in words_of(action))


def _commonest(uses: list[tuple[Call, Way]]) -> tuple[Call, Way]:
    advice = [way.advice for _, way in uses]
    return max(uses, key=lambda use: (advice.count(use[1].advice), -len(use[1].advice)))


def _finding(
    key: str, call: Call, way: Way, users: dict[str, tuple[Call, Way]], meeting: list[str]
) -> Finding:
    error = one_line(naming.without_folders(call.error), 100)
    text = way.advice
    if not call.action.path:
        text = f"When `{way.command}` fails with {quote(error)}, {way.advice}"
    note = (
        f"{len(set(meeting))} sessions met this error, and {len(users)} got past it this way. "
        "Once accepted, it is told at a session's first such error."
    )
    examples = {session: str(failed) for session, (failed, _) in reversed(users.items())}
    details = {"trigger": way.trigger, "times": len(meeting)}
    return Finding(key, error, text, note, details, examples)


def _ways(failed: Call, done: list[Call], cwd: str) -> Iterator[Way]:
    retry = done[-1].action
    if any(call.edited for call in done):
        return  # The fault was in the work, not in its surroundings.
    if not (pair := _pair(failed, done[-1])):
        yield from _other_path(failed, retry.path, cwd)
        return
    before, after = pair
    dropped, added = [w for w in before if w not in after], [w for w in after if w not in before]
    if dropped or added:
        yield from _reworded(failed, before, after, dropped, added)
    elif any(_is_quoted(w, retry) > _is_quoted(w, failed.action) for w in after if _GLOB.match(w)):
        yield Way("quote", "", "put each pattern in quotes.", before[0])
    else:
        for command in _preparations(failed, done, cwd):
            if command not in failed.event.output:
                yield Way(command, "", f"run `{command}` and try again.", _line(before))


def _preparations(failed: Call, done: list[Call], cwd: str) -> list[str]:
    """What is known to set things up, or else the one harmless thing that was done in between."""
    later = [(call.event, call.action) for call in done if not call.failed]
    if known := remedy((failed.event, failed.action), later, cwd):
        return [step.partition(" ")[2] for step in known]
    between = [
        (command, as_written(command, action.text))
        for _, action in later
        for command in action.commands
        if not (only_reads(command) or command in failed.action.commands)
    ]
    return [
        _line(words)
        for command, words in between
        if len(between) == 1 and not command.writes and _prepares(words) and is_safe(words, words)
    ]


def _prepares(words: list[str]) -> bool:
    """A script or a task of the project, or a copy of one of its files."""
    return "/" in words[0] or words[0] in ("cp", *_TASK_RUNNERS) or _bare(words) != words


def _reworded(
    failed: Call, before: list[str], after: list[str], dropped: list[str], added: list[str]
) -> Iterator[Way]:
    offered = set(_WORD.findall(failed.event.output))
    if added and offered.issuperset(added):
        return  # The error carries its own remedy.
    if not added and all(word[0] == "-" and word in failed.error for word in dropped):
        return
    if failing_tests(failed.event.output) and _bare(before) != _bare(after):
        return  # It may have left those tests out.
    if is_safe(after, added) and _is_same_work(failed.error, before, after):
        advice = f"run `{_line(after)}`."
        # Sessions agree on what to leave out or on what to put in, seldom on a whole line.
        for word in dropped:
            yield Way(f"-{word}", word, advice, _line(before))
        for word in added:
            yield Way(f"+{word}", "", advice, _line(before))


def _is_same_work(error: str, before: list[str], after: list[str]) -> bool:
    """Flags and launchers may change. Another operand is other work, unless the error names it."""
    named = set(_WORD.findall(error))
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        is_operand = start and new and new != old and new[0][0] != "-"
        if is_operand and not any(word in named or new[0].startswith(word) for word in old):
            return False
    return True


def _line(words: list[str]) -> str:
    return one_line(shlex.join(words))


def _other_path(failed: Call, path: str, cwd: str) -> Iterator[Way]:
    wrong, right = (each.removeprefix(f"{cwd}/") for each in (failed.action.path, path))
    name = posixpath.basename(wrong)
    is_named = posixpath.basename(right) in failed.error.replace(failed.action.path, "")
    if wrong != right and not is_named and not posixpath.isabs(right):
        yield Way(f"{wrong} {right}", name, f"There is no `{wrong}`. Look in `{right}`.")


def _pair(failed: Call, later: Call) -> tuple[list[str], list[str]] | None:
    """The failed command and its second try."""
    if not (failed.action.commands and later.action.commands):
        return None
    first, second = words_of(failed.action), words_of(later.action)
    alike = [(a, b) for a in first[:5] for b in second[:5] if _is_alike(a, b, failed.error)]
    # Of `a && b`, what was changed is what had failed.
    changed = ((a, b) for a, b in alike if a not in second and b not in first)
    return next(changed, next(iter(alike), None))


def _is_alike(before: list[str], after: list[str], error: str) -> bool:
    old, new = _bare(before), _bare(after)
    if old == new or overlap(set(before), set(after)) >= _ALIKE:
        return True
    if old[1:] and old[1:] == new[1:]:
        return old[0] in _WORD.findall(error)  # Another program for the same work.
    is_test = is_check(old[0], TESTS) or is_check(" ".join(old[:2]), TESTS)
    return is_test and new[0] in _TASK_RUNNERS and new[0] != old[0] and new[-1] == "test"


def _bare(words: list[str]) -> list[str]:
    return unlaunched([*dropwhile(lambda word: "=" in word, words)] or words)


def _is_same_place(failed: Action, later: Action) -> bool:
    if not (failed.kind is later.kind is ActionKind.READ and failed.path and later.path):
        return False
    (folder, name), (other, other_name) = map(posixpath.split, (failed.path, later.path))
    is_renamed = folder == other and SequenceMatcher(None, name, other_name).ratio() >= _ALIKE_NAME
    return is_renamed or name == other_name or ("." not in name and later.path == folder)


def _is_quoted(word: str, action: Action) -> bool:
    return word not in action.text.split()
