"""The texts of a call that a project's rules are matched against, one subject a line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from monitor.engine import patterns
from monitor.engine.actions import Action
from monitor.engine.profile import Rule
from monitor.engine.shell import Command
from monitor.engine.workspace import Workspace

# A quoted phrase given to one of these is prose or a search, and is not run.
_QUOTING = frozenset({"echo", "printf", "grep", "egrep", "rg", "git", "gh"})
_CHANGING = frozenset({"rm", "rmdir", "unlink", "mv", "touch", "truncate", "chmod", "chown"})
_SHELL_SYNTAX = (r"\|", "&&", ">")


@dataclass
class Subjects:
    workspace: Workspace
    action: Action

    def match(self, rule: Rule) -> bool:
        # A pattern such as `curl .*\| *sh` is about the line as a whole.
        if rule.on == "command" and any(mark in rule.pattern for mark in _SHELL_SYNTAX):
            line = self.action.text if self.action.commands else ""
            return patterns.occurs(rule.pattern, f"{self.command}\n{line}".strip())
        return patterns.occurs(rule.pattern, getattr(self, rule.on))

    @cached_property
    def command(self) -> str:
        return "\n".join(line for each in self.action.commands for line in _spellings(each))

    @cached_property
    def path(self) -> str:
        changed = [path for command in self.action.commands for path in _changed_by(command)]
        return self._within_folder([*(edit.path for edit in self.action.edits), *changed])

    @cached_property
    def access(self) -> str:
        named = [word for each in self.action.commands for word in each.operands if " " not in word]
        return f"{self.path}\n{self._within_folder([self.action.path, *named])}".strip()

    @property
    def tool(self) -> str:
        return self.action.label.partition(" ")[0]

    def _within_folder(self, paths: Iterable[str]) -> str:
        distinct = filter(None, dict.fromkeys(paths))
        return "\n".join(self.workspace.relative(path) or path for path in distinct)


def _spellings(command: Command) -> Iterator[str]:
    """`sudo git -C app push` is also `git -C app push` and `git push`."""
    forms = [(command.program, *command.args)]
    if command.variables:
        forms.append((*command.variables, *forms[0]))
    if (git := command.git()) and git.program != command.args[0]:
        forms.append(("git", git.program, *git.args))
    for words in forms:
        kept = (word for word in words if command.program not in _QUOTING or " " not in word)
        yield " ".join(kept).replace("\n", " ")


def _changed_by(command: Command) -> list[str]:
    inner = command.git() or command
    if inner.program in _CHANGING:
        return [*command.writes, *inner.operands]
    return [*command.writes, *(inner.operands[-1:] if inner.program == "cp" else ())]
