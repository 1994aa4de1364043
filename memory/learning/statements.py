"""Reads the rules that a command can break out of an instruction file or a person's words."""

import re
from collections import Counter
from collections.abc import Iterator

from memory.learning.history import job_of
from monitor.engine import patterns, shell
from monitor.engine.profile import Rule
from monitor.lib import prose

COMMIT = r"^git commit\b"
GATES = {
    COMMIT: "committing",
    r"^git push\b": "pushing",
    r"^gh pr create\b": "opening a pull request",
}
# Work that is finished is committed, and only that shows in a command.
_GATE = re.compile(
    r"\b(?:(?:before|prior to)(?: (?:every|each|any|a|the|you|we|making|creating|opening|submitting"
    r"|open|create|submit|git))* |pre-)"
    r"(?:(commit|finish|complet\w+ (?:a|the|any) task)|(push)|(pr\b|pull request))"
    r"|\bat the end of (?:any|each|every) task|\bafter (?:each|every|any|making)(?: code)? "
    r"(?:change|modification|edit)",
    re.IGNORECASE,
)
_SPAN = r"`([^`\n]{2,80})`"
_DONT = r"\b(?:never|do not|don['’]?t|must not|avoid|stop)"
_FORBIDS = re.compile(
    rf"{_DONT}(?: ever)?(?: (?:run|use|call|running|using|pass))? {_SPAN}(?: or {_SPAN})?"
    r"(?= directly| here| in this| again|\s*(?:$|[.,;:!(—–-]))",
    re.IGNORECASE,
)
_PREFERS = re.compile(
    rf"\b(?:use|run|prefer) {_SPAN},? \(?(?:and )?(?:not|never|instead of|rather than|over) {_SPAN}"
    r"(?= directly| here| in this|\s*(?:$|[.,;:!()—–-]))",
    re.IGNORECASE,
)
_GUARDS_BRANCH = re.compile(
    rf"{_DONT} push(?: directly)? to (?:the )?`?(main|master|develop|trunk)\b", re.IGNORECASE
)
# No command shows whether such a rule applies.
_CONDITIONAL = re.compile(
    r"\b(?:if|when(?:ever)?|unless|only|except|optional(?:ly)?|that touch\w*|consider|may|can"
    r"|for now|yet|this time|automatically|hooks? (?:that |will )?runs?|uses husky)\b|\?",
    re.IGNORECASE,
)
_NEGATED = re.compile(rf"{_DONT}|\bno need|\bnot\b", re.IGNORECASE)
_CHECKS = {
    "test": r"tests?|test suite",
    "lint": r"lint(?:er|ers|ing)?",
    "fmt|format": r"fmt|format(?:ter|ting)?",
    "type-?check|tsc|mypy": r"type ?-?check(?:er|s)?",
}
_TOOLS = frozenset(
    """npm npx yarn pnpm bun bunx deno pip pip3 uv poetry conda python python3 pytest make just mise
    cargo go git gh docker sudo rm mvn gradle bundle composer dotnet jest vitest""".split()
)
_SHELLS = ("", "bash", "sh", "shell", "zsh", "console")
_PLAIN = re.compile(r"[\w./:=@ -]+")
_HEADING = re.compile(r"(#{1,6}) ")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) +(?:\[.\] )?")
_MOST_STEPS = 5


