"""What a repository holds, in its work tree or at a commit, and what it held before."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import NamedTuple

from memory.facts.audit import tasks
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.git import Git, GitError
from memory.facts.checking.snapshot import Entry
from memory.facts.code import manifests
from memory.facts.code.formats import DOCS, IGNORED, MANIFESTS, format_of
from memory.facts.code.reading import MAX_PARSED_BYTES
from monitor.lib.errors import CognetiError

SECONDS = 120
MAX_COMMITS = 20_000
_FILES_AT_ONCE = 200
_MOST_LINKS = 8
# A crafted commit can hold paths that lead out of a folder, or into git's own.
_IGNORE_FILE = re.compile(r"(?:(?!\.\.?/|(?i:\.git)/)[^/]+/)*\.gitignore")
_COMMENT = re.compile(rb"^[ \t]*(?://|#(?![\[!a-z])|/?\* |/\*\*|-- ).*", re.MULTILINE)
_WORDS_ONLY = bytes(c if chr(c).isalnum() or c == ord("_") else ord(" ") for c in range(256))


class Removal(NamedTuple):
    commit: str  # Its short id and subject, or empty for a change that is not committed yet.
    new_name: str = ""


class Revision:
    def __init__(self, files: Iterable[str], read: Callable[[list[str]], dict[str, bytes]]) -> None:
        self.files, self._read = frozenset(files), read

    @cached_property
    def paths(self) -> frozenset[str]:
        return with_folders(self.files)

    @cached_property
    def _definitions(self) -> dict[str, str]:
        wanted = [f for f in self.files if tasks.DEFINES.search(f) or format_of(f) in MANIFESTS]
        wanted.sort(key=lambda path: (path.count("/"), path))  # A reason names the first.
        return {
            path: data.decode("utf-8-sig", "replace") for path, data in self._read(wanted).items()
        }

    @cached_property
    def tasks(self) -> dict[tuple[str, str], list[str]]:
        """The files that define each, by runner and name."""
        found = defaultdict(list)
        for path, text in self._definitions.items():
            for task in tasks.tasks_in(path, text):
                found[task].append(path)
        for path in filter(tasks.script_task, self.files):
            found["mise", tasks.script_task(path)].append(path)
        return dict(found)

    @cached_property
    def packages(self) -> dict[str, dict[str, str]]:
        """The version of each package and tool in each file that declares it, by folded name."""
        found: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for path, text in self._definitions.items():
            kind = format_of(path)
            declared = manifests.declared(text, text, kind) if kind in MANIFESTS else None
            pins = [(each.text, each.note) for each in declared or ()]
            for name, version in (*pins, *tasks.tools_in(path, text)):
                found[re.sub(r"/v\d+$", "", name.lower())][path] = version
        return dict(found)


class Codebase(ABC):
    """The files to judge by, which are `now`, and the history that leads to them."""

    now: Revision

    def __init__(self, folder: Path, commit: str) -> None:
        self._deadline = Deadline(SECONDS)
        place = Git(folder).run(["rev-parse", "--show-prefix", "--show-cdup"], self._deadline)
        self.prefix, up, *_ = place.decode().split("\n")
        self._git = Git((folder / up).resolve())
        self.head = self._git.resolve([commit], self._deadline)[0]
        self.at = cache(self._at)
        self._tree_at = cache(lambda commit: self._git.tree(commit, self._deadline))
        self.commits_of = cache(self._commits_of)
        self.time_of = cache(lambda commit: self._git.time_of(commit, self._deadline))

    @abstractmethod
    def contents(self, paths: list[str]) -> dict[str, bytes]:
        """Empty for a link, and for a file that is too large to parse."""

    @abstractmethod
    def size(self, path: str) -> int: ...

    @abstractmethod
    def real_path(self, path: str) -> str:
        """The file in the repository that the path leads to through any links, or nothing."""

    @abstractmethod
    def is_ignored(self, path: str) -> bool: ...

    def _uncommitted(self, *options: str) -> str:
        return ""

    def shown(self, path: str) -> str:
        return path.removeprefix(self.prefix)

    def content(self, path: str) -> bytes:
        return self.contents([path])[path]

    @cached_property
    def branches(self) -> list[str]:
        return self._run("for-each-ref", "--format=%(refname)").splitlines()

    def uses(self, names: Collection[str], texts: Collection[str]) -> dict[str, str]:
        """A file whose code, outside comments, has each of the `names` as a word or the `texts`."""
        words, parts = {name.encode() for name in names}, {text.encode() for text in texts}
        found: dict[str, str] = {}
        for path, data in _in_batches(sorted(filter(is_code, self.now.files)), self.contents):
            if hits := _used(data, words, parts):
                found |= {hit.decode(): path for hit in hits}
                words, parts = words - hits, parts - hits
        return found

    @cached_property
    def removals(self) -> dict[str, Removal]:
        """Of each file and folder that was there once, the latest."""
        found: dict[str, Removal] = {}
        if not self.head:
            return found
        changes = ["-z", "--name-status", "-M", "-l500", "--diff-filter=DR"]
        log = self._run("log", f"-{MAX_COMMITS}", "--format=%x01%h %s", *changes, self.head, "--")
        for entry in (f"\0{self._uncommitted(*changes)}", *log.split("\x01")):
            commit, *rest = entry.split("\0")
            fields = iter(rest)
            for status in filter(None, fields):
                old = next(fields)
                new = next(fields) if status.strip().startswith("R") else ""
                while old and old not in found:
                    found[old] = Removal(commit, new)
                    same_name = old.rpartition("/")[2] == new.rpartition("/")[2]
                    old, new = dirname(old), dirname(new) if same_name else ""
        return {path: removal for path, removal in found.items() if path not in self.now.paths}

    @cached_property
    def _changed(self) -> set[str]:
        return {*self._uncommitted("-z", "--name-only", "--no-renames").split("\0")}

    def finder_of(self, names: Collection[str]) -> Callable[[str], dict[str, list[str]]]:
        """For names that the code lacks now: the files whose code has each, at a given commit."""
        words, in_blob = {name.encode() for name in names}, dict[str, set[bytes]]()

        @cache
        def uses_at(commit: str) -> dict[str, list[str]]:
            # Only a file that has since changed can hold them, and each version is read once.
            tree, latest = self._tree_at(commit), self._tree_at(self.head)
            differing = (p for p in tree if tree[p] != latest.get(p) or p in self._changed)
            paths = [*filter(is_code, differing)]
            unread = [path for path in paths if tree[path].blob not in in_blob]
            for path, data in _in_batches(unread, partial(self._blobs, tree)):
                in_blob[tree[path].blob] = _used(data, words)
            found = defaultdict(list)
            for path in paths:
                for name in in_blob[tree[path].blob]:
                    found[name.decode()].append(path)
            return dict(found)

        return uses_at

    @cached_property
    def milestones(self) -> list[str]:
        """The last commit and a few before it, ever further apart."""
        line = (
            self._run("rev-list", "--first-parent", "-513", self.head, "--").split()
            if self.head
            else []
        )
        return [line[back] for back in (0, 1, 8, 64, 512) if back < len(line)]

    def removal_of(self, text: str, files: list[str], since: str) -> str:
        """The last commit that changed a line with the text in those files."""
        word = f"-G(^|[^[:alnum:]_]){text.replace('.', '[.]')}([^[:alnum:]_-]|$)"
        paths = (f":(literal){file}" for file in files[:50])
        span = f"{since}..{self.head}"
        return self._run("log", "-1", "--format=%h %s", word, span, "--", *paths).strip()

    def renames_of(self, path: str) -> list[str]:
        """Each name that a file has had since, in turn."""
        names = [path]
        while (removal := self.removals.get(names[-1])) and removal.new_name not in ("", *names):
            names.append(removal.new_name)
        return names[1:]

    def words_added(self, commit: str, files: list[str]) -> set[str]:
        revisions = [f"{commit}^", commit] if commit else ["HEAD"]
        paths = (f":(literal){file}" for file in files[:50])
        diff = self._run("diff", "--no-ext-diff", "--no-textconv", "-U0", *revisions, "--", *paths)
        added, removed = (
            set(re.findall(r"\w[\w:-]*\w", "\n".join(x for x in diff.split("\n") if x[:1] == sign)))
            for sign in "+-"
        )
        return added - removed

    def _commits_of(self, file: str) -> list[tuple[str, str]]:
        """Each commit that changed an instruction file, oldest first, with the lines it added."""
        if not self.head:
            return []
        options = ["--format=%x01%H", "-p", "-U0", "--no-ext-diff", "--no-textconv"]
        log = self._run("log", *options, "--follow", self.head, "--", f":(literal){file}")
        return [
            (entry.partition("\n")[0], "\n".join(re.findall(r"(?m)^\+(.*)", entry)))
            for entry in log.split("\x01")[:0:-1]
        ]

    def was_written_since(self, file: str, line: str, commit: str) -> bool:
        """Whether the instruction file got the line in that commit or a later one."""
        first = next((each for each, added in self.commits_of(file) if line in added), "")
        return bool(first) and self._git.is_ancestor(commit, first, self._deadline)

    def _at(self, commit: str) -> Revision:
        tree = self._tree_at(commit)
        return Revision(tree, lambda paths: self._blobs(tree, paths))

    def _blobs(self, tree: dict[str, Entry], paths: list[str]) -> dict[str, bytes]:
        entries = {path: tree.get(path, Entry("", 0)) for path in paths}
        ids = (blob for blob, size in entries.values() if blob and size <= MAX_PARSED_BYTES)
        blobs = self._git.blobs(ids, self._deadline)
        return {path: blobs.get(entry.blob, b"") for path, entry in entries.items()}

    def _run(self, *arguments: str) -> str:
        return self._git.run([*arguments], self._deadline).decode(errors="replace")

    def _ignores(self, git: Git, path: str) -> bool:
        try:
            asked = ["check-ignore", "--no-index", "--", path, f"{path}/_"]
            return bool(git.run(asked, self._deadline))
        except GitError:  # It says no by failing.
            return False


class WorkTree(Codebase):
    def __init__(self, folder: Path) -> None:
        try:
            super().__init__(folder, "HEAD")
            self._run("rev-parse", "--show-toplevel")
        except GitError as error:
            raise CognetiError(f"{folder} is not in a git work tree: {error}") from error
        self._root = self._git.folder
        listed = self._git.work_files(self._deadline)
        self.now = Revision(
            (each for each in listed if (self._root / each).exists()), self.contents
        )

    def contents(self, paths: list[str]) -> dict[str, bytes]:
        return {path: self._read(self._root / path) for path in paths}

    def _read(self, file: Path) -> bytes:
        is_plain = file.is_file() and not file.is_symlink()
        return file.read_bytes() if is_plain and file.stat().st_size <= MAX_PARSED_BYTES else b""

    def size(self, path: str) -> int:
        return (self._root / path).stat().st_size

    def real_path(self, path: str) -> str:
        real = (self._root / path).resolve()
        is_inside = real.is_relative_to(self._root) and real.is_file()
        return real.relative_to(self._root).as_posix() if is_inside else ""

    def is_ignored(self, path: str) -> bool:
        return self._ignores(self._git, path)

    def _uncommitted(self, *options: str) -> str:
        return self._run("diff", "HEAD", *options, "--")


class Commit(Codebase):
    """It needs no work tree, so it serves for a mirror too. `scratch` is an empty folder."""

    def __init__(self, folder: Path, commit: str, scratch: Path) -> None:
        super().__init__(folder, commit)
        self._tree = self._tree_at(self.head)
        self.now = Revision(self._tree, self.contents)
        # Git reads the rules for ignoring only from a work tree.
        self._ignoring = Git(scratch)
        self._ignoring.run(["init", "--quiet", "--template="], self._deadline)
        rules = [path for path in self._tree if _IGNORE_FILE.fullmatch(path)]
        for path, data in self.contents(rules).items():
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / path).write_bytes(data)

    def contents(self, paths: list[str]) -> dict[str, bytes]:
        return self._blobs(self._tree, paths)

    def size(self, path: str) -> int:
        return self._tree[path].size

    def real_path(self, path: str) -> str:
        for _ in range(_MOST_LINKS):
            if not (entry := self._tree.get(path := normpath(path))) or not entry.size:
                break
            if entry.blob:
                return path
            path = join(dirname(path), self._run("cat-file", "blob", f"{self.head}:{path}"))
        return ""

    def is_ignored(self, path: str) -> bool:
        return self._ignores(self._ignoring, path)


def _in_batches(
    paths: list[str], read: Callable[[list[str]], dict[str, bytes]]
) -> Iterator[tuple[str, bytes]]:
    for start in range(0, len(paths), _FILES_AT_ONCE):
        yield from read(paths[start : start + _FILES_AT_ONCE]).items()


def _used(data: bytes, words: set[bytes], parts: Collection[bytes] = ()) -> set[bytes]:
    """Those of the `words` and `parts` that stand outside comments."""
    hits = words.intersection(data.translate(_WORDS_ONLY).split())
    if not hits and not any(part in data for part in parts):
        return hits
    data = _COMMENT.sub(b"", data)
    return hits.intersection(data.translate(_WORDS_ONLY).split()) | {p for p in parts if p in data}


def is_code(path: str) -> bool:
    return format_of(path) not in (DOCS, IGNORED) and not path.endswith((".cursorrules", ".jsonl"))


def with_folders(files: Iterable[str]) -> frozenset[str]:
    paths: set[str] = set()
    for path in files:
        while path and path not in paths:
            paths.add(path)
            path = dirname(path)
    return frozenset(paths)
