"""The part that all plugins share, run by Node."""

import json
import subprocess

import pytest

from monitor.hosts.connections import Connections, Target
from monitor.hosts.plans import Site
from monitor.hosts.plugins import bundle
from monitor.hosts.runtime.spool import MAX_BYTES
from monitor.models import Reflection
from tests.support.programs import require
from tests.support.server import free_port

LOOP = """for (const id of "abc") console.log(await link.ask(
  { session: "s1", type: "tool_call", id, tool: "make", ok: false, output: "No" }));"""


@pytest.fixture
def node(data_home, repository, agent):
    def run(url, script, entry="link.js"):
        data_home.mkdir(exist_ok=True)
        Connections(data_home).add("openclaw", {str(repository): Target(url, agent.token, 20)})
        source = bundle(entry, Site("openclaw", data_home, repository).plugin_setup)
        source += f"const folder = {json.dumps(str(repository))}, link = new Link(folder);{script}"
        command = [require("node"), "--input-type=module"]
        return subprocess.check_output(command, input=source, text=True).strip()

    return run


def test_events_of_an_outage_arrive_from_the_next_run_without_their_reflection(
    node, server, project
):
    assert node(f"http://127.0.0.1:{free_port()}", LOOP) == ""
    assert node(server.url, 'console.log(await link.prompt("s1", "Now the docs"));') == ""
    events = project.sessions.get().events.exclude(type="session_start").order_by("seq")
    assert [each.type for each in events] == ["tool_call"] * 3 + ["prompt"]
    assert Reflection.objects.get().injection.status == "withdrawn"


def test_the_spool_holds_no_secret_and_counts_what_it_gives_up(node, server, project, data_home):
    nowhere, prompt = f"http://127.0.0.1:{free_port()}", 'await link.prompt("{}", "{}");'.format
    node(nowhere, prompt("s1", "Use DB_PW=Vb9Rk4Tz8Wn3Yp6H"))
    [batch] = data_home.glob("spool/*/*.json")
    assert json.loads(batch.read_text())[-1]["text"] == "Use DB_PW=[redacted]"
    batch.write_text(batch.read_text().ljust(MAX_BYTES))
    node(nowhere, prompt("s2", "Hello"))
    refused = 'await link.ask({ session: "s2", type: "tool_call" });'
    node(server.url, refused + prompt("s2", "Again"))
    assert dict(project.sessions.values_list("key", "lost_events")) == {"s1": 2, "s2": 1}


def test_what_is_queued_when_the_host_exits_is_kept(node, server, project):
    node(server.url, 'link.note({ session: "s1", type: "message", text: "Bye" }); process.exit();')
    node(server.url, 'await link.prompt("s2", "Hello");')
    assert project.sessions.get(key="s1").events.get(type="message").data["text"] == "Bye"


def test_openclaw_reports_a_subagent_with_its_approval_and_compaction(node, server, project):
    script = """
      const hooks = {};
      const events = { registerAgentEventSubscription: ({ handle }) => (hooks.approval = handle) };
      const on = (name, hook) => (hooks[name] = hook);
      register({ on, registerAgentToolResultMiddleware() {}, agent: { events } });
      const ctx = (name) => ({ sessionKey: `key:${name}`, sessionId: name, workspaceDir: folder });
      await hooks.before_prompt_build({ prompt: "Deploy" }, ctx("main"));
      const requester = { requesterSessionKey: "key:main" };
      await hooks.subagent_spawned({ childSessionKey: "key:child" }, requester);
      await hooks.before_prompt_build({ prompt: "Push" }, ctx("child"));
      const about = { kind: "exec", approvalId: 1 };
      for (const data of [{ status: "pending", command: "git push" }, { status: "denied" }])
        await hooks.approval({ sessionKey: "key:child", data: { ...about, ...data } });
      await hooks.after_compaction({}, ctx("child"));
      await hooks.subagent_ended({ targetSessionKey: "key:child", outcome: "ok" });
    """
    node(server.url, script, "openclaw.js")
    child = project.sessions.get(parent_key="main")
    assert (child.key, child.outcome) == ("child", "success")
    assert child.events.get(data__status="denied").data["args"] == {"command": "git push"}
    assert child.events.filter(type="compaction").count() == 1


