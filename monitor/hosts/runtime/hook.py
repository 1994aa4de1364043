"""One run of a hook: read the payload, report it, and answer with what waits for the agent."""

from __future__ import annotations

import os
import sys

from monitor.hosts.runtime import disk, fastjson
from monitor.hosts.runtime.adapter import STOPS, Adapter, session_of
from monitor.hosts.runtime.link import Link
from monitor.hosts.runtime.notes import Notes
from monitor.hosts.runtime.places import places_of, surroundings
from monitor.hosts.runtime.spool import REDACTOR, Spool
from monitor.hosts.runtime.text import framed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LAST_ERROR = "hook-error.log"
MAX_EVENTS = 500
CONTEXT_BYTES = 9900  # Past 10,000, Claude Code and Codex show the model only a part.


def main(host: str, home: str, folder: str = "") -> None:
    """Given a folder, it answers a plugin's question of where that folder reports to."""
    os.umask(0o077)
    try:
        if folder:
            answer = locate(host, home, folder)
        else:
            answer = run(host, home, fastjson.loads(sys.stdin.buffer.read()))
        if answer:
            sys.stdout.buffer.write(fastjson.dumps(answer))
            sys.stdout.flush()
    except Exception:  # No fault of ours is the agent's concern. `cogneti doctor` shows it.
        import traceback

        if os.path.isdir(home):
            disk.write(f"{home}/{LAST_ERROR}", traceback.format_exc().encode(errors="replace"))


def locate(host: str, home: str, folder: str) -> dict[str, Any] | None:
    targets = _targets(host, home)
    if not (place := _place(folder, targets)):
        return None
    spool = Spool(home, targets[place]["token"]).folder
    start = surroundings(folder)
    return {"target": targets[place], "spool": spool, "redactor": REDACTOR, "start": start}


def run(host: str, home: str, sent: dict[str, Any]) -> dict[str, Any] | None:
    if (payload := adapter_of(host).accepted(sent)) is None:
        return None
    targets, notes = _targets(host, home), Notes(home, host, session_of(payload))
    adapter = adapter_of(host)(payload, notes)
    # Claude Code's `cwd` follows the agent's `cd`, even out of the repository.
    folder = (host == "claude-code" and os.environ.get("CLAUDE_PROJECT_DIR")) or payload["cwd"]
    if adapter.hook not in adapter.handlers or not (notes.exist or _place(folder, targets)):
        return None
    with notes:
        if notes.place not in targets:
            notes.place, notes.folder = _place(folder, targets), folder
        if not notes.place:
            return None
        adapter.collect()
        has_news = adapter.events or adapter.unread
        text = _report(adapter, Link(home, **targets[notes.place])) if has_news else ""
    return adapter.answer(text) if text else None


def adapter_of(host: str) -> type[Adapter]:
    name = host.title().replace("-", "")
    module = __import__(f"{__package__}.{host.replace('-', '_')}", fromlist=[name])
    adapter: type[Adapter] = getattr(module, name)
    return adapter


def _report(adapter: Adapter, link: Link) -> str:
    """Sends the adapter's events, and returns the text for the agent."""
    if adapter.hook not in STOPS:
        return _take(adapter.notes, _send(adapter, link, deliver=adapter.hook in adapter.carriers))
    link.spool.resume()  # Whether the agent goes on is worth another try.
    waiting = _send(adapter, link, deliver=True)
    resuming = sorted(waiting, key=lambda each: not each["continue"])
    text = _take(adapter.notes, resuming) if resuming and resuming[0]["continue"] else ""
    adapter.after_stop(text)
    if adapter.events:
        _send(adapter, link, deliver=False)
    return text


def _send(adapter: Adapter, link: Link, *, deliver: bool) -> list[dict[str, Any]]:
    events, notes = adapter.events, adapter.notes
    # A long backlog in the transcript is for `import`.
    if lost := adapter.unread + len(events[1:-MAX_EVENTS]):
        link.spool.count_lost(adapter.session, lost)
    del events[1:-MAX_EVENTS]
    adapter.events, adapter.unread = [], 0
    waiting = link.send(events, notes.ack, deliver=deliver)
    if waiting is None:
        return []
    notes.ack = []
    return [each for each in waiting if each["id"] not in notes.told]


def _take(notes: Notes, waiting: list[dict[str, Any]]) -> str:
    """As many texts as fit. The others stay unacknowledged, and so come again."""
    whole = ""
    for injection in waiting:
        longer = f"{whole}\n\n{framed(injection['text'])}".lstrip()
        if not whole or len(longer.encode()) <= CONTEXT_BYTES:
            whole = longer
            notes.told.append(injection["id"])
            notes.ack.append(injection["id"])
    return whole


def _targets(host: str, home: str) -> dict[str, Any]:
    return dict(fastjson.loads(disk.read(f"{home}/connections.json") or b"{}").get(host, {}))


def _place(folder: str, targets: dict[str, Any]) -> str:
    return next((place for place in places_of(folder) if place in targets), "")
