"""What each line of an instruction file names: paths, symbols, commands, packages and versions."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from monitor.engine import shell
from monitor.engine.request import Request
from monitor.lib import prose


class Thing(Enum):
    PATH = "path"
    SYMBOL = "name"
    TASK = "task"  # Of a runner, which the mention's `detail` names.
    PACKAGE = "package"
    MODULE = "module"  # Of Python, by its dotted name.
    CRATE = "crate"  # Of the repository's own, as given to `cargo -p`.
    VERSION = "version"  # The mention's `detail` is the version.


class Mention(NamedTuple):
    thing: Thing
    name: str
    file: str
    detail: str = ""
    folders: tuple[str, ...] = ()  # Under discussion, the nearest first.
    is_listed: bool = False  # It heads a list item, a table row or a line of a block.
    # It may never have existed: an example, an argument, or something to be made. Only history can
    # show that such a name is stale.
    is_loose: bool = False
    home: str = ""  # For a symbol, the file that its line is about.


class Line(NamedTuple):
    number: int
    text: str
    mentions: tuple[Mention, ...]


_MAX_LINE = 2000
_HIDDEN = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->", re.DOTALL)
_HEADING = re.compile(r"(#{1,6}) ")
_ITEM = re.compile(r"(\s*)(?:[-*+•|]|\d+[.)]) +(?:\[[ xX]\] )?[*\[]*")
_LINK = re.compile(r"\]\(<?([^)\s#>]+)")
_URL = re.compile(r"\w+://\S+")
_BRANCH = re.compile(r"([│| \u00a0]*)(?:[├└|`+][─-]{1,3} ?)?([\w.@\[\]<>{}*/-]+)")
_PATH = re.compile(r"(?:\.{1,2}/)*[\w@.*][\w.@*()+&\[\]-]*(?:/[\w.@*()+&\[\]-]+)*/?")
_EXTENSION = re.compile(r"(?:^|[\w*\]])\.[a-z][a-z0-9]{0,9}$|(?:^|/)[A-Z]\w*file$")
_PLACE = re.compile(r"(?::\d+(?:-\d+)?)+$|#.*|::.*")
_PLACEHOLDER = re.compile(
    r"(?i)[<{…]|\.\.\.|\b(?:foo|bar|baz|xxx+|yyyy|nnn*)\b|path/to|\b(?:my|your)[-_]"
)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_DISTINCTIVE = re.compile(r"[a-z0-9][A-Z]|\w_\w|^[A-Z]\w{2}")
_SCRIPT = re.compile(r"[a-z][\w-]*(?::[\w-]+)+")
_MODULE = re.compile(r"(?:^|(?<= -m ))[a-z_]\w*(?:\.[a-z_]\w*)+(?=$|[\s:])")
_PACKAGE = re.compile(r"(@?[a-z][\w./-]*?)(?:(?:@|==)[v^~]?(\d[\d.]*))?")
_VERSIONED = re.compile(
    r"(?<![\w./-])([A-Za-z][\w.-]*)\**:? \(?v?(\d+(?:\.\d+)*)(?:\.x)?"
    r"(?![\w+-]| or |\.\d)"
)
_NAMED = re.compile(r"(?<![\w./@-])(?:[A-Z][\w.-]*\w|@?\w+[./-][\w./-]*\w)")
_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun", "make", "just", "mise", "uv", "task"})
_OPTIONS_WITH_VALUE = frozenset(
    "--filter -F -C --cwd --dir --prefix -w --workspace -f -j --with".split()
)
_CHAINED = re.compile(r"[&|;\\]")
_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "console", "text"})
_GONE = re.compile(
    r"\b(?:no longer|deprecated|legacy|former(?:ly)?|previously|used to be|removed|deleted"
    r"|renamed|replaced|not exist|there is no|there's no)\b",
    re.IGNORECASE,
)
_INSTEAD = re.compile(r"\b(?:instead of|rather than|, not)(?: \w+){0,2} `[^`]*`")
_TO_AVOID = re.compile(r"(?i)\b(?:avoid|don't|not|never|instead|bad|wrong|old|before|deprecated)\b")
_NOT_TO_MAKE = re.compile(r"\b(?:creat|add|us|introduc|commit|generat|writ|no )(?:e|ing)?\b")
_LOOSE = re.compile(
    r"\b(?:e\.g|i\.e|examples?|such as|like|creat\w*|add\w*|new|generat\w*|output\w*|writ\w*|sav\w*"
    r"|stor\w*|if|optional\w*|branch\w*|will|future|planned|named|copy|place|put)\b",
    re.IGNORECASE,
)


class _Context(NamedTuple):
    file: str
    folders: tuple[str, ...]
    is_loose: bool


def lines_of(file: str, markdown: str) -> list[Line]:
    text = "".join(line.rstrip("\r\n") + "\n" for line in prose.lines(markdown))
    text = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text)
    blocks = {number: block for block in prose.code_blocks(text) for number in block.lines}
    scopes: list[tuple[int, str, str]] = []  # Open headings and list items: depth, folder, words.
    lead_in, header, lines = "", "", list[Line]()
    for number, line in enumerate(raw[:_MAX_LINE].rstrip() for raw in prose.lines(text)):
        block, depth = blocks.get(number), None if number in blocks else _depth(line)
        while depth is not None and scopes and scopes[-1][0] >= depth:
            scopes.pop()
        header = (header or line) if line.lstrip().startswith("|") else ""
        above = " ".join([*(words for _, _, words in scopes[-1:]), lead_in])
        folders = tuple(folder for _, folder, _ in reversed(scopes) if folder)
        context = _Context(file, folders, bool(_LOOSE.search(above)))
        if block and number == block.lines[0]:
            lines += _block_lines(block, context)
        elif not block and any(map(str.isalnum, line)):
            lead_in = lead_in if _ITEM.match(line) else ""
            mentions = tuple(
                dict.fromkeys(_in_prose(_wanted_cells(line, header), lead_in, context))
            )
            if not _HEADING.match(line) or "`" in line:
                lines.append(Line(number + 1, line.strip(), mentions))
            if depth is not None:
                scopes.append((depth, _folder_named(line, mentions), line))
            if not _ITEM.match(line) and line.rstrip("* ").endswith(":"):
                lead_in = line
    return lines


def _depth(line: str) -> int | None:
    """Headings enclose paragraphs, which enclose list items."""
    if heading := _HEADING.match(line):
        return len(heading[1])
    if item := _ITEM.match(line):
        return 10 + len(item[1])
    return 9 if line[:1].strip() else None


def _wanted_cells(row: str, header: str) -> str:
    """A table's row, without the columns that list what to avoid."""
    if not _TO_AVOID.search(header):
        return row
    cells = zip(row.split("|"), header.split("|"), strict=False)
    return "|".join(cell for cell, title in cells if not _TO_AVOID.search(title))


