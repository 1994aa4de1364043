"""The logs that the real host programs write, beside what their hooks reported."""

from dataclasses import replace

from monitor.hosts.logs.discovery import discover
from monitor.trajectories.importing import events_import
from tests.hosts.logs.samples import Read
from tests.support.hosts import in_ci, only
from tests.support.mock_model import MockModel


def told(session):
    events = session.events.filter(type__in=("prompt", "message", "tool_call")).order_by("seq")
    return sorted(
        (event.type, event.data.get("text", "").strip('"'), event.data.get("ok"))
        for event in events
    )


@in_ci("opencode-2")
@only("opencode-1", "opencode-2", "claude-code", "codex", "gemini-cli", "openclaw")
def test_a_discovered_log_tells_what_the_hooks_did_and_adds_nothing_to_it(
    host, connect, project, other_project, monkeypatch
):
    connect(host.name, "--no-mcp")
    script = [replace(host.shell("echo hello"), text="Looking."), *[host.shell("cat missing")] * 4]
    with MockModel(script) as model:
        host.run(model)
    monkeypatch.setenv("HOME", str(host.home))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    ((path,),) = discover().values()
    log = Read(path)
    assert log.skipped == []

    hooked = project.sessions.get()
    assert events_import(project=project, events=log.clean).accepted == 0
    events_import(project=other_project, events=log.clean)
    logged = other_project.sessions.get(key=hooked.key)
    assert (logged.steps, logged.tokens) == (hooked.steps, hooked.tokens) == (5, (600, 120, 240, 0))
    assert (logged.state, logged.host, logged.cwd) == (hooked.state, hooked.host, hooked.cwd)
    assert told(logged) == told(hooked)
