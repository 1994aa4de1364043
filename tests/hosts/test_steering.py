"""Real runs of the hosts other than Claude Code, in which things go wrong, wait or are refused."""

import json
import re

import pytest

from memory.lens.models import Entry
from monitor.hosts.logs.discovery import discover
from monitor.hosts.runtime.hook import LAST_ERROR
from monitor.trajectories.importing import events_import
from tests.hosts.logs.samples import Read
from tests.support.codex_client import codex_client
from tests.support.hosts import in_ci, only
from tests.support.mock_model import MockModel, Reply

FIELDS = ("type", "text", "tool", "args", "ok", "status", "error", "tier", "input_tokens")
LATE = "sleep 1; echo late; exit 3"


def data(session, kind):
    return [each.data for each in session.events.filter(type=kind).order_by("seq")]


def outcomes(session):
    return [
        (each["args"].get("command", each["tool"]), each.get("status") or each["ok"])
        for each in data(session, "tool_call")
    ]


def story(session):
    """Without what only hooks tell: requests for approval, and the session's start and end."""
    events = session.events.exclude(type__startswith="session_").order_by("seq")
    told = (each.data for each in events if each.data.get("status") != "requested")
    return [[each.get(field) for field in FIELDS] for each in told]


def run_out_of_credit(model):
    model.respond = lambda *_: (400, "application/json", '{"error":{"message":"No credit"}}')


@pytest.fixture
def import_logs(host, project, other_project, monkeypatch):
    """Into the other project, having checked that they add nothing to what the hooks told."""

    def run():
        monkeypatch.setenv("HOME", str(host.home))
        monkeypatch.delenv("XDG_DATA_HOME", raising=False)
        (paths,) = discover().values()
        for log in map(Read, paths):
            assert log.skipped == []
            assert events_import(project=project, events=log.clean).accepted == 0
            events_import(project=other_project, events=log.clean)

    return run


@only("codex")
@pytest.mark.parametrize("model_name", ["gpt-6.2-sol", "m"])
def test_codex_tells_one_story_by_hooks_and_in_its_log(
    host, connect, project, other_project, import_logs, model_name
):
    connect(host.name, "--no-mcp")
    host.model_name, host.settings = model_name, ['service_tier = "fast"']
    has_scripts = model_name != "m"
    both = f"await Promise.all([{host.execute('echo a')}, {host.execute('sleep 0.3')}])"
    risky = host.shell("touch new", sandbox_permissions="require_escalated", justification="Why")
    script = [host.shell("cat missing"), *[host.script(both)] * has_scripts]
    script += [host.shell(LATE, yield_time_ms=250), host.shell("sleep 2"), risky, Reply("Done.")]
    script += [risky, host.shell("echo fork")]
    with MockModel(script) as model, codex_client(host, model) as codex:
        first = codex.start()
        codex.turn(first, "Deploy")
        codex.turn(first, "Try again", decision="cancel")
        codex.turn(fork := codex.fork(first), "Another way")
        run_out_of_credit(model)
        codex.turn(fork, "And again")
    import_logs()

    session, forked = (project.sessions.get(key=key) for key in (first, fork))
    assert outcomes(session) == [
        ("cat missing", False),
        *[("echo a", True), ("sleep 0.3", True)] * has_scripts,
        *[(LATE, "running"), (LATE, False), ("sleep 2", True)],
        *[("touch new", "cancelled")] * 2,
    ]
    batches = [each.get("batch") for each in data(session, "tool_call")]
    assert (batches[0] != batches[1], batches[1] == batches[2]) == (True, has_scripts)
    assert [each["status"] for each in data(session, "approval")] == ["requested", "denied"] * 2
    assert len(data(session, "interrupt")) == 1
    assert forked.tokens == (200, 40, 80, 0)
    assert "No credit" in data(forked, "stop")[-1]["error"]
    assert not has_scripts or {each["tier"] for each in data(session, "usage")} == {"priority"}
    for hooked in (session, forked):
        assert story(other_project.sessions.get(key=hooked.key)) == story(hooked)


@only("codex")
def test_codex_reports_failed_patches_and_scripts_and_is_told_of_the_loop(
    host, connect, project, other_project, import_logs
):
    connect(host.name, "--no-mcp")
    (host.folder / "a.py").write_text("a\n")
    bad, good = (
        f"*** Begin Patch\n*** Update File: a.py\n@@\n-{x}\n+b\n*** End Patch" for x in "xa"
    )
    scripts = [f"await tools.apply_patch({json.dumps(patch)})" for patch in [bad] * 5 + [good]]
    with MockModel(map(host.script, [*scripts, "nothing()"])) as model:
        host.run(model)
    import_logs()

    assert model.turns[4].contains("[Cogneti]")
    applied = good.replace("a.py", str(host.folder / "a.py"))
    for session in (project.sessions.get(), other_project.sessions.get()):
        assert outcomes(session) == [*[(bad, False)] * 5, (applied, True), ("exec", False)]