def _folder_named(line: str, mentions: tuple[Mention, ...]) -> str:
    paths = [each.name for each in mentions if each.thing is Thing.PATH]
    is_folder = len(paths) == 1 and "/" in paths[0] and not _EXTENSION.search(paths[0])
    return paths[0].rstrip("/") if is_folder else ""


def _in_prose(line: str, lead_in: str, context: _Context) -> Iterator[Mention]:
    item = _ITEM.match(line)
    head = prose.CODE_SPAN.match(line, item.end()) if item else None
    forbids = bool(Request(lead_in).declined) or bool(_GONE.search(lead_in))
    home = head[0].strip("`") if head and _EXTENSION.search(head[0].strip("`")) else ""
    for sentence in prose.sentences(line):
        words = prose.CODE_SPAN.sub(" ", _URL.sub(" ", _LINK.sub("]", sentence)))
        if _GONE.search(words):
            continue
        declined = sentence.lower() if forbids else Request(sentence).declined
        own = context._replace(is_loose=context.is_loose or bool(declined or _LOOSE.search(words)))
        for span in prose.CODE_SPAN.findall(_INSTEAD.sub("", sentence)):
            if (
                _NOT_TO_MAKE.search(f"{lead_in * forbids} {sentence}".lower())
                and span.lower() in declined
            ):
                continue
            is_head = bool(head and span == head[0])
            for mention in _in_span(span.strip("`").strip(), context if is_head else own):
                yield mention._replace(is_listed=is_head, home=home)
        for target in _LINK.findall(sentence):
            if ":" not in target:
                yield from _path(
                    posixpath.join(".", target.lstrip("/")), context._replace(is_loose=False)
                )
        yield from _in_words(words, own)


def _in_words(words: str, context: _Context) -> Iterator[Mention]:
    for name, version in _VERSIONED.findall(words):
        if not context.is_loose:
            yield Mention(Thing.VERSION, name, context.file, version)
    for name in _NAMED.findall(words):
        yield Mention(Thing.PACKAGE, name, context.file, is_loose=True)
        if _EXTENSION.search(name) and len(name) > len("e.g"):
            yield from _path(name.removeprefix("@"), context._replace(is_loose=True))
    for name in re.findall(r"(?<!\S)@([\w./-]+\.mdc?)\b", words):
        yield from _path(posixpath.join(".", name), context._replace(is_loose=False))


