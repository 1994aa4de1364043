"""Cogneti's client for Python agents. It needs only the standard library, and never raises.

    @cogneti_client.tool
    def read(path: str) -> str: ...

    with cogneti_client.Session(agent="support") as session:
        session.prompt(task)
        while not done:
            messages += [{"role": "user", "content": text} for text in session.texts()]
            ...

It reports to COGNETI_URL with COGNETI_TOKEN, or else where `cogneti connect python` pointed it.
With neither, it does nothing. It holds no secret, so it can be committed.
"""

from __future__ import annotations

import asyncio
import functools
import getpass
import hashlib
import http.client
import inspect
import json
import os
import platform
import subprocess
import threading
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal, TypeVar, cast
from urllib.parse import urlsplit

Function = TypeVar("Function", bound=Callable[..., Any])
Json = dict[str, Any]

DEADLINE_SECONDS = 2.0
PAUSE_SECONDS = 10
SPOOL_FILES, SPOOL_BYTES = 2000, 32 * 1024 * 1024
BATCH_EVENTS = 50
KEPT_AT_EACH_END = 20_000

_current: ContextVar[Session | None] = ContextVar("cogneti_session", default=None)


class Session:
    """One run of an agent, for `with` or `async with`. One opened inside another is a subagent.

    `details` are fields of `session_start`, such as `agent`, `model`, `title` and `profile`.
    """

    def __init__(self, session_id: object = None, **details: str) -> None:
        self.id = str(uuid.uuid4() if session_id in (None, "") else session_id)
        self.outcome: Literal["success", "failure"] | None = None
        self._details = details
        self._link = _Link.find()
        self._lock = threading.RLock()
        self._queue: list[Json] = []
        self._waiting: list[Json] = []
        self._told: set[int] = set()
        self._ack: list[int] = []

    def __enter__(self) -> Session:
        self._start()
        self._outer = _current.set(self)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._leave()
        self._end(error)

    async def __aenter__(self) -> Session:
        await asyncio.to_thread(self._start)
        self._outer = _current.set(self)
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._leave()
        await asyncio.to_thread(self._end, error)

    def texts(self) -> list[str]:
        """What to add to the model's context before its next request. Each is given once."""
        waiting, self._waiting = self._waiting, []
        fresh = [each for each in waiting if each["id"] not in self._told]
        self._told.update(each["id"] for each in fresh)
        self._ack.extend(each["id"] for each in fresh)
        texts = (each["text"] for each in fresh)
        return [t if t.startswith("[Cogneti]") else f"[Cogneti] {t} [/Cogneti]" for t in texts]

    def prompt(self, text: str, by: Literal["host"] | None = None) -> None:
        """`by="host"` is for text that no person wrote, such as a notification."""
        text = str(text)  # Frameworks also give a list of blocks.
        self.send("prompt", text=text, by="cogneti" if text.startswith("[Cogneti]") else by)

    def message(self, text: str) -> None:
        self.note("message", text=str(text))

    def usage(self, input_tokens: int, output_tokens: int, **more: int | str) -> None:
        """One model reply. Cached input goes in `cache_read_tokens`, not in `input_tokens`."""
        self.note("usage", input_tokens=input_tokens, output_tokens=output_tokens, **more)

    def reject(self, tool: str, args: object = None, text: str = "") -> None:
        """A person said no to a call, perhaps with words of their own."""
        self.note("approval", status="denied", tool=tool, args=args, text=text)
        self.send("tool_call", status="cancelled", tool=tool, args=args)

    def interrupt(self) -> None:
        """A person stopped the turn."""
        self.send("interrupt")

    def stop(self, error: object = None, *, pending: bool = False) -> str | None:
        """Ends a turn. Returns the next prompt, if Cogneti asks the agent to go on."""
        _Link.paused_until = 0  # Whether the agent goes on is worth another try.
        self.send("stop", error=error and str(error), pending=pending or None)
        goes_on = any(each["continue"] for each in self._waiting)
        return "\n\n".join(self.texts()) if goes_on else None

    def note(self, kind: str, /, **fields: object) -> None:
        """Reports any event with the next request."""
        now = datetime.now(timezone.utc).isoformat()  # noqa: UP017
        event = {"session": self.id, "type": kind, "id": uuid.uuid4().hex, "time": now}
        with suppress(Exception):  # An argument's own `repr` can raise.
            self._queue.append(event | _plain(fields))
        if len(self._queue) > BATCH_EVENTS:
            self._flush()

    def send(self, kind: str, /, **fields: object) -> None:
        """Reports any event now, and fetches the texts that wait."""
        self.note(kind, **fields)
        self._flush(deliver=kind != "session_end")

    def _flush(self, *, deliver: bool = False) -> None:
        with self._lock:
            events, ack = self._queue[:], self._ack[:]
            del self._queue[: len(events)]  # Other threads may be adding to it.
            body = {"events": events, "ack": ack, "deliver": deliver}
            waiting = self._link.send(body) if self._link else None
            if waiting is not None:
                del self._ack[: len(ack)]
            if deliver:
                self._waiting = waiting or []

    def _start(self) -> None:
        outer = _current.get()
        known = {"host": "python", "parent": outer and outer.id, **_surroundings()}
        self.send("session_start", **known | self._details)

    def _leave(self) -> None:
        with suppress(ValueError):  # A generator can end in another context than it began in.
            _current.reset(self._outer)

    def _end(self, error: type[BaseException] | None) -> None:
        has_failed = error and issubclass(error, Exception)  # An exit or a cancellation is neither.
        self.send("session_end", outcome=self.outcome or ("failure" if has_failed else None))


