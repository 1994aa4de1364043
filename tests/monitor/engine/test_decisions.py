"""One decision counts once, waiting is no loop, and a loop needs no call."""

import pytest

from tests.support.events import (
    COMPACTION,
    FAILING,
    STOP,
    call,
    healthy,
    message,
    prompt,
    shell,
)
from tests.support.scoring import reflections, score

POLL = shell("gh pr checks", "build pending")


def turns(count, minutes_apart=0):
    return [
        each | {"time": f"2026-01-05T10:{n * minutes_apart:02}:00Z"}
        for n in range(count)
        for each in (prompt("Hook: go on", by="host"), message("Nothing to do."), STOP)
    ]


def screens(picture):
    return [
        each
        for n in range(6)
        for each in (call("click", {"on": "Next"}, "Clicked"), call("snap", {}, picture(n)))
    ]


LOOPS = {
    "compactions": ("spinning", [COMPACTION, *healthy(1)] * 3),
    "turns that feed themselves": ("spinning", turns(5)),
    "one word": ("spinning", [message("I will " + "check " * 200)]),
    "one sentence in Chinese": ("spinning", [message("我现在检查文件。" * 60)]),
    "one message": ("spinning", [message("Checking.")] * 6),
    "one failure in three batches": ("repeat", [FAILING | {"batch": n // 4} for n in range(12)]),
    "polling unasked": ("repeat", [POLL] * 8),
    "one picture": ("cycle", screens(lambda n: "[image 1a2b]")[:8]),
    "calls that do not parse": (
        "malformed_calls",
        [shell(": ls"), shell("ls )", "bash: syntax error near `)'", False), shell(": pwd")],
    ),
}
HEALTHY = {
    "compactions in a long task": [e for n in range(5) for e in (COMPACTION, *healthy(9, 9 * n))],
    "a schedule": turns(9, minutes_apart=5),
    "a table": [message("| ok | ok |\n" * 60)],
    "a log in a code block": [message("```\n" + "retrying now\n" * 60 + "```")],
    "a repeat on request": [prompt("Say hi 100 times"), message("hi " * 100)],
    "one batch": [FAILING | {"batch": "a"}] * 30,
    "cancelled calls": [FAILING, *[FAILING | {"status": "cancelled"}] * 30],
    "polling on request": [prompt("Push, and let me know when CI is green."), *[POLL] * 40],
    "pictures that differ": screens(lambda n: f"[image {n}a2b]"),
    "pictures that cannot be compared": screens(lambda n: "[image]"),
}


@pytest.mark.parametrize(("detector", "events"), LOOPS.values(), ids=LOOPS)
def test_a_loop_is_told_once_and_shows_in_the_state(detector, events):
    assert [pattern.detector for _, pattern in reflections(events)] == [detector]
    assert score(events)[-1].state == "stuck"


@pytest.mark.parametrize("events", HEALTHY.values(), ids=HEALTHY)
def test_a_look_alike_is_left_alone_and_stays_healthy(events):
    assert reflections(events) == []
    assert all(reading.health > 70 for reading in score(events))


def test_a_second_notice_waits_for_a_chance_to_have_read_the_first():
    force = shell("git push -f origin main", batch="a")
    assert len(reflections([force] * 20)) == 1
    assert [
        step for step, _ in reflections([force | {"batch": n, "output": f"{n}"} for n in range(6)])
    ] == [1, 6]


def test_a_turn_that_the_api_or_a_person_ended_makes_no_claim():
    events = [shell("pytest", "1 failed", ok=False), message("All tests pass.")]
    assert reflections([*events, STOP])
    assert not reflections([*events, STOP | {"error": "rate_limit"}])
    assert not reflections([*events, {"type": "interrupt"}, STOP])
