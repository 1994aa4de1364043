"""Readers of the logs that agent hosts write for themselves. See docs/logs.md."""

from contextlib import suppress

from monitor.hosts.logs.atif import Atif
from monitor.hosts.logs.claude_code import ClaudeCode
from monitor.hosts.logs.codex import Codex
from monitor.hosts.logs.gemini_cli import GeminiCli
from monitor.hosts.logs.mini_swe_agent import MiniSweAgent
from monitor.hosts.logs.openclaw import OpenClaw
from monitor.hosts.logs.opencode import OpenCode
from monitor.hosts.logs.reader import Reader
from monitor.lib.errors import CognetiError
from monitor.lib.record import Record

READERS: tuple[type[Reader], ...] = (
    GeminiCli,
    ClaudeCode,
    Codex,
    OpenClaw,
    Atif,
    MiniSweAgent,
    OpenCode,
)


def reader_for(record: Record) -> type[Reader] | None:
    if "session" in record.fields:  # One of Cogneti's own events, which may have any other field.
        return None
    for reader in READERS:
        with suppress(CognetiError):
            if reader.recognises(record):
                return reader
    return None
