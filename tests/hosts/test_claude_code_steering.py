"""A person steers the real Claude Code, and its hooks and its log tell the same story."""

import json
from dataclasses import replace
from threading import Thread

import pytest

from monitor.trajectories.importing import events_import
from tests.hosts.logs.samples import Read
from tests.support.claude_terminal import person_at
from tests.support.hosts import only
from tests.support.mock_model import MockModel, Reply
from tests.support.programs import eventually

MODEL = ("--model", "claude-sonnet-4-5")
COMPARED = ("type", "status", "ok", "args", "text", "by", "pending", "input_tokens")


def story(events):
    """Without what docs/hosts.md lists as different. Usage and parallel calls have no order."""
    told = [
        {name: event[name] for name in COMPARED if name in event}
        for event in events
        if event["type"] != "session_start" and event.get("status") not in ("requested", "granted")
    ]
    in_order = [each for each in told if each["type"] not in ("usage", "tool_call")]
    return in_order, sorted(json.dumps(each, sort_keys=True) for each in told)


def stored(session):
    return list(session.events.order_by("seq").values_list("data", flat=True))


def batches(events):
    calls = [event for event in events if "batch" in event]
    return {frozenset(c["id"] for c in calls if c["batch"] == call["batch"]) for call in calls}


@only("claude-code")
@pytest.mark.parametrize("has_interrupt_hook", [True, False], ids=["today's hooks", "0.1.0's"])
def test_hooks_and_log_agree_on_a_steered_and_forked_run(
    host, connect, project, other_project, has_interrupt_hook
):
    connect(host.name, "--no-mcp")
    settings = host.folder / ".claude/settings.local.json"
    if not has_interrupt_hook:
        hooks = json.loads(settings.read_text())["hooks"]
        hooks["PostToolBatch"] = hooks.pop("Interrupt")  # The same plain command as all the others.
        settings.write_text(json.dumps({"hooks": hooks}))
    host.allowed = "Bash(cat:*),Bash(sh:*),Bash(echo:*)"
    (host.folder / "check.sh").write_text(
        "until [ -e go ]; do sleep .1; done; echo 1 failed; exit 1"
    )
    (host.folder / "hang.sh").write_text("touch hanging; sleep 60")
    (host.folder / ".claude/commands").mkdir()
    (host.folder / ".claude/commands/ship.md").write_text("Always lint first.")
    script = [
        replace(host.shell("cat missing"), beside=(host.shell("echo hello"),)),
        Reply(tool="Bash", args={"command": "sh check.sh", "run_in_background": True}),
        Reply("Waiting.", cache_write_1h_tokens=5000),
        Reply("It failed."),
        host.shell("touch a"),
        Reply("I will."),
        replace(host.shell("touch b"), beside=(host.shell("touch c"),)),
        host.shell("sh hang.sh"),
        Reply("Shipped."),
    ]

    def pause(interrupts):
        """As a person would, which lets the host write its log."""
        log = next(host.home.rglob(f"{person.result['session_id']}.jsonl"))
        eventually(lambda: log.read_text().count('by user for tool use]"') >= interrupts)

    def interrupt():
        eventually((host.folder / "hanging").exists)
        person.interrupt()

    with MockModel(script) as model:
        with person_at(host, model, *MODEL) as person:
            person.ask("Check it")
            (host.folder / "go").touch()
            person.wait()
            person.ask("Add a", {"behavior": "deny", "message": "Use make"})
            person.ask("Add b", {"behavior": "deny", "message": "", "interrupt": True})
            pause(1)
            Thread(target=interrupt, daemon=True).start()
            person.ask("Hang")
            pause(2)
            person.ask("/ship")
        key, cost = person.result["session_id"], person.result["total_cost_usd"]
        with person_at(host, model, *MODEL, "--resume", key, "--fork-session") as person:
            person.ask("Go on")

    run, fork = project.sessions.order_by("pk")
    assert (run.turns, run.interrupts, run.rejections) == (4, 1, 2)
    assert run.cost == pytest.approx(cost, rel=0.01) == run.reported_cost
    assert run.cost + fork.cost == pytest.approx(person.result["total_cost_usd"], rel=0.01)
    checks = run.events.filter(data__args__command="sh check.sh", type="tool_call").order_by("seq")
    assert [each.data.get("status") or each.data["ok"] for each in checks] == ["running", False]
    assert "1 failed" in checks[1].data["output"]

    for session in (fork, run):
        log, live = Read(next(host.home.rglob(f"{session.key}.jsonl"))), stored(session)
        assert (story(log.events), log.skipped) == (story(live), [])
        assert batches(log.events) == batches(live)
        assert events_import(project=project, events=log.clean).accepted == 0
        events_import(project=other_project, events=log.clean)
        imported = other_project.sessions.get(key=session.key)
        assert (imported.tally, imported.cost) == (session.tally, pytest.approx(session.cost))
