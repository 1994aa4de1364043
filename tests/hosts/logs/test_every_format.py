import gzip
import json

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from monitor.lib.errors import CognetiError
from tests.hosts.logs.samples import ANSWER, SAMPLES, TASK, Read, places, records_of, save

pytestmark = pytest.mark.parametrize("sample", SAMPLES)
RESAVED = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "gzip": gzip.compress,
    "zstd": zstandard.compress,
}


def test_the_run_is_read_whole_whatever_the_file_is_called(read, sample):
    log = read(sample())
    assert log.skipped == []
    assert log.of("prompt", "text") == [TASK]
    assert log.of("tool_call", "output", "ok") == [("hello", True), ("make: no rule", False)]
    assert [[*args.values()] for args in log.of("tool_call", "args")] == [["echo hello"], ["make"]]
    assert log.of("message", "text")[-1] == ANSWER
    assert log.of("usage", "model") == ["m"] * 3
    assert log.tokens == (300, 60, 120, 0)
    assert set(log.of("tool_call", "time")) == {"2026-03-01T09:00:00+00:00"}


@pytest.mark.parametrize("change", RESAVED)
def test_a_resaved_file_gives_the_same_events(tmp_path, sample, change):
    path = save(tmp_path / "log", sample())
    expected = Read(path).events
    path.write_bytes(RESAVED[change](path.read_bytes()))
    assert (Read(path).events, Read(path).skipped) == (expected, [])


@pytest.mark.parametrize("indent", [None, 4])
def test_a_file_that_went_through_jq_gives_the_same_events(read, tmp_path, sample, indent):
    log, path = sample(), tmp_path / "formatted"
    values = log if isinstance(log, list) else [log]
    for text in (
        json.dumps(values, indent=indent, sort_keys=True),
        "\n".join(json.dumps(value, indent=indent, sort_keys=True) for value in values),
    ):
        path.write_text(text)
        assert Read(path).events == read(log).events


@pytest.mark.parametrize("odd", [{"type": "hologram", "source": "hologram"}, "text", 7])
def test_an_unknown_record_costs_only_itself_and_is_reported(read, sample, odd):
    log = sample()
    records_of(log).insert(-1, odd)
    assert read(log).events == read(sample()).events
    assert len(read(log).skipped) == 1


def test_a_cut_off_file_keeps_all_that_came_before_the_cut(tmp_path, sample):
    path = save(tmp_path / "log", sample())
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.rindex(ANSWER.encode()) + 5])
    log = Read(path)
    assert len(log.of("tool_call")) == 2
    assert log.tokens == (200, 40, 80, 0)
    assert ["cut off" in problem for problem in log.skipped] == [True]


ODD_VALUES = [None, True, -1, 1e400, 10**30, "", "\0\ud800", "x" * 300, [], [[]], {}, {"a": []}]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_value_of_the_wrong_kind_never_crashes_a_reader(tmp_path, sample, data):
    log = json.loads(json.dumps(sample()))
    holder, key = data.draw(st.sampled_from(list(places(log))))
    holder[key] = data.draw(st.sampled_from(ODD_VALUES))
    path = tmp_path / "log"
    path.write_text(json.dumps(log))
    try:
        assert len(Read(path).of("tool_call")) <= 2
    except CognetiError as error:
        assert "holds no events" in str(error)  # noqa: PT017
