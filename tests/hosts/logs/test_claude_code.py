import pytest

from monitor.engine.text import framed
from tests.hosts.logs.samples import claude_call, claude_code, claude_reply, claude_user


def test_calls_and_replies_have_the_ids_that_hooks_give_them(read):
    log = read(claude_code())
    assert log.of("tool_call", "session", "id") == [("run", "call:c0"), ("run", "call:c1")]
    assert log.of("usage", "id") == ["usage:m0", "usage:m1", "usage:m2"]
    assert log.of("session_start", "host", "cwd", "branch") == [("claude-code", "/repo", "main")]


def test_a_result_without_an_error_flag_is_of_unknown_success(read):
    lines = claude_call(0, "ls", "a.py", 0)
    del lines[-1]["message"]["content"][0]["is_error"]
    assert read(lines).of("tool_call", "ok") == [None]


def test_a_subagent_has_a_session_of_its_own(read):
    inner = [line | {"isSidechain": True, "agentId": "a1"} for line in claude_call(7, "ls", "", 0)]
    log = read([*claude_code()[:5], *inner, *claude_code()[5:]])
    assert log.of("session_start", "session", "parent") == [("run", None), ("run:a1", "run")]
    assert log.of("tool_call", "session") == ["run", "run", "run:a1"]


def test_subagents_without_ids_are_told_apart_by_their_first_lines(read):
    lines = [
        claude_user("One", isSidechain=True, uuid="a"),
        claude_user("Two", isSidechain=True, uuid="b"),
        claude_reply(
            "m", {"type": "text", "text": "1"}, isSidechain=True, uuid="c", parentUuid="a"
        ),
    ]
    assert read(lines).of("message", "session") == ["run:a"]


def test_only_what_a_person_typed_is_a_prompt(read):
    review = "<command-name>/review</command-name>\n<command-args>the login page</command-args>"
    lines = [
        claude_user("<local-command-caveat>Caveat", isMeta=True),
        claude_user("<command-name>/clear</command-name>\n<command-args></command-args>"),
        claude_user("<local-command-stdout>Cleared</local-command-stdout>"),
        claude_user([{"type": "text", "text": "[Request interrupted by user]"}]),
        claude_user("") | {"type": "system", "subtype": "compact_boundary"},
        claude_user("What went before", isCompactSummary=True),
        claude_user(review),
        claude_user(framed("Round two.")),
    ]
    log = read(lines)
    assert log.of("prompt", "by") == [None, "cogneti"]
    assert log.of("prompt", "text")[0] == "/review the login page"
    assert len(log.of("compaction")) == 1


def test_history_that_was_written_again_counts_once(read):
    lines = [line | {"uuid": f"u{number}"} for number, line in enumerate(claude_code())]
    assert read(lines * 2).events == read(lines).events


def test_a_call_id_that_the_provider_used_again_is_another_call(read):
    log = read(claude_call(0, "ls", "a.py", 0) + claude_call(0, "pwd", "/repo", 0))
    assert log.of("tool_call", "output") == ["a.py", "/repo"]


def test_a_result_whose_call_is_missing_is_reported(read):
    log = read([claude_user("Go"), claude_call(0, "ls", "a.py", 0)[-1]])
    assert log.of("tool_call") == []
    assert "line 2" in log.skipped[0]


def test_a_prompt_typed_while_the_agent_works_and_the_hosts_title_are_read(read):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Be quick"}}
    title = {"type": "ai-title", "aiTitle": "Mend the build"}
    log = read([*claude_code(), *({"sessionId": "run", **line} for line in (queued, title))])
    assert log.of("prompt", "text")[1:] == ["Be quick"]
    assert log.of("session_start", "title") == ["Mend the build"]


def test_streamed_output_is_read_like_a_transcript(read):
    turns = [{"type": line["type"], "message": line["message"]} for line in claude_code()[1:]]
    lines = [{"type": "system", "subtype": "init"}, *turns, {"type": "result"}]
    log = read([{"session_id": "run", **line} for line in lines])
    assert (log.of("tool_call", "session"), log.tokens) == (["run"] * 2, (300, 60, 120, 0))


REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def said(number, text="Done."):
    return claude_reply(f"r{number}", {"type": "text", "text": text})


