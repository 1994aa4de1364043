"""Just enough shell syntax to tell which programs a command line runs, and on what."""

import re

from msgspec import Struct

_HEREDOC = re.compile(
    r"<<-?[ \t]*['\"\\]?(\w+)['\"]?([^\n]*)\n(?:[^\n]*+\n?)*?(?:^[ \t]*\1[ \t]*$|\Z)", re.MULTILINE
)
_TOKEN = re.compile(
    r"""\#[^\n]* | \d?>&\d | [\d&]?>>? | &&? | \|\|? | [;()\n]
    | (?:[^\s;&|<>()'"\\]++ | '[^']*+' | "(?:[^"\\]++|\\.)*+" | \\.)++""",
    re.DOTALL | re.VERBOSE,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]++|\\.)*+)["]""", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+=")
_SEPARATORS = frozenset({"&&", "||", "&", "|", ";", "(", ")", "\n"})
_REDIRECTS = frozenset({">", ">>", "1>", "1>>", "2>", "2>>", "&>", "&>>"})
_PREFIXES = frozenset(
    {"sudo", "env", "time", "nohup", "exec", "command", "do", "then", "else", "if", "{", "!"}
)
_WRAPPERS = frozenset({"sudo", "env"})
_WRAPPER_OPTIONS_WITH_VALUE = frozenset({"-u", "-g", "-C", "-D", "--user", "--group", "--unset"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
_GIT_OPTIONS_WITH_VALUE = frozenset({"-C", "-c", "--git-dir", "--work-tree"})
_MAX_NESTING = 3


class Command(Struct, frozen=True):
    program: str
    args: tuple[str, ...]
    variables: tuple[str, ...]
    writes: tuple[str, ...]  # Where its output is redirected.

    @property
    def operands(self) -> list[str]:
        return [arg for arg in self.args if arg[:1] != "-"]

    def has_flag(self, letter: str, *long_forms: str) -> bool:
        return any(
            arg.partition("=")[0] in long_forms
            or (arg[:1] == "-" and arg[1:2] != "-" and " " not in arg and letter in arg)
            for arg in self.args
        )

    def git(self) -> "Command | None":
        """`git -C dir push -f` as the command `push -f`, with `-c` settings as variables."""
        if self.program != "git":
            return None
        at = 0
        while at < len(self.args) and self.args[at].startswith("-"):
            at += 2 if self.args[at] in _GIT_OPTIONS_WITH_VALUE else 1
        if at >= len(self.args):
            return None
        return Command(self.args[at], self.args[at + 1 :], self.variables + self.args[:at], ())


def parse(line: str, depth: int = 0) -> list[Command]:
    if "<<" in line:
        line = _HEREDOC.sub(r"\2", line)
    commands: list[Command] = []
    words: list[str] = []
    writes: list[str] = []
    redirected = False
    for token in (*_TOKEN.findall(line.replace("\\\n", " ")), ";"):
        if token in _SEPARATORS:
            commands += _commands(words, writes, depth)
            words, writes = [], []
        elif token in _REDIRECTS:
            redirected = True
        elif token[0] != "#" and token[-2:] not in ("&1", "&2"):
            word = _QUOTED.sub(_unquoted, token) if "'" in token or '"' in token else token
            (writes if redirected else words).append(word)
            redirected = False
    return commands


def _unquoted(match: re.Match[str]) -> str:
    return match[1] or match[2] or ""


def _commands(words: list[str], writes: list[str], depth: int) -> list[Command]:
    at = 0
    while at < len(words):
        if words[at] == "timeout":
            at += 2
        elif at and words[at][:1] == "-" and not _WRAPPERS.isdisjoint(words[:at]):
            at += 2 if words[at] in _WRAPPER_OPTIONS_WITH_VALUE else 1
        elif words[at] in _PREFIXES or ("=" in words[at] and _ASSIGNMENT.match(words[at])):
            at += 1
        else:
            break
    if at >= len(words):
        return []
    program = words[at].rpartition("/")[2]
    command = Command(program, tuple(words[at + 1 :]), tuple(words[:at]), tuple(writes))
    if program in _SHELLS and command.has_flag("c") and command.operands and depth < _MAX_NESTING:
        return parse(command.operands[0], depth + 1)
    return [command]