@only("copilot")
def test_copilot_follows_background_and_refused_calls_and_leaves_claude_codes_hooks_idle(
    host, connect, run, project, data_home
):
    connect("claude-code", "--no-mcp")
    connect(host.name, "--no-mcp")
    script = [host.shell(LATE, mode="async"), host.shell("sleep 2"), host.shell("rm -f old")]
    with MockModel(script) as model:
        host.run(model, "Deploy", "--deny-tool", "shell(rm)")

    session = project.sessions.get()
    assert (session.host, data(session, "approval")) == ("copilot", [])
    assert sorted(outcomes(session), key=str) == sorted(
        [(LATE, "running"), ("sleep 2", True), (LATE, False), ("rm -f old", False)], key=str
    )
    assert not (data_home / LAST_ERROR).exists()
    run("disconnect", host.name)
    assert not (host.folder / ".github").exists()


@in_ci("copilot")
@only("copilot", "opencode-1", "opencode-2")
def test_a_turn_that_the_api_refuses_ends_with_its_error(host, connect, project):
    connect(host.name, "--no-mcp")
    with MockModel([]) as model:
        run_out_of_credit(model)
        with pytest.raises(AssertionError):  # The host exits with an error.
            host.run(model)
    [stop] = data(project.sessions.get(), "stop")
    assert "No credit" in stop["error"]


@in_ci()
@only("opencode-1", "opencode-2")
def test_an_opencode_fork_counts_only_its_own_usage(
    host, connect, project, other_project, import_logs
):
    connect(host.name, "--no-mcp")
    with MockModel([host.shell("echo first")]) as model:
        host.run(model)
        host.run(model, "Again", "--continue", "--fork")
    import_logs()
    for each in (project, other_project):
        assert sorted(session.tokens.input for session in each.sessions.all()) == [100, 200]


@in_ci()
@only("opencode-2")
def test_opencode_2_follows_a_background_command(
    host, connect, project, other_project, import_logs
):
    connect(host.name, "--no-mcp")
    late = Reply(tool="shell", args={"command": LATE, "background": True})
    with MockModel([late, host.shell("sleep 2")]) as model:
        host.run(model)
    import_logs()
    for each in (project, other_project):
        told = [outcome for command, outcome in outcomes(each.sessions.get()) if command == LATE]
        assert told == ["running", False]


@only("openclaw")
def test_openclaw_follows_a_background_command(host, connect, project, other_project, import_logs):
    connect(host.name, "--no-mcp")

    def poll():
        job = re.search(r"still running \(session ([\w-]+)", json.dumps(model.turns[-1].body))[1]
        return Reply(tool="process", args={"action": "poll", "sessionId": job, "timeout": 20_000})

    with MockModel([Reply(tool="exec", args={"command": LATE, "background": True}), poll]) as model:
        host.run(model)
    import_logs()
    for each in (project, other_project):
        assert outcomes(each.sessions.get()) == [(LATE, "running"), (LATE, False)]


@only("codex")
def test_codex_exec_may_call_the_memory_tools(host, connect, project):
    connect(host.name)
    asked = "{name: 'lens_curiosity_add', arguments: {text: 'Why is the cache cold?'}}"
    call = f"tools.mcp__cogneti__more_tools({asked})"

    def ask_once_ready():  # It starts MCP servers in the background.
        if Entry.objects.exists():
            return Reply("Done.")
        return host.script(f"await {host.execute('sleep 1')}; text(await {call})")

    with MockModel([ask_once_ready] * 20) as model:
        host.run(model)
    assert Entry.objects.get().text == "Why is the cache cold?"


@only("opencode-1", "opencode-2")
def test_what_opencode_run_refuses_by_itself_is_no_rejection(host, connect, project):
    connect(host.name, "--no-mcp")
    (host.folder / ".env").write_text("A=1")  # Reading it needs a person's permission.
    with MockModel([host.read(".env"), Reply("Done.")]) as model:
        host.run(model)
    session = project.sessions.get()
    assert [each["status"] for each in data(session, "approval")] == ["requested"]
    assert (session.rejections, data(session, "tool_call")[0]["ok"]) == (0, False)