OPENCODE_1 = """
  const hooks = await server({ directory: folder });
  const fire = (type, properties) => hooks.event({ event: { type, properties } });
  await fire("session.created", { info: { id: sessionID } });
  await hooks["tool.execute.before"]({ tool: "bash", sessionID, callID: "c1" }, { args });
  await fire("permission.asked", { sessionID, id: "p1", tool: { callID: "c1" } });
  await fire("permission.replied", { sessionID, requestID: "p1", reply: "reject" });
  const state = { status: "error", input: args,
    error: `The user rejected permission with feedback: ${words}` };
  const call = { sessionID, id: "t1", callID: "c1", type: "tool", tool: "bash", state };
  await fire("message.part.updated", { part: call });
  await fire("message.updated", { info: { id: "m1", summary: true } });
  const part = { sessionID, messageID: "m1", text: "A summary", time: { end: 1 }, tokens };
  for (const type of ["text", "step-finish"])
    await fire("message.part.updated", { part: { ...part, id: type, type } });
  await fire("session.compacted", { sessionID });
  await hooks.dispose();
"""
OPENCODE_2 = """
  const hooks = {}, hook = (name, action) => (hooks[name] = action);
  let begin, finish;
  const begun = new Promise((done) => (begin = done));
  const finished = new Promise((done) => (finish = done));
  async function* subscribe() {
    await begun;
    yield { type: "permission.asked", data: { sessionID, id: "p1", source: { id: "c1" } } };
    yield { type: "permission.replied", data: { sessionID, requestID: "p1", reply: "reject" } };
    const error = { message: "Unable to execute", error: { feedback: words } };
    await hooks["execute.after"]({ sessionID, id: "c1", tool: "bash", input: args, error });
    yield { type: "session.compaction.ended", id: "e1", data: { sessionID, tokens } };
    finish();
  }
  const host = { session: { hook }, tool: { hook }, event: { subscribe } };
  const release = await setup({ location: { directory: folder }, ...host });
  await hooks.prompt({ sessionID, messageID: "m1", prompt: { text: "Push" } });
  await hooks["execute.before"]({ sessionID, id: "c1", tool: "bash", input: args });
  begin();
  await finished;
  await release();
"""


@pytest.mark.parametrize("script", [OPENCODE_1, OPENCODE_2], ids=["1", "2"])
def test_opencode_reports_an_approval_and_a_compaction_with_its_usage(
    node, server, project, script
):
    given = 'const sessionID = "s1", args = { command: "push" }, tokens = { input: 9, output: 2 };'
    node(server.url, given + 'const words = "Not yet";' + script, "opencode-2.js")
    session = project.sessions.get()
    events = session.events.filter(type__in=["approval", "compaction", "message"]).order_by("seq")
    assert [(each.data.get("status", each.type), each.data.get("args")) for each in events] == [
        ("requested", {"command": "push"}),
        ("denied", {"command": "push"}),
        ("compaction", None),
    ]
    assert events[1].data["text"] == "Not yet"
    assert session.events.get(type="tool_call").data["status"] == "cancelled"
    assert session.tokens == (9, 2, 0, 0)


def test_openclaw_follows_a_command_into_the_background_and_hears_its_codex_runtime(
    node, server, project
):
    script = """
      const hooks = {}, on = (name, hook) => (hooks[name] = hook);
      const registerAgentToolResultMiddleware = (hook, { runtimes }) =>
        runtimes.forEach((runtime) => (hooks[runtime] = hook));
      register({ on, registerAgentToolResultMiddleware });
      const ctx = { sessionKey: "k", sessionId: "s1", workspaceDir: folder };
      await hooks.before_prompt_build({ prompt: "Check" }, { ...ctx, trigger: "cron" });
      const call = (runtime, toolName, args, details, isError) => hooks[runtime](
        { toolCallId: toolName, toolName, args, isError, result: { content: [], details } },
        { ...ctx, runtime });
      const job = (status, exitCode) => ({ sessionId: "j", status, exitCode });
      await call("openclaw", "exec", { command: "make" }, job("running"), false);
      await call("openclaw", "process", { action: "poll" }, job("completed", 2), false);
      await call("codex", "exec", { command: "ls" });
      const messages = [{ role: "assistant", stopReason: "error", errorMessage: "No credit" }];
      await hooks.agent_end({ messages }, ctx);
    """
    node(server.url, script, "openclaw.js")
    events = project.sessions.get().events.exclude(type="session_start").order_by("seq")
    prompt, *calls, stop = (each.data for each in events)
    assert (prompt["by"], stop["error"]) == ("host", "No credit")
    assert [(each["args"]["command"], each.get("status"), each.get("ok")) for each in calls] == [
        ("make", "running", None),
        ("make", None, False),
        ("ls", None, None),
    ]


def test_a_plugin_tells_images_apart_and_follows_a_branch_there_and_back(node, server, project):
    script = """
      const { execSync } = await import("node:child_process");
      await link.prompt("s1", "Look");
      for (const [id, command] of ["git switch -c side", "git checkout -"].entries()) {
        execSync(command, { cwd: folder, stdio: "ignore" });
        const output = textOf([{ type: "image", data: `pixels ${id}` }]);
        await link.call({ session: "s1", id, tool: "bash", args: { command }, output });
      }
    """
    node(server.url, script)
    events = [each.data for each in project.sessions.get().events.order_by("seq")]
    first, side, back = (each["branch"] for each in events if each["type"] == "session_start")
    assert (side, back) == ("side", first)
    assert len({each["output"] for each in events if each["type"] == "tool_call"}) == 2
