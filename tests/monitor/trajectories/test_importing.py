import json

import pytest

from monitor.cleaning import clean_event
from monitor.hosts.logs.reader import LoggedEvent
from monitor.models import Event, Injection, Spend
from monitor.trajectories.importing import events_import
from monitor.trajectories.replay import replay
from tests.hosts.logs import samples
from tests.hosts.logs.samples import ANSWER, SAMPLES, TASK, Read, records_of, save
from tests.support import events as ev


@pytest.fixture
def store(project, tmp_path):
    return lambda log: events_import(
        project=project, events=Read(save(tmp_path / "log", log)).clean
    )


def lines(*events):
    return [{"session": "s1", **event} for event in events]


def count(kind):
    return Event.objects.filter(type=kind).count()


def test_identical_events_without_ids_are_all_stored_and_only_once(store, project):
    assert store(lines(*ev.LOOP)).accepted == 3
    assert store(lines(*ev.LOOP)).accepted == 0
    assert store(lines(*ev.LOOP, ev.FAILING)).accepted == 1
    assert project.sessions.get().steps == 4


def test_a_sessions_second_file_may_repeat_the_calls_of_its_first(store, project):
    store(lines(ev.prompt("Deploy"), *ev.LOOP))
    store(lines(ev.prompt("Try again"), *ev.LOOP))
    assert project.sessions.get().steps == 6


def test_an_imported_session_has_ended_and_is_told_nothing(store, project):
    store(lines(ev.start(time="2026-01-05T10:00:00"), *ev.LOOP))
    session = project.sessions.get()
    assert (session.origin, session.activity, session.started_at.day) == ("import", "ended", 5)
    assert [injection.status for injection in Injection.objects.all()] == ["recorded"]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_log_imported_at_every_length_adds_just_its_new_part(store, project, sample):
    for length in range(3, len(records_of(sample())) + 1):
        log = sample()
        del records_of(log)[length:]
        store(log)
    session = project.sessions.get()
    assert (session.steps, session.tokens, count("prompt")) == (2, (300, 60, 120, 0), 1)
    assert Event.objects.filter(data__text=ANSWER).count() == 1
    assert store(sample()).accepted == 0


def test_an_older_copy_of_a_log_does_not_undo_a_replys_final_counts(store, project):
    store(samples.claude_code())
    store(samples.claude_code()[:3])
    assert project.sessions.get().tokens == (300, 60, 120, 0)


def hooked(ids):
    """The sample run as hooks report it."""
    calls = [
        ev.shell(command, f"{output}\n", ok=not code, id=ids and f"call:c{number}")
        for number, (command, output, code) in enumerate(samples.CALLS)
    ]
    return [ev.start(), ev.prompt(f"{TASK}\n"), *calls, ev.message(ANSWER), ev.STOP, ev.END]


@pytest.mark.parametrize("ids", [True, None], ids=["shared ids", "no ids"])
@pytest.mark.parametrize("sample", [samples.claude_code, samples.codex, samples.openclaw])
def test_a_session_seen_through_hooks_gains_only_its_usage(store, agent, project, sample, ids):
    agent.send(*hooked(ids), session="run")
    assert (store(sample()).accepted, store(sample()).accepted) == (3, 0)
    session = project.sessions.get()
    assert (session.steps, session.tokens) == (2, (300, 60, 120, 0))
    assert (session.origin, session.activity) == ("live", "ended")


def test_usage_that_hooks_reported_under_other_ids_is_not_doubled(store, agent, project):
    agent.send(*hooked(True), *[ev.usage(100, 20, cache_read_tokens=40)] * 2, session="run")
    store(samples.codex())
    assert project.sessions.get().tokens == (300, 60, 120, 0)


@pytest.mark.parametrize("seen", [slice(0, 3), slice(3, None)], ids=["the start", "the end"])
@pytest.mark.parametrize("ids", [True, None], ids=["shared ids", "no ids"])
def test_the_log_fills_in_the_calls_that_hooks_missed(store, agent, seen, ids):
    agent.send(*hooked(ids)[seen], session="run")
    store(samples.claude_code())
    commands = Event.objects.filter(type="tool_call").values_list("data__args__command", flat=True)
    assert sorted(commands) == ["echo hello", "make"]
    assert (count("message"), count("stop")) == (1, 1)


