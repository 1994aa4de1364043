"""What the real programs do beyond the plain loop."""

import json
from contextlib import closing

import httpx
from django.db import connection

from monitor import outbox
from monitor.models import Source
from tests.support.hosts import git, git_repository, in_ci, only
from tests.support.mock_model import MockModel, Reply
from tests.support.programs import eventually
from tests.support.server import cogneti, free_port

MCP_TOOL = "more_tools"
AGAIN = "[Cogneti] Do one more round. [/Cogneti]"


def telling(project, reply, text, resumes=False):
    """A model reply, before which a text is queued for the agent."""

    def respond():
        with closing(connection):
            session = eventually(project.sessions.first)
            outbox.injection_create(
                session=session, source=Source.OPERATOR, text=text, resumes=resumes
            )
        return reply

    return respond


def story(session):
    """The session's prompts, replies and stops, in order."""
    events = session.events.filter(type__in=["prompt", "message", "stop"]).order_by("seq")
    return [each.data.get("by") or each.data.get("text", "stop") for each in events]


RESUMED = ["Deploy", "Ready.", "stop", "cogneti", "Done.", "stop"]


def resumed_once(project):
    return [
        telling(project, Reply("Ready."), AGAIN, resumes=True),
        telling(project, Reply("Done."), "This can wait."),
    ]


@only("opencode-2", "claude-code", "codex", "copilot", "gemini-cli")
def test_a_stopped_agent_goes_on_only_when_a_text_asks_it_to(host, connect, project):
    connect(host.name, "--no-mcp")
    with MockModel(resumed_once(project)) as model:
        host.run(model)

    assert [turn.contains(AGAIN) for turn in model.turns] == [False, True]
    session = project.sessions.get()
    assert story(session) == RESUMED
    assert [each.text for each in session.injections.filter(status="delivered")] == [AGAIN]


@only("opencode-1")
def test_opencode_1_goes_on_when_it_runs_as_a_server(host, connect, project):
    connect(host.name, "--no-mcp")
    port = free_port()
    with MockModel(resumed_once(project)) as model, host.serving(model, port):
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=200) as api:
            key = api.post("/session", json={}).json()["id"]
            api.post(
                f"/session/{key}/message", json={"parts": [{"type": "text", "text": "Deploy"}]}
            )
        eventually(lambda: story(project.sessions.get()) == RESUMED)
    assert [turn.contains(AGAIN) for turn in model.turns] == [False, True]


def test_connected_for_both_user_and_folder_it_reports_once_and_has_the_tools(
    host, connect, project, api
):
    api.post("/lens/entries", {"kind": "override", "text": "Always run the linter."})
    connect(host.name, "--user")
    connect(host.name)

    def wait_for_tools():  # Hosts start MCP servers in the background.
        is_ready = len(model.turns) > 1 and model.turns[-1].contains(MCP_TOOL)
        if is_ready or host.name != "codex":
            return Reply("Done.") if is_ready else host.shell("sleep 1")
        listing = "text(ALL_TOOLS.map(({ name }) => name))"  # Codex shows them only to a script.
        return host.script(f"{listing}; await {host.execute('sleep 1')}")

    with MockModel([wait_for_tools] * 40) as model:
        host.run(model)

    assert json.dumps(model.turns[0].body).count("Always run the linter.") == 1
    assert model.turns[-1].contains(MCP_TOOL)
    session = project.sessions.get()
    assert (session.steps, story(session)) == (len(model.turns) - 1, ["Deploy", "Done.", "stop"])

    before = (session.event_count, session.tokens)
    if host.name != "copilot":  # Its log cannot be imported.
        cogneti("import", "--discover", "--project", project, env={"HOME": str(host.home)})
    session = project.sessions.get()
    assert (session.event_count, session.tokens) == before


@in_ci("opencode-1")
def test_connected_for_the_user_it_covers_new_worktrees_and_no_other_repository(
    host, connect, project, tmp_path
):
    connect(host.name, "--user", "--no-mcp")
    git(host.folder, "worktree", "add", "-q", tmp_path / "worktree")
    for host.folder in (git_repository(tmp_path / "private"), tmp_path / "worktree"):
        with MockModel([host.shell("echo hello")]) as model:
            host.run(model)
    session = project.sessions.get()
    assert (session.branch, session.steps) == ("worktree", 1)


@in_ci()
@only("codex")
def test_codex_can_be_connected_in_a_linked_worktree(host, connect, project, tmp_path):
    git(host.folder, "worktree", "add", "-q", tmp_path / "worktree")
    host.folder = tmp_path / "worktree"
    connect(host.name, "--dir", host.folder, "--no-mcp")
    with MockModel([host.shell("echo hello")]) as model:
        host.run(model)
    assert project.sessions.get().steps == 1


@in_ci()
@only("codex")
def test_codex_reports_a_patch_that_does_not_apply(host, connect, project):
    connect(host.name, "--no-mcp")
    host.model_name = "m"
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** {} File: a.py\n{}\n*** End Patch\nEOF"
    script = [patch.format("Update", "@@\n-a\n+b"), patch.format("Add", "+a")]
    with MockModel(map(host.shell, script)) as model:
        host.run(model)
    calls = project.sessions.get().events.filter(type="tool_call").order_by("seq")
    assert [call.data["ok"] for call in calls] == [False, True]


@only("opencode-1", "opencode-2", "claude-code", "copilot")
def test_a_subagent_has_a_session_of_its_own(host, connect, project):
    connect(host.name, "--no-mcp")
    script = [host.delegate("Look around"), *[host.shell("cat missing.txt")] * 3, Reply("Nothing.")]
    with MockModel(script) as model:
        host.run(model)

    child, parent = project.sessions.order_by("-parent_key")
    assert (child.parent_key, child.steps, parent.steps) == (parent.key, 3, 1)
    assert (child.tokens, parent.tokens) == ((400, 80, 160, 0), (200, 40, 80, 0))
    assert child.activity == "ended"
    assert [turn.contains("[Cogneti]") for turn in model.turns] == [False] * 4 + [True, False]


@only("claude-code")
def test_claude_code_reports_the_calls_that_never_ran(host, connect, project):
    connect(host.name, "--no-mcp")
    host.allowed = "Read"
    settings, heard = host.folder / ".claude/settings.local.json", host.home / "heard"
    settings.write_text(settings.read_text().replace('\\" | ', f'\\" | tee -a {heard} | '))
    edit = {"file_path": str(host.folder / "absent.py"), "old_string": "a", "new_string": "b"}
    script = [host.read(settings), host.read("absent.py"), host.shell("touch new.txt")]
    with MockModel([*script, *[Reply(tool="Edit", args=edit)] * 3]) as model:
        host.run(model)

    events = project.sessions.get().events.order_by("seq")
    calls = [each.data for each in events.filter(type="tool_call")]
    assert [each.data["status"] for each in events.filter(type="approval")] == ["requested"]
    assert [each["ok"] for each in calls] == [True] + [False] * 5
    assert len({each["batch"] for each in calls}) == 6
    assert model.turns[6].contains("[Cogneti]")
    # The two calls that ran had hooks of their own, so their batches started no Python.
    assert heard.read_text().count('"PostToolBatch"') == 4
