"""What the readers of all formats share."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from monitor.cleaning import CleanEvent, clean_event
from monitor.engine.ledger import Tokens
from monitor.engine.text import CLOSE, OPEN, without_own_text
from monitor.hosts.runtime.text import is_image, text_of
from monitor.lib.errors import CognetiError
from monitor.lib.record import Record

_WORKTREE = re.compile(r".*/[^/]*worktrees/[^/]+")
_COUNTS = [f"{kind}_tokens" for kind in Tokens._fields]


class LoggedEvent(CleanEvent):
    """An event read from a host's log, which that host's hooks may have reported too."""


@dataclass
class _Progress:
    """How far one session has come."""

    in_turn: bool = False
    calls: dict[str, dict[str, Any]] = field(default_factory=dict)  # Those with no result yet.
    tasks: dict[str, dict[str, Any]] = field(default_factory=dict)  # Those in the background.
    folders: list[str] = field(default_factory=list)  # The trees that it has worked in.
    place: tuple[str, str] = ("", "")  # Its folder and branch.
    logged_place: tuple[str, str] = ("", "")  # The same, as the log last gave them.


class Reader(ABC):
    """Is fed one log's records in order, and gives their events.

    A reader sets `session` and `time`, and reports what happened through the methods below.
    """

    name: ClassVar[str]
    interleaves: ClassVar[bool] = False  # Whether a log may come back to a session that it left.

    def __init__(self, skipped: Callable[[str], None]) -> None:
        self.session = ""
        self.time: str | None = None
        self._skipped = skipped
        self._events: dict[str, dict[object, LoggedEvent]] = {}
        self._details: dict[str, dict[str, str]] = {}
        self._progress: defaultdict[str, _Progress] = defaultdict(_Progress)
        self._turns: Counter[tuple[str, str]] = Counter()

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether only a log of this format could hold the record."""

    @abstractmethod
    def read(self, record: Record) -> None:
        """Raises CognetiError for a record that it cannot use."""

    def finish(self) -> None:  # noqa: B027
        """Reports what only the end of the log shows."""

    def take_events(self, *, at_end: bool) -> Iterator[LoggedEvent]:
        """Those of the sessions that are complete, session by session."""
        if at_end:
            with self.item("the end of the log"):
                self.finish()
        for session in [] if self.interleaves and not at_end else list(self._events):
            if session == self.session and not at_end:
                continue
            events = self._events.pop(session)
            start = {"session": session, "type": "session_start", "from_log": self.name}
            details = {"host": self.name, **self._details.get(session, {})}
            with self.item("the session's details"):
                began = next(iter(events.values())).event.time
                yield LoggedEvent(*clean_event(start | details, began))
            yield from events.values()

    @contextmanager
    def item(self, name: str) -> Iterator[None]:
        """A fault in one item of a document costs only that item."""
        try:
            yield
        except CognetiError as error:
            self.skip(name, error)

    def skip(self, name: str, error: CognetiError) -> None:
        self._skipped(f"{name}: {error}")

    def describe(self, **details: str) -> None:
        """The first value of each detail stands."""
        given = {name: value for name, value in details.items() if value}
        self._details[self.session] = given | self._details.get(self.session, {})

    def add(self, kind: str, event_id: str | None = None, **fields: Any) -> None:
        """An event with the id of an earlier one takes its place."""
        event = {"session": self.session, "type": kind, "id": event_id, "time": self.time}
        event.update(fields, from_log=self.name)
        clean = clean_event(event)
        self._events.setdefault(self.session, {})[event_id or object()] = LoggedEvent(*clean)
        if kind in ("prompt", "message", "stop", "interrupt"):
            self._progress[self.session].in_turn = kind in ("prompt", "message")
        elif kind == "session_end":
            self._progress[self.session].tasks.clear()

    def forget(self) -> None:
        """All of the session so far was a copy of another's history."""
        for known in (self._events, self._progress, self._details):
            known.pop(self.session, None)

    def move(self, cwd: str, branch: str) -> None:
        """Says where the agent is now. Going into a subfolder is no move."""
        progress = self._progress[self.session]
        if progress.logged_place == (cwd, branch):
            return
        before, progress.logged_place = progress.place, (cwd, branch)
        is_detached = branch == "HEAD" and before[1]  # As in the middle of a rebase.
        folder = _tree_of(cwd, progress.folders) if cwd else before[0]
        progress.place = folder, branch if branch and not is_detached else before[1]
        if folder and folder not in progress.folders:
            progress.folders.append(folder)
        self.describe(cwd=folder, branch=branch)
        if any(old and old != new for old, new in zip(before, progress.place, strict=True)):
            self.add("session_start", cwd=folder or None, branch=progress.place[1] or None)

    def prompt(self, text: str, by: str | None = None) -> None:
        if written := without_own_text(text).strip():
            self.add("prompt", text=written, by=by or None)
        elif text.strip():
            self.add("prompt", text=text, by="cogneti")

    def message(self, text: str) -> None:
        if text.strip():
            self.add("message", text=text)

    def usage(self, reply: str, tokens: Tokens, model: str, **fields: Any) -> None:
        self.describe(model=model)
        if any(tokens):  # Hosts write zeros where the provider told them nothing.
            counts = dict(zip(_COUNTS, tokens, strict=True))
            self.add("usage", f"usage:{reply}", model=model or None, **counts, **fields)

    def stop(self, error: str = "", **fields: Any) -> None:
        """Ends the turn, once, however many records tell of that."""
        if (progress := self._progress[self.session]).in_turn:
            self.add("stop", error=error or None, pending=bool(progress.tasks) or None, **fields)

    def interrupt(self) -> None:
        if self._progress[self.session].in_turn:
            self.add("interrupt")

    def call_began(self, call: str, tool: str, args: Any, batch: str | None = None) -> None:
        """A call becomes a step only with its result, which a log that grows may yet bring."""
        progress = self._progress[self.session]
        progress.calls[call] = {"tool": tool, "args": args, "batch": batch or None}
        progress.in_turn = True

    def open_call(self, call: str) -> tuple[str, Any]:
        """The tool and arguments of a call that has no result yet."""
        if not (made := self._progress[self.session].calls.get(call)):
            raise CognetiError(f"the result of a call that is not in the log, {call!r}")
        return made["tool"], made["args"]

    def call_ended(self, call: str, output: Any, ok: bool | None, **fields: Any) -> None:
        self.open_call(call)
        made = self._progress[self.session].calls.pop(call)
        event_id = self.unique(f"call:{call}")
        self.add("tool_call", event_id, **(made | fields), ok=ok, output=_shown(output))

    def call_rejected(self, call: str, words: str = "", output: Any = "") -> None:
        """A person said no. A rule's or a hook's refusal is a failed call."""
        tool, args = self.open_call(call)
        self.add("approval", status="denied", tool=tool, args=args, text=words or None)
        self.call_ended(call, output, None, status="cancelled")

    def task_began(self, call: str, task: str, output: Any) -> None:
        """A call goes on in the background, under the name `task`."""
        tool, args = self.open_call(call)
        self._progress[self.session].tasks[task] = {"tool": tool, "args": args}
        self.call_ended(call, output, None, status="running")

    def task_ended(self, task: str, output: Any = "", **result: Any) -> None:
        """Only the first word of a task's end counts."""
        if made := self._progress[self.session].tasks.pop(task, None):
            event_id = self.unique(f"result:{task}")
            self.add("tool_call", event_id, **made, output=_shown(output), **result)

    def unique(self, name: str) -> str:
        """Some providers use an id again, or give none."""
        self._turns[self.session, name] += 1
        turn = self._turns[self.session, name]
        return name if turn == 1 else f"{name}#{turn}"


