import json
import sqlite3
from contextlib import closing

import zstandard

from tests.hosts.logs.samples import Read, openclaw


def test_its_sessions_are_scored_as_an_orchestrator(read):
    assert read(openclaw()).of("session_start", "host", "profile") == [("openclaw", "orchestrator")]


def test_a_subagents_report_is_the_hosts_prompt_and_a_delivery_note_is_no_reply(read):
    report = {"role": "user", "content": "Done.", "provenance": {"kind": "inter_session"}}
    note = {"role": "assistant", "content": "Sent.", "provider": "openclaw"}
    more = [{"type": "message", "id": "x", "message": message} for message in (report, note)]
    *events, last = read(openclaw() + more).events
    assert (events, last["by"]) == (read(openclaw()).events, "host")


def test_the_database_gives_what_the_file_would(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "agent.sqlite")) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        for seq, line in enumerate(map(json.dumps, openclaw())):
            stored = (None, zstandard.compress(line.encode())) if seq % 2 else (line, None)
            database.execute(
                "INSERT INTO transcript_events VALUES ('run', ?, ?, ?)", (seq, *stored)
            )
    assert Read(tmp_path / "agent.sqlite").events == read(openclaw()).events


def test_a_fork_leaves_out_the_history_that_it_copied(read):
    header, *copied = openclaw()
    later = {"timestamp": "2026-03-02T09:00:00.000Z"}
    own = later | {"type": "message", "message": {"role": "user", "content": "Another way"}}
    log = read([header | later | {"parentSession": "first.jsonl"}, *copied, own])
    assert (log.of("prompt", "text"), log.of("usage")) == (["Another way"], [])
