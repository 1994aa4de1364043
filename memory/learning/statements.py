"""Reads the rules that a command can break out of an instruction file or a person's words."""

import re
from collections import Counter
from collections.abc import Iterator

from memory.learning.jobs import (
    FORMAT,
    LINT,
    TESTS,
    TYPES,
    as_written,
    is_check,
    job_of,
    unlaunched,
)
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
    r"(?:(commit|finish|complet\w+ (?:a|the|any) task)|(push|submit\w* (?:your )?"
    r"(?:changes|code|work))|(pr\b|pull request))|\bat the end of (?:any|each|every) task"
    r"|\bafter(?: (?:each|every|any|making|you|make|code))+ (?:change|modification|edit)s?"
    r"\b(?! to| in)"
    r"|\bafter (?:chang|edit|modify)ing (?:any |the )?code\b(?! in)",
    re.IGNORECASE,
)
_SPAN = r"`([^`\n]{2,80})`"
_DONT = r"\b(?:never|do not|don['’]?t|must not|avoid|stop)"
_NOT_UNTIL = re.compile(
    rf"{_DONT} (commit|push)\w*(?: \w+)? (?:without|until|before)\b", re.IGNORECASE
)
_REQUIRES = re.compile(r"(?i)\b(?:run(?:ning)?|execute|pass(?:es)?|succeeds?)\b")
_FORBIDS = re.compile(
    rf"{_DONT}(?: ever)?(?: (?:run|use|call|running|using|pass))? {_SPAN}(?: or {_SPAN})?"
    r"(?= directly| here| in this| again|\s*(?:$|[.,;:!(—–-]))",
    re.IGNORECASE,
)
_PREFERS = re.compile(
    rf"\b(?:use|run|prefer) {_SPAN}"
    r"(?: for (?:all )?(?:python )?(?:package|dependenc|everything)[\w ]*?)?"
    rf",? \(?(?:and )?(?:not|never|instead of|rather than|over) {_SPAN}(?: or {_SPAN})?"
    r"(?= directly| here| in this|\s*(?:$|[.,;:!()—–-]))",
    re.IGNORECASE,
)
_GUARDS_BRANCH = re.compile(
    rf"{_DONT} push(?: directly)? to (?:the )?`?(main|master|develop|trunk)\b", re.IGNORECASE
)
_GUARDS_HISTORY = re.compile(rf"(?i){_DONT} force[ -]push(?:ing)?\W*$")
# No command shows whether such a rule applies.
_CONDITIONAL = re.compile(
    r"\b(?:if|when(?:ever)?|unless|only|except|optional(?:ly)?|that touch\w*|consider|may|can"
    r"|for now|yet|this time|automatically|hooks? (?:that |will )?runs?|uses husky)\b|\?",
    re.IGNORECASE,
)
_NEGATED = re.compile(rf"{_DONT}|\bno need|\bnot\b", re.IGNORECASE)
_CHECKS = {
    TESTS: r"tests?|test suite",
    LINT: r"lint(?:er|ers|ing)?",
    FORMAT: r"fmt|format(?:ter|ting)?",
    TYPES: r"type ?-?check(?:er|s)?",
}
_NO_STEP = re.compile(r"^(?:git|gh|cd|echo)\b|[ :](?:dev|serve|start|watch)$|commit install")
_TOOLS = frozenset(
    """npm npx yarn pnpm bun bunx deno pip pip3 uv poetry conda python python3 pytest make just mise
    cargo go git gh docker sudo rm mvn gradle bundle composer dotnet jest vitest
    ruff mypy black tox pre-commit flake8 pyright tsc eslint prettier gofmt golangci-lint rspec
    rubocop""".split()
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
        plain_words = {"check", "fmt", "format", "lint", "test", "tests"}  # As in "run lint".
        names = sorted({*self.jobs[:200], *_TOOLS} - plain_words, key=len, reverse=True)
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
            sentence = self._unquoted.sub(_backticked, _NOT_UNTIL.sub(r"before \1", sentence))
            if branch := _GUARDS_BRANCH.search(sentence):
                pattern = rf"^git push .*[ :]{branch[1]}$"
                yield Rule(f"Never push directly to `{branch[1]}`", pattern)
            elif _GUARDS_HISTORY.search(sentence):
                yield Rule("Never force-push", r"^git push( .*)? (-f|--force\S*)( |$)")
            elif (pair := _PREFERS.search(sentence)) and self._is_command(pair[2]):
                for other in filter(self._is_command, filter(None, pair.groups()[1:])):
                    is_clear = not patterns.occurs(_pattern(other), pair[1])
                    if is_clear and not _NEGATED.search(sentence[: pair.start()]):
                        yield Rule(f"Use `{pair[1]}`, not `{other}`", _pattern(other))
            elif banned := _FORBIDS.search(sentence):
                for command in filter(self._is_command, filter(None, banned.groups())):
                    yield Rule(f"Never use `{command}`", _pattern(command))
            elif (gate := _gate(sentence)) and _REQUIRES.search(sentence):
                yield from self._required(sentence, gate)

    def _required(self, sentence: str, gate: str) -> Iterator[Rule]:
        if spans := re.findall(_SPAN, sentence):
            rules = [*self._ordered("\n".join(spans), gate)]
            if len(rules) > 1 and re.search(r"`,? \(?or `", sentence):
                text = " or ".join(f"`{span}`" for span in spans)
                first = "|".join(rule.first for rule in rules)
                rules = [Rule(f"Run {text} before {GATES[gate]}", gate, kind="order", first=first)]
            yield from rules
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
            job, words = job_of(command), as_written(command, code)
            is_known = (" " in job and is_check(job)) or words[0].startswith("./")
            if (is_known or self._is_command(job)) and not _NO_STEP.search(job):
                line = " ".join(words)
                if _PLAIN.fullmatch(line):  # Otherwise it has a placeholder.
                    yield order_rule(job, gate, line)

    def _is_command(self, span: str) -> bool:
        is_flag = re.fullmatch(r"--[a-z-]{4,}", span)
        return bool(is_flag or (_PLAIN.fullmatch(span) and span.split()[0] in self.programs))


def order_rule(job: str, gate: str, line: str = "") -> Rule:
    text = f"Run `{line or job}` before {GATES[gate]}"
    return Rule(text, gate, kind="order", first=_required_pattern(job))


def _gate(text: str) -> str:
    text = re.sub(r"`(?:git (commit|push)|[^`]*)`", r"\1", text)
    if not (found := _GATE.search(text)) or _NEGATED.search(text[: found.start()]):
        return ""
    return [*GATES][(found.lastindex or 1) - 1]


def _pattern(command: str) -> str:
    """A forbidden flag may come anywhere."""
    program, *args = command.replace(".", r"\.").split()
    rest = "".join(f"( .*)? {arg}" if arg[0] == "-" else f" {arg}" for arg in args)
    return ("(^| )" if program[0] == "-" else "^") + f"{program}{rest}( |$)"


def _required_pattern(job: str) -> str:
    """It counts under any launcher, and with or without `run`."""
    program, *args = (re.escape(word).replace(r"\-", "-") for word in unlaunched(job.split()))
    if program in ("npm", "pnpm", "yarn", "bun", "mise") and args[-1:] != ["run"]:
        program, args = f"{program}( run)?", [arg for arg in args if arg != "run"]
    return "(^|[ /])" + " ".join([program, *args]) + "(:fix)?( |$)"


def _backticked(found: re.Match[str]) -> str:
    return f"{found[0].removesuffix(found[1])}`{found[1]}`" if found[1] else found[0]
