"""Just enough shell syntax to tell which programs a command line runs, and on what.

tree-sitter-bash finds the same commands, but takes over three times as long on real ones, and half
a second on a long pipeline. Every hook waits for this.
"""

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
_NESTING = re.compile(r"""\\.|\$\(|[()`'"]|(?<!\S)#""", re.DOTALL)
_ARITHMETIC = re.compile(r"\$\(\([^()]*\)\)")
_SUBSTITUTED = "$…"
_PREFIXES = frozenset(
    "sudo env time nohup exec command xargs nice rtk do then else if elif while until { !".split()
)
_CLOSERS = frozenset("done fi esac } for case".split())  # These lines of a block run nothing.
_WRAPPERS = frozenset({"sudo", "env", "xargs", "nice"})
_WRAPPER_OPTIONS_WITH_VALUE = frozenset("-u -g -C -D -I -n -P --user --group --unset".split())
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
    """In the order in which they run, so a substitution comes before the command that holds it."""
    if "<<" in line:
        line = _HEREDOC.sub(r"\2", line)
    substitutions: list[str] = []
    if ("$(" in line or "`" in line) and depth < _MAX_NESTING:
        line, substitutions = _lift_substitutions(_ARITHMETIC.sub("0", line))
    inner = iter(substitutions)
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
            for _ in range(token.count(_SUBSTITUTED) if substitutions else 0):
                commands += parse(next(inner, ""), depth + 1)
            word = _QUOTED.sub(_unquoted, token) if "'" in token or '"' in token else token
            (writes if redirected else words).append(word)
            redirected = False
    return commands


def heredoc(line: str) -> str:
    """The text that the line feeds to a command, between its two delimiters."""
    found = _HEREDOC.search(line)
    return found[0].partition("\n")[2].rpartition("\n")[0] if found else ""


def _lift_substitutions(line: str) -> tuple[str, list[str]]:
    """The line with a placeholder for each outermost `$(…)` or backtick pair, and their code."""
    kept, lifted = [], []
    opened: list[str] = []
    at = start = level = 0  # `start` is where the current piece began, `level` how deep it is.
    while found := _NESTING.search(line, at):
        mark, at, top = found[0], found.end(), opened[-1] if opened else ""
        if mark in ("'", "#") and top != '"':
            at = line.find("'" if mark == "'" else "\n", at) + 1 or len(line)
        elif (mark == top and mark != "(") or (mark == ")" and top in ("(", "$(")):
            opened.pop()
            if len(opened) < level:
                lifted.append(line[start : found.start()])
                start, level = at, 0
        elif mark in ('"', "`", "$("):
            opened.append(mark)
            if mark != '"' and not level:
                kept.append(line[start : found.start()] + _SUBSTITUTED)
                start, level = at, len(opened)
        elif mark == "(" and top != '"':
            opened.append(mark)
    return (
        ("".join(kept), [*lifted, line[start:]])
        if level
        else ("".join(kept) + line[start:], lifted)
    )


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
    if at >= len(words) or words[at] in _CLOSERS:
        return []
    program = words[at].rpartition("/")[2]
    if program == "eval" and depth < _MAX_NESTING:
        return parse(" ".join(words[at + 1 :]), depth + 1)
    command = Command(program, tuple(words[at + 1 :]), tuple(words[:at]), tuple(writes))
    if program in _SHELLS and command.has_flag("c") and command.operands and depth < _MAX_NESTING:
        return parse(command.operands[0], depth + 1)
    return [command]
