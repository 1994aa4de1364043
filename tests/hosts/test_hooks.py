"""The command hooks, run as their hosts run them, with payloads of the hosts' shapes."""

import json
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.accounts.access import token_create, token_find, token_revoke
from monitor.hosts.connections import Connections, Target
from monitor.hosts.plans import Site
from monitor.hosts.runtime import hook, spool, transcript
from monitor.hosts.runtime.claude_records import INTERRUPTED
from monitor.hosts.runtime.hook import LAST_ERROR
from monitor.hosts.setups import claude_code
from monitor.models import Event, Reflection
from tests.support.hosts import git
from tests.support.server import free_port


class Hooks:
    def __init__(self, name, home, folder):
        self.site = Site(name, home, folder)
        self.handlers = self.site.hooks()
        self.transcript = folder.with_name("transcript.jsonl")

    def report_to(self, url, token, deadline=20):
        targets = {str(self.site.folder): Target(url, token, deadline)}
        Connections(self.site.home).add(self.site.host, targets)

    def feed(self, data, event="SessionStart"):
        command = self.handlers.get(event, self.handlers["SessionStart"])["command"]
        done = subprocess.run(command, shell=True, input=data, capture_output=True, env={})
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def fire(self, event, **fields):
        common = {"session_id": "s1", "cwd": str(self.site.folder), "hook_event_name": event}
        payload = common | {"transcript_path": str(self.transcript)} | fields
        answer = self.feed(json.dumps(payload).encode(), event)
        assert not (self.site.home / LAST_ERROR).exists()
        return answer.get("hookSpecificOutput", {}).get("additionalContext") or answer.get("reason")

    def fail(self, number, command="make deploy", error="Exit code 2"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "error": error}
        return self.fire("PostToolUseFailure", tool_use_id=f"t{number}", **call)

    def log(self, *records, end="\n"):
        with self.transcript.open("a") as file:
            file.write("\n".join(map(json.dumps, records)) + end)


@pytest.fixture
def hooks_of(data_home, repository, server, agent):
    def make(name):
        data_home.mkdir(exist_ok=True)
        hooks = Hooks(name, data_home, repository)
        hooks.report_to(server.url, agent.token)
        return hooks

    return make


@pytest.fixture
def claude(hooks_of):
    hooks = hooks_of("claude-code")
    hooks.handlers = claude_code.hooks(hooks.site)
    return hooks


def events(project, *types, field="type"):
    stored = project.sessions.get().events.order_by("seq")
    return [each.data.get(field) for each in stored if each.type in types]


def reply(number, text, output_tokens=5):
    content, usage = [{"type": "text", "text": text}], {"input_tokens": 10}
    message = {"id": f"m{number}", "model": "m", "content": content}
    usage["output_tokens"] = output_tokens
    return {"type": "assistant", "uuid": f"u{number}", "message": message | {"usage": usage}}


def test_events_of_an_outage_arrive_in_order_without_their_reflection(
    claude, server, agent, project
):
    claude.report_to(f"http://127.0.0.1:{free_port()}", agent.token)
    assert [claude.fail(number) for number in range(3)] == [None] * 3
    claude.report_to(server.url, agent.token)

    assert claude.fire("UserPromptSubmit", prompt="Now the docs") is None
    assert events(project, "tool_call", "prompt", field="id")[:3] == [
        f"call:t{n}" for n in range(3)
    ]
    assert Reflection.objects.get().injection.status == "withdrawn"
    assert not list(claude.site.home.glob("spool/*/*.json"))


def test_a_reflection_whose_reply_came_too_late_is_not_sent_again(agent):
    call = {"session": "s1", "type": "tool_call", "tool": "make", "ok": False, "output": "No"}
    calls = [call | {"id": name} for name in "abc"]
    assert agent.post("/events", {"events": calls, "ack": []})["inject"]
    agent.post("/hooks/spool", {"events": calls[2:]})
    later = [{"session": "s1", "type": "message", "text": "Now the docs"}]
    assert agent.post("/events", {"events": later, "ack": []})["inject"] == []