def _tree_of(cwd: str, known: list[str]) -> str:
    """A log cannot ask git, so a worktree inside the work folder is known by its path."""
    trees = [each for each in known if f"{cwd}/".startswith(f"{each.rstrip('/')}/")]
    if trees and (worktree := _WORKTREE.match(cwd)):
        trees.append(worktree[0])
    return max(trees, key=len, default=cwd)


def _shown(output: Any) -> Any:
    """Without what Cogneti appended. A marker elsewhere is the tool's own, as in a file read."""
    if isinstance(output, list) and any(isinstance(b, dict) and is_image(b) for b in output):
        output = text_of(output)
    while isinstance(output, str) and output.rstrip().endswith(CLOSE):
        before, opened, block = output.rpartition(OPEN)
        if not opened or block.count(CLOSE) > 1:
            break
        output = before.rstrip()
    return output


def split_prompt(prompt: int, output: int, cache_read: int, cache_write: int) -> Tokens:
    """Tokens from a prompt count that includes the cached ones, as far as it can hold them."""
    for cached in (cache_read, cache_write):
        if cached <= prompt:
            prompt -= cached
        else:
            break
    return Tokens(prompt, output, cache_read, cache_write)


def unknown(kind: str) -> CognetiError:
    return CognetiError(f"a record of the unknown type {kind!r}")
