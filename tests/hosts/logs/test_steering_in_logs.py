"""How people steer, and how calls and turns end badly, in the formats other than Claude Code's."""

import pytest

from tests.hosts.logs import samples
from tests.hosts.logs.samples import codex_call, codex_line, gemini_call, gemini_message

CODEX = codex_line("session_meta", id="run", cwd="/repo")


def gemini(*messages):
    return [samples.gemini_cli()[0], gemini_message("u", "user", "Deploy"), *messages]


def opencode_1(state=None, **info):
    log = samples.opencode_1()
    del log["messages"][2:]
    log["messages"][1]["parts"][0]["state"] |= state or {}
    log["messages"][1]["info"] |= info
    return log


def opencode_2(*ending, state=None):
    log = samples.opencode_2()
    log["messages"][2:] = ending
    log["messages"][1]["content"][0]["state"] |= state or {}
    return log


def openclaw(*messages):
    header, asked = {"type": "session", "id": "run"}, {"role": "user", "content": "Deploy"}
    return [header, *({"type": "message", "message": each} for each in (asked, *messages))]


def mini(kind, text):
    said = {"role": "user", "content": text, "extra": {"interrupt_type": kind}}
    return samples.mini(samples.mini_reply(None, actions=[{"command": "push"}]), said)


def refused(error):
    return {"status": "error", "error": error}


@pytest.mark.parametrize(
    "log",
    [
        gemini(gemini_call("c", "x", "Plan rejected. User feedback: Not yet\n\nThe plan is kept.")),
        opencode_1(refused("The user rejected permission with the following feedback: Not yet")),
        opencode_2(state=refused({"type": "permission.rejected", "message": "Not yet"})),
        mini(
            "UserRejection", "The user rejected your commands with the following message: Not yet"
        ),
    ],
)
def test_a_rejection_keeps_the_persons_words_and_cancels_its_call(read, log):
    log = read(log)
    assert log.of("approval", "status", "text") == [("denied", "Not yet")]
    assert (log.of("tool_call", "status", "ok"), log.skipped) == ([("cancelled", None)], [])


def test_a_refusal_by_a_rule_is_a_failed_call_and_no_rejection(read):
    asked, answered = codex_call("c", "rm a", 'Rejected("policy forbids it")')
    item = {"type": "CommandExecution", "id": "c", "command": ["rm a"], "status": "declined"}
    by_codex = [CODEX, asked, codex_line("event_msg", type="item_completed", item=item), answered]
    error = {"type": "permission.rejected", "message": "Permission denied: shell"}
    for log in map(read, (by_codex, opencode_2(state=refused(error)))):
        assert (log.of("approval", "status"), log.of("tool_call", "ok")) == ([], [False])


@pytest.mark.parametrize(
    "log",
    [
        gemini(gemini_message("i", "info", "Request cancelled.")),
        opencode_1(error={"name": "MessageAbortedError"}),
        opencode_2({"type": "idle", "outcome": "interrupted"}),
        openclaw({"role": "assistant", "stopReason": "aborted"}),
        mini("UserInterruption", "Interrupted by user: Stop"),
    ],
)
def test_an_interrupt_ends_the_turn_in_place_of_a_stop(read, log):
    log = read(log)
    assert (len(log.of("interrupt")), log.of("stop")) == (1, [])


@pytest.mark.parametrize(
    "log",
    [
        gemini(gemini_message("e", "error", "[API Error: No credit]")),
        opencode_1(error={"name": "APIError", "data": {"message": "No credit"}}),
        opencode_2({"type": "idle", "outcome": "failed", "error": {"message": "No credit"}}),
        openclaw({"role": "assistant", "stopReason": "error", "errorMessage": "No credit"}),
    ],
)
def test_a_turn_that_the_api_ended_says_why(read, log):
    [error] = read(log).of("stop", "error")
    assert "No credit" in error


def test_a_background_command_is_no_pass_until_it_ends(read):
    def result(call, tool, **details):
        made = {"type": "toolCall", "id": call, "name": tool, "arguments": {"command": call}}
        answer = {"role": "toolResult", "toolCallId": call, "details": {"sessionId": 4, **details}}
        return [{"role": "assistant", "content": [made]}, answer]

    started, ended = (
        result("make", "exec", status="running"),
        {"status": "completed", "exitCode": 2},
    )
    by_openclaw = openclaw(*started, *result("poll", "process", **ended))
    poll = codex_call("p", "", "Process exited with code 2\nOutput:\nNo rule")
    poll[0]["payload"] |= {"name": "write_stdin", "arguments": '{"session_id": 4}'}
    by_codex = [
        CODEX,
        *codex_call("c", "make", "Process running with session ID 4\nOutput:\n"),
        *poll,
    ]
    make = {"command": "make"}
    for log in map(read, (by_openclaw, by_codex)):
        told = log.of("tool_call", "args", "status", "ok")
        assert told == [(make, "running", None), (make, None, False)]


def test_a_schedules_prompt_is_the_hosts(read):
    log = read(openclaw({"role": "user", "content": "[cron:7 nightly] Push it"}))
    assert log.of("prompt", "by") == [None, "host"]


def test_codex_is_followed_to_another_folder_and_back(read):
    log = read([CODEX, *(codex_line("turn_context", cwd=cwd) for cwd in ("/other", "/repo"))])
    assert log.of("session_start", "cwd") == ["/repo", "/other", "/repo"]


def test_two_images_that_gemini_reads_differ(read):
    calls = [gemini_call(name, "x", "Binary content provided.") for name in "ab"]
    for call in calls:
        call["toolCalls"][0]["result"].append({"inlineData": {"data": call["id"]}})
    first, second = read(gemini(*calls)).of("tool_call", "output")
    assert first != second
    assert "[image " in first


def test_atif_tells_turns_interrupts_and_the_hosts_prompts(read):
    said = [
        ("user", "Deploy"),
        ("agent", "Started."),
        ("user", "<agent-notification>Done</agent-notification>"),
        ("agent", "It is li"),
        ("user", "[Request interrupted by user]"),
        ("user", "Now the docs"),
        ("agent", "Written."),
    ]
    log = read(samples.atif(*({"source": source, "message": text} for source, text in said)))
    ends = [each["type"] for each in log.events if each["type"] in ("stop", "interrupt")]
    assert ends == ["stop", "interrupt", "stop"]
    assert log.of("prompt", "by") == [None, "host", None]


def test_atif_and_mini_swe_agent_keep_a_replys_tier(read):
    metrics = {"prompt_tokens": 9, "extra": {"service_tier": "priority"}}
    reply = samples.mini_reply("Done")
    reply["extra"]["response"]["service_tier"] = "priority"
    for log in (samples.atif({"source": "agent", "metrics": metrics}), samples.mini(reply)):
        assert read(log).of("usage", "tier") == ["priority"]


def test_turns_end_in_older_logs_that_record_no_end(read):
    turns = [
        [samples.codex_text("user", task), samples.codex_text("assistant", "Done")] for task in "ab"
    ]
    assert len(read([CODEX, *turns[0], *turns[1]]).of("stop")) == 2
    under_way = [CODEX, codex_line("event_msg", type="task_started"), *turns[0]]
    assert read(under_way).of("stop") == []
    submitted = samples.mini_1()
    submitted["info"]["exit_status"] = "Submitted"
    assert len(read(submitted).of("stop")) == 1