def test_a_turn_ends_at_the_reply_that_nothing_follows_but_a_prompt(read):
    hooked = claude_user("") | {"type": "system", "subtype": "stop_hook_summary"}
    first = [claude_user("Go"), said(1, "Looking."), *claude_call(0, "ls", "a", 0), said(2)]
    cut = [claude_user("More"), said(3, "Well"), claude_user("[Request interrupted by user]")]
    log = read([*first, *cut, claude_user("Again"), said(4), hooked, hooked])
    kinds = [each["type"] for each in log.events if each["type"] in ("prompt", "stop", "interrupt")]
    assert kinds == ["prompt", "stop", "prompt", "interrupt", "prompt", "stop"]


@pytest.mark.parametrize(
    ("error", "words", "result"),
    [
        (f"{REJECTED} To tell you how to proceed, the user said:\nUse make", ["Use make"], None),
        (REJECTED, [None], None),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", [], None),
        ("Permission to use Bash with command ls has been denied.", [], False),
    ],
)
def test_only_a_persons_no_is_a_rejection(read, error, words, result):
    log = read(claude_call(0, "ls", error, 1))
    assert log.of("approval", "text") == words
    assert log.of("tool_call", "ok", "status") == [
        (result, None if result is False else "cancelled")
    ]


def test_a_background_command_ends_once_with_the_output_that_the_agent_fetched(read):
    output = "<status>completed</status><exit_code>1</exit_code><output>1 failed</output>"
    fetch = claude_call(1, "", output, 0)
    fetch[1]["message"]["content"][0] |= {"name": "TaskOutput", "input": {"task_id": "b1"}}
    notice = "<task-notification><task-id>b1</task-id><status>failed</status></task-notification>"
    begun = claude_call(0, "pytest", "Command running in background with ID: b1. Output", 0)
    log = read([*begun, *fetch, claude_user(notice)])
    first, _, last = log.of("tool_call", "args", "status", "ok")
    assert (first, last) == (({"command": "pytest"}, "running", None), (first[0], None, False))
    assert (log.of("tool_call", "output")[-1], log.of("prompt", "by")) == ("1 failed", ["host"])


def test_what_the_agent_scheduled_and_what_a_command_expands_to_are_the_hosts(read):
    wake = claude_call(0, "", "Scheduled", 0)
    wake[1]["message"]["content"][0] |= {"name": "ScheduleWakeup", "input": {"prompt": "Yes, push"}}
    command = "<command-message>ship</command-message>\n<command-name>/ship</command-name>"
    log = read(
        [claude_user(command), claude_user("Lint", isMeta=True), *wake, claude_user("Yes, push")]
    )
    assert log.of("prompt", "text", "by") == [
        ("/ship", None),
        ("Lint", "host"),
        ("Yes, push", "host"),
    ]


def test_the_session_follows_worktrees_and_branches_but_no_subfolder(read):
    tree = "/repo/.claude/worktrees/fix"
    places = [("/repo", "main"), ("/repo/src", "main"), (f"{tree}/src", "fix"), ("/repo/a", "main")]
    log = read([claude_user("Go", cwd=cwd, gitBranch=branch) for cwd, branch in places])
    assert log.of("session_start", "cwd", "branch") == [places[0], (tree, "fix"), places[0]]


def test_different_images_give_different_results(read):
    shots = (
        [{"type": "text", "text": "Shot"}, {"type": "image", "source": {"data": d}}] for d in "aba"
    )
    log = read([line for n, shot in enumerate(shots) for line in claude_call(n, "shot", shot, 0)])
    one, other, again = log.of("tool_call", "output")
    assert one == again != other
    assert one.startswith("Shot\n[image ")


@pytest.mark.parametrize("output", ["a [Cogneti] b", "[Cogneti] a [/Cogneti] b", "a [/Cogneti]"])
def test_only_a_closed_block_at_the_end_of_an_output_is_cognetis(read, output):
    log = read(
        claude_call(0, "cat", output, 0) + claude_call(1, "cat", f"{output}\n{framed('Hm')}", 0)
    )
    assert log.of("tool_call", "output") == [output] * 2


def test_an_api_error_ends_the_turn(read):
    error = said(1, "Credit balance is too low") | {
        "isApiErrorMessage": True,
        "error": "billing_error",
    }
    error["message"]["model"] = "<synthetic>"
    assert read([claude_user("Go"), error]).of("stop", "error") == ["billing_error"]


def test_a_subagents_usage_is_read_from_progress(read):
    data = {"type": "agent_progress", "agentId": "a1", "message": said(7)}
    log = read([*claude_code(), *[{"type": "progress", "sessionId": "run", "data": data}] * 2])
    assert log.of("usage", "session") == ["run", "run", "run", "run:a1"]