def test_a_call_from_the_log_does_not_wake_a_session_that_hooks_saw_end(store, agent, project):
    agent.send(*hooked(True)[3:], session="run")
    ended = project.sessions.get().last_event_at
    store(samples.claude_code())
    session = project.sessions.get()
    assert (session.steps, session.activity, session.last_event_at) == (2, "ended", ended)


def priced_run(session="run", **marks):
    """Each of its three replies writes 1,000 tokens to the cache for an hour."""
    log = json.loads(json.dumps(samples.claude_code()))
    for line in log[1:]:
        line["sessionId"] = session
        if line["type"] == "assistant":
            line |= marks
            line["message"]["model"] = "claude-sonnet-4-5"
            line["message"]["usage"] |= {
                "cache_creation_input_tokens": 1000,
                "cache_creation": {"ephemeral_1h_input_tokens": 1000},
            }
    return log


def fork(**marks):
    own = [samples.claude_user("Go on"), samples.claude_reply("m9", {"type": "text", "text": "Ok"})]
    return priced_run("fork", **marks) + [line | {"sessionId": "fork"} for line in own]


RUN_COST = pytest.approx(3 * (0.0003 + 0.0003 + 0.000012 + 0.006))
MARKS = pytest.mark.parametrize("marks", [{}, {"requestSessionId": "run"}], ids=["bare", "marked"])


@MARKS
@pytest.mark.parametrize("order", [1, -1])
def test_a_forks_copied_history_counts_once_in_either_order(store, project, marks, order):
    for log in [priced_run(), fork(**marks)][::order] * 2:
        store(log)
    tokens = dict(project.sessions.values_list("key", "input_tokens"))
    assert sum(filter(None, tokens.values())) == 400
    assert tokens["fork"] == (100 if marks or order == 1 else 400)


def as_first_released(tmp_path, log):
    """The events that 0.1.0 read from a log, which had none of the later fields."""
    bare = [{key: line[key] for key in line if key != "requestSessionId"} for line in log]
    later = ("cache_write_1h_tokens", "reply_key", "batch")
    events = Read(save(tmp_path / "old", bare)).events
    return [{key: event[key] for key in event if key not in later} for event in events]


@MARKS
def test_importing_again_corrects_the_costs_of_the_first_release(store, project, tmp_path, marks):
    logs = priced_run(), fork(**marks)
    for log in logs:
        events = [LoggedEvent(*clean_event(each)) for each in as_first_released(tmp_path, log)]
        events_import(project=project, events=events)
    before = count("tool_call"), count("prompt"), count("usage"), count("stop")
    for log in logs * 2:
        store(log)
    assert (count("tool_call"), count("prompt"), count("usage"), count("stop")) == before
    assert project.sessions.get(key="run").cost == RUN_COST
    assert Spend.objects.get(session__key="run").cost == RUN_COST
    assert project.sessions.get(key="fork").tokens == (100, 20, 40, 0)


def test_replay_gives_the_cost_and_the_turns(tmp_path):
    [session] = replay(Read(save(tmp_path / "log", priced_run())).clean)
    assert (session.summary()["cost"], session.summary()["turns"]) == (RUN_COST, 1)


def test_importing_again_counts_a_rejection_but_not_its_interrupt(store, project, tmp_path):
    refusal = "The user doesn't want to proceed with this tool use."
    interrupt = samples.claude_user("[Request interrupted by user for tool use]")
    log = [samples.claude_user("Go"), *samples.claude_call(0, "ls", refusal, 1), interrupt]
    old = [
        e for e in as_first_released(tmp_path, log) if e["type"] not in ("approval", "interrupt")
    ]
    events_import(project=project, events=[LoggedEvent(*clean_event(each)) for each in old])
    store(log)
    session = project.sessions.get()
    assert (session.steps, session.rejections, session.interrupts) == (1, 1, 0)