class Reader:
    def __init__(self, jobs: Counter[str]) -> None:
        """`jobs` are those that the project's sessions ran. They tell a command from other code."""
        self.jobs = [job for job, _ in jobs.most_common()]
        self.programs = _TOOLS | {job.partition(" ")[0] for job in jobs}
        names = sorted({*self.jobs[:200], *_TOOLS}, key=len, reverse=True)
        self._unquoted = re.compile(
            r"`[^`]*`|(?i:\b(?:run|use|using|not|never|of|than|over|and|or|don't) )"
            rf"((?:{'|'.join(map(re.escape, names))})(?: --?[\w-]+)*)(?![\w:/-]|\.\w)"
        )

    def in_file(self, markdown: str) -> Iterator[tuple[int, Rule]]:
        """Each with its line. A heading or a line that ends in a colon governs what follows."""
        blocks = {n: block for block in prose.code_blocks(markdown) for n in block.lines}
        heading = lead = ""
        for number, raw in enumerate(prose.lines(markdown)):
            line = raw.replace("**", "").strip()
            if block := blocks.get(number):
                if number == block.lines.start and block.language in _SHELLS:
                    yield from ((number + 1, r) for r in self._steps(block.code, lead, heading))
                    heading = lead = ""
            elif _HEADING.match(line):
                heading, lead = line, ""
            elif item := _ITEM.match(line):
                found = [*self.in_words(line[item.end() :])]
                found = found or self._item(line[item.end() :], lead, heading)
                yield from ((number + 1, rule) for rule in found)
            elif line:
                lead = prose.sentences(line)[-1] if line.endswith(":") else ""
                yield from ((number + 1, rule) for rule in self.in_words(line))

    def in_words(self, text: str) -> Iterator[Rule]:
        for sentence in prose.sentences(text):
            if _CONDITIONAL.search(prose.CODE_SPAN.sub("", sentence)):
                continue
            sentence = self._unquoted.sub(_backticked, sentence)
            if branch := _GUARDS_BRANCH.search(sentence):
                pattern = rf"^git push .*[ :]{branch[1]}$"
                yield Rule(f"Never push directly to `{branch[1]}`", pattern)
            elif (pair := _PREFERS.search(sentence)) and self._is_command(pair[2]):
                is_clear = not patterns.occurs(_pattern(pair[2]), pair[1])
                if is_clear and not _NEGATED.search(sentence[: pair.start()]):
                    yield Rule(f"Use `{pair[1]}`, not `{pair[2]}`", _pattern(pair[2]))
            elif banned := _FORBIDS.search(sentence):
                for command in filter(self._is_command, filter(None, banned.groups())):
                    yield Rule(f"Never use `{command}`", _pattern(command))
            elif (gate := _gate(sentence)) and re.search(r"(?i)\brun\b", sentence):
                yield from self._required(sentence, gate)

    def _required(self, sentence: str, gate: str) -> Iterator[Rule]:
        if spans := re.findall(_SPAN, sentence):
            yield from self._ordered("\n".join(spans), gate)
        elif not sentence.endswith(":"):  # Otherwise the commands follow.
            for name, words in _CHECKS.items():
                job = next((each for each in self.jobs if is_check(each, name)), "")
                if job and re.search(rf"(?i)\b(?:{words})\b", sentence):
                    yield order_rule(job, gate)

    def _item(self, item: str, lead: str, heading: str) -> list[Rule]:
        if re.fullmatch(rf"(?i)\W*{_DONT}\W*", lead or heading):
            return [*self.in_words(f"Never {item[:1].lower()}{item[1:]}")]
        step = re.match(rf"(?i)(?:run |[\w ]{{1,20}}: )?{_SPAN}", item)
        is_step = step and not _CONDITIONAL.search(prose.CODE_SPAN.sub("", item))
        return self._steps(step[1], lead, heading) if step and is_step else []

    def _steps(self, code: str, lead: str, heading: str) -> list[Rule]:
        gate = _gate(lead) or _gate(heading)
        is_hook = re.search(r"(?i)\bhooks?\b", f"{heading} {lead}")
        if not gate or is_hook or (_gate(lead) and _CONDITIONAL.search(lead)):
            return []
        lines = [each.removeprefix("$ ") for each in code.splitlines()]
        plain = [each for each in lines if not _CONDITIONAL.search(each)]
        rules = [*self._ordered("\n".join(plain), gate)]
        return rules if len(rules) <= _MOST_STEPS else []  # A longer list is a menu.

    def _ordered(self, code: str, gate: str) -> Iterator[Rule]:
        for command in shell.parse(code):
            line = " ".join([command.program, *command.args])
            if self._is_command(line) and command.program not in ("git", "gh", "cd", "echo"):
                yield order_rule(job_of(command), gate, line)

    def _is_command(self, span: str) -> bool:
        is_flag = re.fullmatch(r"--[a-z-]{4,}", span)
        return bool(is_flag or (_PLAIN.fullmatch(span) and span.split()[0] in self.programs))


def is_check(job: str, name: str = "|".join(_CHECKS)) -> bool:
    return bool(re.search(rf"(?:{name})(?::|$)", job.rpartition(" ")[2]))


def order_rule(job: str, gate: str, line: str = "") -> Rule:
    text = f"Run `{line or job}` before {GATES[gate]}"
    return Rule(text, gate, kind="order", first=_pattern(job, is_required=True))


def _gate(text: str) -> str:
    if not (found := _GATE.search(text)) or _NEGATED.search(text[: found.start()]):
        return ""
    return [*GATES][(found.lastindex or 1) - 1]


def _pattern(command: str, *, is_required: bool = False) -> str:
    """What is required counts under any launcher, and with or without `run`."""
    program, *args = command.replace(".", r"\.").split()
    if not is_required:
        return ("(^| )" if program[0] == "-" else "^") + " ".join([program, *args]) + "( |$)"
    if program in ("npm", "pnpm", "yarn", "bun", "mise") and args[-1:] != ["run"]:
        program, args = f"{program}( run)?", [arg for arg in args if arg != "run"]
    return "(^| )" + " ".join([program, *args]) + "(:fix)?( |$)"


def _backticked(found: re.Match[str]) -> str:
    return f"{found[0].removesuffix(found[1])}`{found[1]}`" if found[1] else found[0]
