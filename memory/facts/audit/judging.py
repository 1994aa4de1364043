"""Whether what a line names is still there. History is the best proof that it once was."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from memory.facts.audit import tasks
from memory.facts.audit.codebase import Codebase, Removal, Revision
from memory.facts.audit.mentions import Line, Mention, Thing
from monitor.engine.text import quote

_SAME_FORMAT = {".yml": ".yaml", ".yaml": ".yml", ".js": ".ts", ".jsx": ".tsx", ".json": ".jsonc"}
_LONGEST_VERSION_LINE = 300  # A stack is listed briefly. A longer line discusses versions.
_VENDORED = re.compile(r"(?:^|/)(?:vendor|node_modules|third_party)/")
_HOST_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|github|gemini|codex)(?:/.*)?$")


class Status(StrEnum):
    HOLDS = "holds"
    STALE = "stale"
    UNCHECKED = "unchecked"


class Gone(NamedTuple):
    """What a stale line names."""

    thing: str
    name: str  # As the line has it.
    successor: str = ""  # As the line should have it.
    is_subject: bool = False  # The line is about it, and has no point without it.
    path: str = ""  # Where the file was, if history shows that.
    commit: str = ""  # That removed it.
    since: int = 0  # The time of that commit, in seconds since 1970.


class Verdict(NamedTuple):
    status: Status
    reason: str
    gone: Gone | None = None


_NOTHING = Verdict(Status.UNCHECKED, "")  # For a word that only might have been a name.


class Judge:
    def __init__(self, code: Codebase, mentions: list[Mention]) -> None:
        self._code, self._now = code, code.now
        self._here = _by_last_part(code.now.paths)
        self._gone = _by_last_part(path for path in code.removals if not _VENDORED.search(path))
        symbols = {each.name for each in mentions if each.thing is Thing.SYMBOL}
        missing = {
            _plain(each.name)
            for each in mentions
            if each.thing is Thing.PATH and not self._found(each, self._here)
        }
        self._used = code.uses(symbols, missing)
        self._homes = {each.home for each in mentions if each.name in symbols & self._used.keys()}
        self._uses_at = code.finder_of(symbols - self._used.keys())
        self._verdict = cache(self._judged)

    def verdict(self, mention: Mention, line: Line) -> Verdict:
        verdict = self._verdict(mention)
        if not verdict.gone or mention.is_listed:
            return verdict
        if mention.thing is Thing.VERSION and len(line.text) > _LONGEST_VERSION_LINE:
            return _unknown(mention, "has a version here that may be someone else's")
        is_ours = mention.thing is Thing.TASK or (
            mention.thing is Thing.PATH and "/" in mention.name
        )
        removal = verdict.gone.commit
        if (
            removal
            and not is_ours
            and self._code.was_written_since(mention.file, line.text, removal)
        ):
            return _unknown(mention, "was gone when this was written, so it may mean another")
        return verdict

    def _judged(self, mention: Mention) -> Verdict:
        return {
            Thing.PATH: self._path,
            Thing.SYMBOL: self._symbol,
            Thing.TASK: self._task,
            Thing.PACKAGE: self._package,
            Thing.MODULE: self._module,
            Thing.CRATE: self._task,
            Thing.VERSION: self._version,
        }[mention.thing](mention)

    def _path(self, mention: Mention) -> Verdict:
        name, removals = _plain(mention.name), self._code.removals
        exact = self._exact_places(mention)
        # Another folder's file of the same name does not stand in for the one that was meant.
        meant = next((each for each in exact if each in self._now.paths or each in removals), "")
        is_specific = "/" in name or (mention.is_listed and "/" in meant)
        if not (meant in removals and is_specific) and (found := self._found(mention, self._here)):
            return Verdict(Status.HOLDS, f"{meant if meant in self._now.paths else found} exists.")
        verdict = self._path_missing(mention, name, meant)
        places = {meant} if meant else {exact[0], exact[-1]}
        if verdict.gone and any(map(self._is_generated, places)):
            return _unknown(mention, "is ignored by git, so it may be generated")
        return verdict

    def _path_missing(self, mention: Mention, name: str, meant: str) -> Verdict:
        if gone := meant or self._found(mention, self._gone):
            if "/" not in name and not meant and name in self._used:
                return _unknown(mention, "is named in the code, which may create it")
            return self._stale(mention, self._code.removals[gone], self._moved_on_to(gone), gone)
        if name in self._used or any(ref.endswith(f"/{name}") for ref in self._code.branches):
            return _unknown(mention, "may be a branch, or be made at run time")
        return self._path_never_seen(mention, name)

    def _moved_on_to(self, path: str) -> str:
        """Where a file that was renamed more than once is now."""
        later = self._code.renames_of(path)[1:]
        return next((name for name in later if name in self._now.paths), "")

    def _path_never_seen(self, mention: Mention, name: str) -> Verdict:
        stem, ending = posixpath.splitext(name)
        twin = mention._replace(name=stem + _SAME_FORMAT.get(ending, ending))
        if ending.startswith(".y") and (found := self._found(twin, self._here)):
            return self._stale(mention, None, found)
        folder, _, last = name.rpartition("/")
        parent = folder and self._found(mention._replace(name=folder), self._here)
        if not folder and mention.is_listed and mention.folders:
            parent = self._found(mention._replace(name=mention.folders[0], folders=()), self._here)
        is_link = mention.name.startswith(("./", "../")) and ending in (".md", ".mdc")
        looks_real = ending or mention.is_listed or mention.name.endswith("/")
        if mention.is_loose or "*" in name or not ((parent and looks_real) or is_link):
            return _unknown(mention, "was never in the repository, and may be an example")
        if last in self._used:
            return _unknown(mention, "is named in the code, which may create it")
        siblings = [path for path in self._now.paths if posixpath.dirname(path) == parent]
        namesakes = sorted(self._here.get(last, []), key=lambda p: not p.startswith(f"{parent}/"))
        close = namesakes[:1] or get_close_matches(f"{parent}/{last}", siblings, 1, 0.93)
        return self._stale(mention, None, "".join(close))

    def _is_generated(self, path: str) -> bool:
        is_inside = not path.startswith("..")
        return is_inside and (path.startswith(".git/") or self._code.is_ignored(path))

    def _exact_places(self, mention: Mention) -> list[str]:
        own = posixpath.dirname(mention.file)
        owner = _HOST_FOLDER.sub("", own)
        discussed = [
            place for folder in mention.folders for place in (posixpath.join(owner, folder), folder)
        ]
        bases = dict.fromkeys((*discussed, own, owner, ""))
        names = [mention.name]
        if mention.detail == "tree":  # A tree's root is often the repository's own name.
            names.append(mention.name.partition("/")[2] or ".")
        return [posixpath.normpath(posixpath.join(base, name)) for name in names for base in bases]

    def _found(self, mention: Mention, paths: dict[str, list[str]]) -> str:
        """At a place that it may mean, or else at the end of any path."""
        name = _plain(mention.name)
        if "*" in name:
            every = (path for group in paths.values() for path in group)
            glob = "*/" + name.replace("**/", "*").replace("[", "[[]")
            return next((path for path in every if fnmatchcase(f"/{path}", glob)), "")
        exact, named = self._exact_places(mention), paths.get(name.rpartition("/")[2], [])
        matches = (path for path in named if path in exact or f"/{path}".endswith(f"/{name}"))
        return next(matches, "")

    def _symbol(self, mention: Mention) -> Verdict:
        if path := self._used.get(mention.name):
            return Verdict(Status.HOLDS, f"{mention.name} is in {path}.")
        for commit in self._earlier(mention):
            if files := self._uses_at(commit).get(mention.name):
                return self._removed(mention, commit, files)
        home = mention.home and self._found(mention._replace(name=mention.home), self._here)
        is_plain = mention.is_loose or not re.search(r"[a-z][A-Z]|\w_\w", mention.name)
        if home and mention.home in self._homes and not is_plain:
            words = set(re.findall(r"\w+", self._code.content(home).decode(errors="replace")))
            return self._stale(
                mention, None, "".join(get_close_matches(mention.name, words, 1, 0.8))
            )
        return _unknown(mention, "is not in the code, and may come from elsewhere")

    def _module(self, mention: Mention) -> Verdict:
        stem = mention.name.replace(".", "/")
        for ending in (".py", "/__init__.py", "/__main__.py"):
            if found := self._found(mention._replace(name=stem + ending), self._here):
                return Verdict(Status.HOLDS, f"{found} exists.")
        # Only from a root of imports: `http.server` never meant app/http/server.py.
        roots = (mention._replace(name=root + stem) for root in ("", "src/"))
        for place in (place for root in roots for place in self._exact_places(root)):
            file = f"{place}.py" if f"{place}.py" in self._code.removals else f"{place}/__init__.py"
            if (removal := self._code.removals.get(file)) and not self._is_importable(place):
                root, moved = place.removesuffix(stem), self._moved_on_to(file) or removal.new_name
                name = re.sub(r"(?:/__init__)?\.py$", "", moved.removeprefix(root))
                is_module = moved in self._now.paths and moved.startswith(root)
                likely = name.replace("/", ".") if is_module and moved.endswith(".py") else ""
                return self._stale(mention, Removal(removal.commit), likely)
        return _NOTHING

    def _is_importable(self, place: str) -> bool:
        """With no file of Python's own: as a folder, compiled, generated, or from its package."""
        package, name = posixpath.split(place)
        holders = {f"{package}/__init__.py", f"{package}.py"} & self._now.paths
        return (
            any(posixpath.splitext(path)[0] == place for path in self._now.paths)
            or self._is_generated(f"{place}.py")
            or any(name.encode() in re.split(rb"\W", self._code.content(each)) for each in holders)
        )

    def _task(self, mention: Mention) -> Verdict:
        if files := _defining(self._now, mention):
            return Verdict(Status.HOLDS, f"{files[0]} defines {mention.name}.")
        if mention.name in self._now.packages:
            return Verdict(Status.HOLDS, f"{mention.name} is a dependency.")
        for commit in self._earlier(mention):
            if files := _defining(self._code.at(commit), mention):
                return self._removed(mention, commit, files)
        runners = tasks.runners_of(mention.detail)
        known = [name for runner, name in self._now.tasks if runner in runners]
        if mention.is_loose or not known or tasks.ANY_TASK in known:
            return _NOTHING if mention.is_loose else _unknown(mention, "may be defined elsewhere")
        return self._stale(mention, None, "".join(get_close_matches(mention.name, known, 1, 0.7)))

    def _package(self, mention: Mention) -> Verdict:
        name = mention.name.lower()
        if files := self._now.packages.get(name):
            return Verdict(Status.HOLDS, f"{min(files)} declares {mention.name}.")
        # A package that was split up or scoped, or is only installed another way, is still used.
        for commit in self._earlier(mention):
            if (files := self._code.at(commit).packages.get(name)) and not any(
                name in re.split(r"[@/._-]", other) for other in self._now.packages
            ):
                return self._removed(mention._replace(name=name), commit, [*files])
        return _NOTHING

    def _version(self, mention: Mention) -> Verdict:
        name = mention.name.lower()
        pins = self._now.packages.get(name) or self._now.packages.get(
            re.sub(r"\.?js$", "", name), {}
        )
        said = mention.detail.split(".")
        # Below 2, as for Go and most crates, the second number is the one that matters.
        depth = min(len(said), 2 if said[0] in ("0", "1") or name == "python" else 1)
        declared = {
            path: found[1].split(".")
            for path, pin in pins.items()
            if (found := re.fullmatch(r"[\^~=v ]*(\d+(?:\.\d+)*)\S*", pin))
        }
        for path, version in declared.items():
            if version[:depth] == said[:depth][: len(version)]:
                return Verdict(Status.HOLDS, f"{path} has {mention.name} {'.'.join(version)}.")
        if not declared or len(declared) < len(pins):
            return _NOTHING
        path, version = min(declared.items())
        reason = f"{path} has {mention.name} {'.'.join(version)}, not {mention.detail}."
        gone = Gone(mention.thing.value, mention.detail, ".".join(version[: len(said)]))
        return Verdict(Status.STALE, reason, gone)

    def _earlier(self, mention: Mention) -> Iterator[str]:
        """Commits at which it may have existed, the last being where the instructions got it."""
        commits = self._code.commits_of(mention.file)
        first = (commit for commit, added in commits if mention.name in added)
        yield from dict.fromkeys(filter(None, (*self._code.milestones, next(first, ""))))

    def _removed(self, mention: Mention, seen_at: str, files: list[str]) -> Verdict:
        files = [*files, *(name for file in files for name in self._code.renames_of(file))]
        commit = (
            ""
            if seen_at == self._code.head
            else self._code.removal_of(mention.name, files, seen_at)
        )
        if seen_at != self._code.head and not commit:
            removal = self._code.removals.get(files[0])
            return self._stale(mention, removal and Removal(removal.commit))
        added = self._code.words_added(commit.partition(" ")[0], files)
        return self._stale(
            mention, Removal(commit), "".join(get_close_matches(mention.name, added, 1, 0.7))
        )

    def _stale(
        self, mention: Mention, removal: Removal | None, likely: str = "", path: str = ""
    ) -> Verdict:
        name, fate = mention.name.removeprefix("./"), "is not in the repository"
        short, _, title = (removal.commit if removal else "").partition(" ")
        if removal:
            change = f"renamed to {removal.new_name}" if removal.new_name else "removed"
            fate = f"was {change} in " + (
                f"{short} {quote(title, 60)}" if short else "the work tree"
            )
        successor = likely or (removal.new_name if removal else "")
        if mention.thing is Thing.PATH:
            successor = _spelled_like(mention, successor) if successor in self._now.paths else ""
        since = self._code.time_of(short) if short else 0
        gone = Gone(mention.thing.value, name, successor, mention.is_listed, path, short, since)
        reason = f"The {gone.thing} {name} {fate}." + (f" Likely: {likely}." if likely else "")
        return Verdict(Status.STALE, reason, gone)