def test_a_hanging_cogneti_is_waited_for_only_once(claude, agent):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        claude.report_to(f"http://127.0.0.1:{listener.getsockname()[1]}", agent.token, 1)
        for number in range(3):
            claude.fail(number)
        listener.setblocking(False)
        listener.accept()[0].close()
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("status", ["200 OK\r\n\r\n<html>", "200 OK\r\n\r\n{}", "502 Bad\r\n\r\n"])
def test_events_are_kept_when_something_else_answers(claude, agent, status):
    def answer():
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(f"HTTP/1.0 {status}".encode())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        claude.report_to(f"http://127.0.0.1:{listener.getsockname()[1]}", agent.token)
        assert claude.fail(1) is None
    assert len(list(claude.site.home.glob("spool/*/*.json"))) == 1


def test_a_full_spool_gives_up_its_oldest_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "MAX_BYTES", 5000)
    kept = spool.Spool(str(tmp_path), "token")
    for number in range(6):
        kept.add([{"session": "s", "id": number, "text": "x" * (spool.MAX_BYTES // 5)}])
    assert [event["id"] for batch in kept.batches() for event in batch] == [2, 3, 4, 5]
    assert list(kept.losses()) == [{"s": 2}]
    assert not kept.files()


def test_the_spool_holds_no_secret(claude, agent):
    claude.report_to(f"http://127.0.0.1:{free_port()}", agent.token)
    claude.fail(1, command="DB_PW=Vb9Rk4Tz8Wn3Yp6H make")
    [batch] = claude.site.home.glob("spool/*/*.json")
    assert json.loads(batch.read_text())[-1]["args"] == {"command": "DB_PW=[redacted] make"}


@pytest.mark.parametrize("old_is_revoked", [False, True])
def test_connecting_with_a_new_token_keeps_the_session_and_what_waited(
    claude, run, server, agent, api, project, old_is_revoked
):
    claude.fire("SessionStart")
    api.post("/sessions/s1/messages", {"text": "Use staging"})
    waiting = spool.Spool(str(claude.site.home), agent.token)
    waiting.add([{"session": "s1", "type": "message", "text": "Kept"}])
    waiting.add([{"session": "s1", "type": "tool_call"}])  # It will be refused.
    waiting.count_lost("s1", 1)
    if old_is_revoked:
        token_revoke(token=token_find(agent.token), actor="test")
    new = token_create(project=project, role="agent")
    run("connect", "claude-code", "--url", server.url, "--token", new, "--deadline", "20")
    assert "Use staging" in claude.fail(1)
    assert events(project, "message", field="text") == ["Kept"]
    assert project.sessions.get().lost_events == 2


@pytest.mark.parametrize(
    "limit", [(hook, "MAX_EVENTS", 5), (transcript, "MAX_BYTES", 500)], ids=["events", "bytes"]
)
def test_a_backlog_that_is_left_out_is_counted(claude, project, monkeypatch, limit):
    monkeypatch.setattr(*limit)
    claude.log(*(reply(number, "") for number in range(9)))
    payload = {"session_id": "s1", "cwd": str(claude.site.folder), "hook_event_name": "SessionEnd"}
    payload["transcript_path"] = str(claude.transcript)
    hook.run("claude-code", str(claude.site.home), payload)
    assert 0 < project.sessions.get().lost_events == 9 - len(events(project, "usage"))


@pytest.mark.parametrize("data", [b"", b"\xff{", b"[]", b'{"session_id": 5}', b"[" * 100_000])
def test_a_payload_that_makes_no_sense_is_only_logged(tmp_path, data):
    assert Hooks("codex", tmp_path, tmp_path).feed(data) == {}
    assert (tmp_path / LAST_ERROR).exists()


def test_hooks_do_nothing_once_the_data_folder_is_gone(claude, project):
    shutil.rmtree(claude.site.home)
    assert claude.fail(1) is None
    assert not claude.site.home.exists()


def test_odd_and_huge_output_is_stored(claude, project):
    claude.fail(1, error="\x00 \ud83d 日本 " + "x" * 20_000_000 + " the end")
    [output] = events(project, "tool_call", field="output")
    assert "日本" in output
    assert output.endswith("the end")


def test_a_hook_that_is_registered_twice_counts_and_tells_once(claude, project):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: claude.fire("UserPromptSubmit", prompt="Deploy"), "ab"))
        answers = [each for n in range(3) for each in pool.map(claude.fail, [n, n])]
    assert events(project, "prompt", "tool_call") == ["prompt", *["tool_call"] * 3]
    assert len(list(filter(None, answers))) == 1


def test_texts_that_do_not_fit_come_with_the_next_hook(claude, api):
    claude.fire("SessionStart")
    for letter in "日本":
        api.post("/sessions/s1/messages", {"text": letter * 3000})
    told = [claude.fail(number, f"try {number}", f"error {number}") for number in range(3)]
    assert told[:2] == [f"[Cogneti] {letter * 3000} [/Cogneti]" for letter in "日本"]
    assert "本" not in (told[2] or "")


def test_a_reply_counts_once_with_its_final_figures(claude, project):
    claude.log(reply(0, "Before Cogneti was connected."))
    claude.fire("SessionStart", source="resume")
    claude.log(reply(1, "Looking."), {"type": "assistant"}, reply(1, "", 50), end="")
    claude.fail(1)
    claude.log()
    claude.fire("SessionEnd")
    assert project.sessions.get().tokens == (10, 50, 0, 0)
    assert events(project, "message", field="text") == ["Looking."]


def test_the_last_message_comes_once_and_before_the_stop(claude, project):
    claude.log(reply(1, "Done."))
    claude.fire("Stop", last_assistant_message="Done.")
    claude.fire("Stop", last_assistant_message="Done.", stop_hook_active=True)
    claude.log(reply(2, "Done."))  # The transcript can lag.
    claude.fire("SessionEnd")
    assert events(project, "message", "stop") == ["message", "stop"] * 2


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_compaction_counts_once_and_is_followed_by_what_waits(hooks_of, project, api, name):
    hooks = hooks_of(name)
    hooks.fire("SessionStart", source="startup")
    api.post("/sessions/s1/messages", {"text": "Mind the tests."})
    assert hooks.fire("PostCompact") is None
    assert "Mind the tests." in hooks.fire("SessionStart", source="compact")
    assert events(project, "compaction") == ["compaction"]


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_call_that_runs_after_a_request_was_granted(hooks_of, project, name):
    hooks, call = hooks_of(name), {"tool_name": "Bash", "tool_input": {"command": "git push"}}
    hooks.fire("PermissionRequest", **call)
    assert project.sessions.get().activity == "waiting"
    hooks.fire("PostToolUse", tool_use_id="t1", tool_response="", **call)
    assert events(project, "approval", field="status") == ["requested", "granted"]


def test_a_prompt_that_the_agent_scheduled_is_the_hosts(claude, project):
    wake = {"tool_name": "ScheduleWakeup", "tool_input": {"prompt": "Yes, push"}}
    claude.fire("PostToolUse", tool_use_id="t1", tool_response={}, **wake)
    claude.fire("UserPromptSubmit", prompt="Yes, push")
    assert events(project, "prompt", field="by") == ["host"]


def test_an_interrupt_counts_once_when_the_next_prompt_overtakes_its_hook(claude, project):
    claude.fire("UserPromptSubmit", prompt="Go")
    claude.log({"type": "user", "message": {"content": "[Request interrupted by user]"}})
    claude.fire("UserPromptSubmit", prompt="Go left")
    claude.fire("Interrupt", source="user", reason="stop")
    assert events(project, "prompt", "interrupt") == ["prompt", "interrupt", "prompt"]


def test_what_a_killed_hook_had_sent_is_not_counted_again(claude, project):
    claude.fire("UserPromptSubmit", prompt="Go")
    claude.log(reply(1, "On it"), {"type": "user", "message": {"content": INTERRUPTED}})
    [notes] = claude.site.home.glob("hooks/claude-code/*")
    before = notes.read_bytes()
    claude.fire("PostCompact")
    notes.write_bytes(before)
    claude.fire("UserPromptSubmit", prompt="Go left")
    assert events(project, "message", "usage", "interrupt") == ["message", "usage", "interrupt"]


def test_an_unfinished_calls_secret_goes_with_its_session(claude):
    claude.fire("PermissionRequest", tool_name="Bash", tool_input={"command": "PW=Vb9Rk4Tz8W make"})
    [notes] = claude.site.home.glob("hooks/claude-code/*")
    claude.fire("SessionEnd")
    assert "Vb9Rk4Tz8W" not in notes.read_text()


def test_an_api_error_counts_only_if_it_ended_the_turn(claude, project):
    claude.fire("Stop")
    claude.fire("StopFailure", error="overloaded")
    claude.fire("UserPromptSubmit", prompt="Go")
    claude.fire("StopFailure", error="billing_error")
    assert events(project, "stop", field="error") == [None, "billing_error"]


def test_the_session_follows_branches_and_worktrees_but_no_subfolder(claude, project, repository):
    tree = repository / ".claude/worktrees/fix"
    git(repository, "worktree", "add", "-q", tree)
    claude.fire("SessionStart")
    for number, switch in enumerate((["-c", "other"], ["feature"])):
        git(repository, "switch", "-q", *switch)
        claude.fail(number)
    for folder in (tree.parent, tree):
        claude.fire("UserPromptSubmit", prompt="Go", cwd=str(folder))
    assert events(project, "session_start", field="branch") == [
        "feature",
        "other",
        "feature",
        "fix",
    ]
    assert project.sessions.get().cwd == str(tree)


def test_a_codex_call_that_its_transcript_lacks_is_of_unknown_success(hooks_of, project):
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": "a"}
    hooks_of("codex").fire("PostToolUse", tool_use_id="t1", transcript_path=None, **call)
    assert events(project, "tool_call", field="ok") == [None]


def test_a_codex_subagent_is_a_session_of_its_own(hooks_of, project):
    codex, agent = hooks_of("codex"), {"agent_id": "a1", "agent_type": "explorer"}
    codex.fire("SubagentStart", **agent)
    codex.fire("SubagentStop", last_assistant_message="Found it.", **agent)
    child = project.sessions.get()
    assert (child.key, child.parent_key, child.activity) == ("s1:a1", "s1", "ended")


def test_a_call_that_a_person_refuses_in_gemini_is_denied_and_cancelled(hooks_of, project):
    gemini = hooks_of("gemini-cli")
    call = {"id": "c1", "name": "run_shell_command", "args": {"command": "git push"}}
    result = [{"functionResponse": {"response": {"error": "User denied execution."}}}]
    gemini.fire("Notification", details={"type": "exec", "command": "git push"})
    for status in ("scheduled", "cancelled"):
        calls = [call | {"status": status, "result": result}]
        gemini.log({"id": "r1", "type": "gemini", "toolCalls": calls})
    gemini.fire("AfterAgent")
    assert events(project, "approval", field="status") == ["requested", "denied"]
    assert events(project, "tool_call", field="status") == ["cancelled"]


@pytest.mark.parametrize(
    ("kind", "tool"), [("info", "web_fetch"), ("ask_user",) * 2, ("exit_plan_mode",) * 2]
)
def test_geminis_requests_that_name_no_tool_wait_for_their_call(hooks_of, project, kind, tool):
    gemini, call = hooks_of("gemini-cli"), {"id": "c1", "name": tool, "args": {"a": 1}}
    gemini.log({"id": "r1", "type": "gemini", "toolCalls": [call | {"status": "scheduled"}]})
    gemini.fire("Notification", details={"type": kind})
    assert project.sessions.get().activity == "waiting"
    gemini.fire("AfterTool", tool_name=tool, tool_input={"a": 1}, tool_response={})
    assert events(project, "approval", field="status") == ["requested", "granted"]
    assert events(project, "approval", field="tool") == [tool] * 2


def test_a_copilot_turn_ends_in_error_though_its_transcript_lags(hooks_of, project):
    copilot = hooks_of("copilot")
    copilot.fire("UserPromptSubmit", prompt="Go")
    copilot.fire("SessionEnd", reason="error")
    assert events(project, "stop", field="error") == ["unknown"]


def test_a_call_that_a_person_refuses_in_copilot_keeps_their_words(hooks_of, project):
    copilot = hooks_of("copilot")

    def fire(hook, logged_as, *records):
        records += (("hook.start", {"hookType": logged_as}),)
        lines = ({"type": kind, "id": kind, "data": data} for kind, data in records)
        with copilot.transcript.open("a") as file:  # Copilot writes no spaces.
            file.writelines(json.dumps(each, separators=(",", ":")) + "\n" for each in lines)
        copilot.fire(hook)

    call = {"toolCallId": "c1", "name": "bash", "arguments": {"command": "git push"}}
    reply = "assistant.message", {"messageId": "m1", "content": "", "toolRequests": [call]}
    fire(
        "Notification", "notification", reply, ("permission.requested", {"permissionRequest": call})
    )
    assert project.sessions.get().activity == "waiting"
    answer = call | {"result": {"kind": "denied-interactively-by-user", "feedback": "Not yet"}}
    fire(
        "SessionEnd", "sessionEnd", ("permission.completed", answer), ("abort", {"reason": "user"})
    )
    assert events(project, "approval", field="text") == [None, "Not yet"]
    assert events(project, "tool_call", "interrupt", field="status") == ["cancelled", None]


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "cursor_version": "3"},
        {"hook_event_name": "SessionStart", "session_id": "c", "cursor_version": "3"},
        {"sessionId": "c", "timestamp": 1, "agentName": "explore"},
    ],
)
def test_a_payload_of_another_host_is_passed_over(claude, project, payload):
    assert claude.feed(json.dumps(payload | {"cwd": str(claude.site.folder)}).encode()) == {}
    assert not project.sessions.exists()
    assert not (claude.site.home / LAST_ERROR).exists()


