import gzip

import pytest

from monitor.lib.errors import CognetiError
from tests.hosts.logs.samples import Read

GOOD = '{"session": "s", "type": "message", "text": "café"}\n'.encode()


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "run.jsonl").write_bytes(data)
        return Read(tmp_path / "run.jsonl")

    return read


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"session": "s", "type": "mess', "not JSON"),
        (b'{"session": "s", "type": "prompt"}', "`text`"),
        (b'{"session": "s", "type": "stop", "time": "01/02/2026"}', "ISO 8601"),
        (b'{"session": "s", "type": "profile", "profile": 3}', "bad profile"),
        (rb'{"session": "s", "type": "profile", "profile": {"name": "\ud800"}}', "surrogates"),
        (rb'{"session": "s", "type": "profile", "profile": {"name": "\u0000"}}', "NUL"),
        (GOOD[:-4], "UTF-8"),
        (b"[" * 100_000, "nested deeper"),
        (b"null", "JSON object"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("before", [0, 1])
def test_a_bad_line_costs_only_itself_and_is_reported(read, line, cause, before):
    log = read(GOOD * before + line + b"\n" + GOOD)
    assert len(log.events) == before + 1
    (problem,) = log.skipped
    assert f"run.jsonl, line {before + 1}: " in problem
    assert cause in problem


def test_a_cut_off_event_is_never_taken_for_a_whole_one(read):
    with pytest.raises(CognetiError, match="cut off"):
        read(b'{"session": "s", "type": "tool_call", "tool": "bash", "ok": fa')


def test_files_joined_with_their_byte_order_marks_lose_nothing(read):
    assert len(read((b"\xef\xbb\xbf" + GOOD) * 2).events) == 2


def test_a_cut_off_archive_keeps_its_whole_lines(read):
    log = read(gzip.compress(GOOD * 1000) + gzip.compress(GOOD)[:15])
    assert len(log.events) == 1000
    assert "cut off" in log.skipped[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no events"),
        (b"name,age\n" * 5000, "not JSON"),
        (GOOD.decode().encode("utf-16"), "UTF-8"),
        (b'{\n "name": "package"\n}', "holds no events"),
        (b"SQLite format 3\0" + b"x" * 2000, "cannot read"),
    ],
    ids=["empty", "csv", "utf-16", "other json", "broken database"],
)
def test_a_file_with_no_events_is_an_error_that_names_the_cause(read, data, cause):
    with pytest.raises(CognetiError, match=cause):
        read(data)