def _spelled_like(mention: Mention, path: str) -> str:
    """The path, from the folder that the mention starts from where it lies there too."""
    if mention.name.startswith(("./", "../")):
        return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(mention.file)}")
    folder = posixpath.dirname(_plain(mention.name))
    new_folder, name = posixpath.split(path)
    near = (folder,) if folder else (*mention.folders[:1], posixpath.dirname(mention.file))
    is_beside = any(f"/{new_folder}".endswith(f"/{each}") for each in near)
    return (posixpath.join(folder, name) if is_beside else path) + "/" * mention.name.endswith("/")


def _unknown(mention: Mention, why: str) -> Verdict:
    return Verdict(Status.UNCHECKED, f"{mention.name} {why}.")


def _defining(revision: Revision, mention: Mention) -> list[str]:
    runners = tasks.runners_of(mention.detail)
    return [
        file
        for (runner, name), files in revision.tasks.items()
        if name == mention.name and (runner in runners or not mention.detail)
        for file in files
    ]


def _plain(path: str) -> str:
    return re.sub(r"^(?:\.{1,2}/)+", "", path).rstrip("/")


def _by_last_part(paths: Iterable[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for path in sorted(paths, key=lambda each: (each.count("/"), each)):
        grouped[path.rpartition("/")[2]].append(path)
    return dict(grouped)