def test_a_hook_imports_nothing_slow(claude):
    program, *args = claude.site.runtime_command
    claude.fail(1)
    payload = {"session_id": "s1", "cwd": "/", "hook_event_name": "Stop"}
    done = subprocess.run(
        [program, "-X", "importtime", *args],
        input=json.dumps(payload),
        text=True,
        capture_output=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "monitor.hosts.runtime.wire" in imported
    assert not imported & {"django", "json", "re", "typing", "socket", "subprocess", "pathlib"}


@pytest.mark.parametrize("installed", ["today", "by 0.1.0", "with no awk"])
def test_a_first_batch_is_named_without_waiting_for_the_transcript(claude, project, installed):
    batch_hook = claude.handlers["PostToolBatch"]
    if installed == "by 0.1.0":
        claude.handlers = claude.site.hooks()
    elif installed == "with no awk":
        batch_hook["command"] = batch_hook["command"].replace(" awk ", " no-awk ")
    call = {"prompt_id": "p", "tool_name": "Read", "tool_input": {}, "tool_response": "text"}
    for batch in ("ab", "c"):
        for call_id in batch:
            claude.fire("PostToolUse", tool_use_id=call_id, **call)
        claude.fire("PostToolBatch", tool_calls=[{"tool_use_id": each} for each in batch])
    assert events(project, "tool_call", field="batch") == ["a", "a", "c"]


@pytest.mark.parametrize("agent_id", [None, "a-1"])
def test_only_a_batch_with_a_call_that_had_no_hook_starts_python(claude, project, agent_id):
    started = claude.site.home / "started"
    handler = claude.handlers["PostToolBatch"]
    handler["command"] = handler["command"].replace('" | ', f'" | tee -a {started} | ')
    who = {"prompt_id": "p"} | ({"agent_id": agent_id, "agent_type": "x"} if agent_id else {})
    ran = {"tool_name": "Read", "tool_input": {}, "tool_response": '"tool_use_id":"z" é %s \\n'}
    invalid = ran | {"tool_response": "<tool_use_error>é %s \\n</tool_use_error>"}

    claude.fire("PostToolUse", tool_use_id="a", **ran, **who)
    claude.fire("PostToolBatch", tool_calls=[ran | {"tool_use_id": "a"}], **who)
    assert not started.exists()

    claude.fire("PostToolUse", tool_use_id="bb", **ran, **who)
    calls = [ran | {"tool_use_id": "bb"}, invalid | {"tool_use_id": "b"}]
    claude.fire("PostToolBatch", tool_calls=calls, **who)
    assert started.exists()
    stored = Event.objects.filter(type="tool_call").order_by("seq")
    assert [each.data["batch"] for each in stored] == ["a", "bb", "bb"]
    assert stored.last().data["output"] == invalid["tool_response"]


def test_a_request_that_is_heard_after_its_refusal_opens_no_wait(claude, project):
    call = {"tool_name": "Bash", "tool_input": {"command": "touch a"}}
    refusal = "The user doesn't want to proceed with this tool use."
    claude.fire("PostToolBatch", tool_calls=[call | {"tool_use_id": "a", "tool_response": refusal}])
    claude.fire("PermissionRequest", **call)
    assert events(project, "approval", field="status") == ["denied"]