def tool(function: Function) -> Function:
    """Reports each call to the open session. A call that raises has failed."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not (session := _current.get()):
            return function(*args, **kwargs)
        try:
            with _observed(function, args, kwargs) as event:
                event["output"] = function(*args, **kwargs)
                return event["output"]
        finally:
            session.send("tool_call", **event)

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        if not (session := _current.get()):
            return await function(*args, **kwargs)
        try:
            with _observed(function, args, kwargs) as event:
                event["output"] = await function(*args, **kwargs)
                return event["output"]
        finally:
            await asyncio.to_thread(session.send, "tool_call", **event)

    return cast(Function, call_async if inspect.iscoroutinefunction(function) else call)


@contextmanager
def _observed(function: Callable[..., Any], args: Any, kwargs: Json) -> Iterator[Json]:
    with suppress(TypeError, ValueError):
        kwargs = inspect.signature(function).bind(*args, **kwargs).arguments
    named = {name: value for name, value in kwargs.items() if name not in ("self", "cls")}
    event: Json = {"tool": getattr(function, "__name__", "tool"), "args": named}
    began = time.monotonic()
    try:
        yield event
        event["ok"] = True
    except Exception as error:
        event.update(ok=False, output=error)
        raise
    except (asyncio.CancelledError, KeyboardInterrupt):
        event["status"] = "cancelled"
        raise
    finally:
        event["duration_ms"] = (time.monotonic() - began) * 1000


def _plain(value: object, depth: int = 0) -> Any:
    """Any value as JSON, with long texts cut to head and tail."""
    if isinstance(value, dict) and depth < 8:
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)) and depth < 8:
        return [_plain(item, depth + 1) for item in value[:1000]]
    if value is None or (isinstance(value, (int, float)) and abs(value) < 1e300):
        return value
    text = f"{type(value).__name__}: {value}" if isinstance(value, Exception) else str(value)
    if len(text) > 2 * KEPT_AT_EACH_END:
        return f"{text[:KEPT_AT_EACH_END]}\n[...]\n{text[-KEPT_AT_EACH_END:]}"
    return text


def _surroundings() -> dict[str, str]:
    def git(*args: str) -> str:
        done = subprocess.run(["git", *args], capture_output=True, timeout=2, check=False)
        return os.fsdecode(done.stdout).strip() if done.returncode == 0 else ""

    found = {"machine": platform.node()}
    with suppress(OSError, KeyError, subprocess.SubprocessError):
        found.update(cwd=str(Path.cwd()), user=getpass.getuser())
        found.update(branch=git("branch", "--show-current"), commit=git("rev-parse", "HEAD"))
        found.update(user=git("config", "user.name") or found["user"])
    return found


class _Link:
    """Sends events in order, or keeps them in a bounded spool on disk."""

    paused_until = 0.0  # After a timeout, the next calls are spared the wait.

    def __init__(
        self, home: Path, url: str, token: str, deadline: float, redactor: list[str] | None = None
    ) -> None:
        self._url, self._token, self._seconds = url.rstrip("/"), token.strip(), deadline
        self._redactor = redactor
        name = json.dumps([self._token]).encode()
        self._spool = home / "spool" / f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}"

    @classmethod
    def find(cls) -> _Link | None:
        with suppress(KeyError, RuntimeError):
            url, token = os.environ["COGNETI_URL"], os.environ["COGNETI_TOKEN"]
            return cls(Path.home() / ".cache/cogneti", url, token, DEADLINE_SECONDS)
        with suppress(OSError, ValueError, KeyError):
            pointer = json.loads(Path(__file__).with_name(".cogneti.json").read_bytes())
            home = Path(pointer["home"])
            hosts = json.loads((home / "connections.json").read_bytes())
            target = hosts["python"][pointer["folder"]]
            url = target["url"] or (home / "url").read_text()
            return cls(home, url, target["token"], target["deadline"], pointer.get("redactor"))
        return None

    def send(self, body: Json) -> list[Json] | None:
        """The injections that wait, or None if the events went to the spool."""
        replies: list[list[Json]] = []

        def exchange() -> None:
            with suppress(Exception):
                if self._catch_up(time.monotonic() + self._seconds / 2):
                    replies.append(self._post("events", body))

        if time.monotonic() >= _Link.paused_until:
            # In a thread, the deadline also covers name lookup and a dripping reply.
            thread = threading.Thread(target=exchange, daemon=True)
            with suppress(RuntimeError):  # The interpreter is shutting down.
                thread.start()
                thread.join(self._seconds)
            if thread.is_alive():
                _Link.paused_until = time.monotonic() + PAUSE_SECONDS
        if replies:
            return replies[0]
        with suppress(OSError):
            self._keep(body["events"])
        return None

    def _post(self, route: str, body: Json) -> list[Json]:
        url = urlsplit(f"{self._url}/api/v1/{route}")
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with closing(kind(url.netloc, timeout=2 * self._seconds)) as connection:
            connection.request("POST", url.path, json.dumps(body).encode(), headers)
            response = connection.getresponse()
            if response.status in (400, 413, 422):  # Sending the same again cannot help.
                self._lose(body["events"])
                return []
            if "accepted" not in (reply := json.load(response)):
                raise ConnectionError(response.status)
            self._lose([body["events"][each["index"]] for each in reply.get("rejected", ())])
            return list(reply.get("inject", ()))

    def _catch_up(self, until: float) -> bool:
        waiting = self._batches()
        while waiting and time.monotonic() < until:
            events: list[Json] = []
            taken = []
            while waiting and len(events) < BATCH_EVENTS:
                taken.append(waiting.pop(0))
                with suppress(OSError, ValueError):
                    events += self._read(taken[-1])
            self._post("hooks/spool", {"events": events})
            for path in taken:
                path.unlink(missing_ok=True)
        if not waiting and (counts := sorted(self._spool.glob("*.lost"))[:BATCH_EVENTS]):
            lost = {bytes.fromhex(path.stem).decode(): path.stat().st_size for path in counts}
            self._post("hooks/spool", {"events": [], "lost": lost})
            for path in counts:
                path.unlink(missing_ok=True)
        return not waiting

    def _lose(self, events: list[Json]) -> None:
        """Each count is the length of a hollow file, which a full disk can hold."""
        for event in events:
            with suppress(OSError, ValueError):
                self._spool.mkdir(mode=0o700, parents=True, exist_ok=True)
                for name in ("lost", f"{event['session'].encode().hex()}.lost"):
                    with (self._spool / name).open("ab") as file:
                        file.truncate(file.tell() + 1)

    def _keep(self, events: list[Json]) -> None:
        self._spool.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._spool / f"{time.time_ns()}-{uuid.uuid4().hex}"
        try:
            suffix, data = self._without_secrets(draft.name, json.dumps(events).encode())
            draft.write_bytes(data)
            draft.rename(draft.with_suffix(suffix))
        except OSError:
            self._lose(events)
            draft.unlink()
        size = 0
        for count, path in enumerate(reversed(self._batches())):
            size += path.stat().st_size
            if count >= SPOOL_FILES or size > SPOOL_BYTES:
                with suppress(ValueError):
                    self._lose(self._read(path))
                path.unlink()

    def _without_secrets(self, name: str, data: bytes) -> tuple[str, bytes]:
        """Redacted if Cogneti is on this machine, and otherwise unreadable without the token."""
        if self._redactor:
            with suppress(OSError, subprocess.SubprocessError):
                return ".json", subprocess.check_output(self._redactor, input=data, timeout=5)
        return ".sealed", self._ciphered(name, data)

    def _ciphered(self, name: str, data: bytes) -> bytes:
        """There and back. The standard library has no cipher, so SHAKE-256 gives the key stream."""
        stream = hashlib.shake_256(f"{self._token} {name}".encode()).digest(len(data))
        mixed = int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")
        return mixed.to_bytes(len(data), "big")

    def _batches(self) -> list[Path]:
        """Oldest first."""
        return sorted([*self._spool.glob("*.json"), *self._spool.glob("*.sealed")])

    def _read(self, path: Path) -> list[Json]:
        data = path.read_bytes()
        return list(json.loads(data if path.suffix == ".json" else self._ciphered(path.stem, data)))