def _in_span(span: str, context: _Context) -> Iterator[Mention]:
    file, loose = context.file, context.is_loose
    if span.partition(" ")[0] in _RUNNERS or (" " in span and "/" in span and "(" not in span):
        yield from _in_commands(span, context)
        return
    yield from _modules_and_crates(span, file)
    if package := _PACKAGE.fullmatch(span):
        yield Mention(Thing.PACKAGE, package[1], file, is_loose=True)
        if package[2]:
            yield Mention(Thing.VERSION, package[1], file, package[2])
    if _SCRIPT.fullmatch(span):
        yield Mention(Thing.TASK, span, file, is_loose=True)
        return
    path = _PLACE.sub("", span)
    is_file = "/" in path or (_EXTENSION.search(path) and "(" not in path)
    if is_file and (paths := [*_path(path, context)]):
        yield from paths
    if not _PLACEHOLDER.search(span.partition("(")[0]) and (not is_file or "(" in span):
        code = re.sub(r"""\(.*\)|"[^"]*"|'[^']*'|=.*|: .*""", "()", span)
        for name in _IDENTIFIER.finditer(code):
            if _DISTINCTIVE.search(name[0]) or code[name.end() : name.end() + 1] == "(":
                yield Mention(Thing.SYMBOL, name[0], file, is_loose=loose or "." in code)


def _path(text: str, context: _Context) -> Iterator[Mention]:
    if _PATH.fullmatch(text) and not _PLACEHOLDER.search(text) and text.strip("./*"):
        yield Mention(
            Thing.PATH, text, context.file, "", context.folders, is_loose=context.is_loose
        )


def _modules_and_crates(code: str, file: str) -> Iterator[Mention]:
    """Either may be another project's, so only history can show that it is stale."""
    for name in _MODULE.findall(code):
        yield Mention(Thing.MODULE, name, file, is_loose=True)
    for arguments in re.findall(r"\bcargo( [^&|;#]*)", code):
        for name in re.findall(r" (?:-p|--package)[ =](\w[\w-]*)", arguments):
            yield Mention(Thing.CRATE, name, file, "cargo", is_loose=True)


def _in_commands(line: str, context: _Context) -> Iterator[Mention]:
    yield from _modules_and_crates(line, context.file)
    for command in shell.parse(line):
        if command.program in _RUNNERS:
            yield from _task(command, context)
        for word in command.operands:
            if "/" in word:
                yield from _path(word.removesuffix("/..."), context._replace(is_loose=True))
    for script in re.findall(r"(?:^|&& )(\./[\w./-]+)", line):
        yield from _path(script, context._replace(is_loose=True))


def _task(command: shell.Command, context: _Context) -> Iterator[Mention]:
    pairs = zip((command.program, *command.args), command.args, strict=False)
    words = [w for before, w in pairs if w[:1] != "-" and before not in _OPTIONS_WITH_VALUE]
    words = words[2:] if words[:1] == ["workspace"] else words
    says_run = words[:1] == ["run"] and command.program not in ("make", "just")
    for name in words[says_run:][:1]:
        if re.fullmatch(r"\w[\w:-]*", name) and not _PLACEHOLDER.search(name):
            # Without `run`, it may be the runner's own command. uv and bun also run programs.
            is_task = command.program in ("make", "just") or (says_run and command.program != "uv")
            loose = context.is_loose or not is_task
            yield Mention(Thing.TASK, name, context.file, command.program, is_loose=loose)


def _block_lines(block: prose.CodeBlock, context: _Context) -> Iterator[Line]:
    """Trees and shell commands. Any other code is an illustration."""
    is_tree = bool(re.search(r"[├└]─|[|`]-- ", block.code))
    folders: list[tuple[int, str]] = []
    for number, line in enumerate(block.code.splitlines(), block.lines[0] + 2):
        if not any(map(str.isalnum, line := line[:_MAX_LINE])):
            continue
        mentions: list[Mention] = []
        if is_tree and (entry := _BRANCH.match(line)):
            folders = [each for each in folders if each[0] < entry.start(2)]
            path = posixpath.join(folders[-1][1] if folders else "", entry[2])
            folders.append((entry.start(2), path))
            if "/" in path or _EXTENSION.search(path):
                # Diagrams of a design are drawn with the same lines.
                is_word = "/" not in entry[2] and not _EXTENSION.search(entry[2])
                paths = _path(path, context._replace(is_loose=context.is_loose or is_word))
                mentions = [each._replace(is_listed=True, detail="tree") for each in paths]
        elif block.language in _SHELLS:
            mentions = [*_in_commands(line.strip().removeprefix("$ "), context)]
            if len(mentions) == 1 and mentions[0].thing is Thing.TASK and not _CHAINED.search(line):
                mentions = [mentions[0]._replace(is_listed=True)]
        yield Line(number, line.strip(), tuple(dict.fromkeys(mentions)))
