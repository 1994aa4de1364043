"""The Python client, and the examples in its manual."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from monitor.models import Reflection
from tests.support.programs import require

MANUAL = (Path(__file__).parents[2] / "docs/python.md").read_text()
LOOP = """
    import cogneti_client

    @cogneti_client.tool
    def deploy(target):
        raise OSError("connection refused")

    with cogneti_client.Session("s1") as session:
        for _ in range(3):
            try:
                deploy("prod")
            except OSError:
                print(session.texts())
"""
SCRIPTED_MODEL = """
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

class Model(GenericFakeChatModel):
    def bind_tools(self, tools):
        return self

    def invoke(self, messages):
        print(messages[-1].text.splitlines()[0])
        return super().invoke(messages)

usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
calls = [{"name": "read_file", "args": {"path": "missing.txt"}, "id": each} for each in "abc"]
replies = [AIMessage("", tool_calls=[call], usage_metadata=usage) for call in calls]
print(run(Model(messages=iter([*replies, "Done."])), "Deploy"))
"""


def example(language, holding):
    return next(
        each for each in re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S) if holding in each
    )


@pytest.fixture
def python(repository):
    def run(script, isolation=("-S",), **env):
        command = [sys.executable, *isolation, "-c", dedent(script)]
        return subprocess.check_output(command, cwd=repository, env=env, text=True).splitlines()

    return run


def test_the_langgraph_example_shows_its_model_the_reflection(connect, python, project):
    connect("python")
    *seen, answer = python(example("python", "StateGraph") + SCRIPTED_MODEL, isolation=())
    assert [line.startswith("[Cogneti]") for line in seen] == [False, False, False, True]
    assert answer == "Done."
    session = project.sessions.get()
    assert (session.steps, session.tokens, session.activity) == (3, (30, 6, 0, 0), "ended")
    assert Reflection.objects.get().injection.status == "delivered"


def test_the_curl_example_gets_a_reflection_the_third_time(server, agent):
    require("curl")
    env = {"PATH": os.environ["PATH"], "COGNETI_URL": server.url, "COGNETI_TOKEN": agent.token}
    command = example("sh", "curl")
    replies = [json.loads(subprocess.check_output(command, shell=True, env=env)) for _ in "abc"]
    assert [len(reply["inject"]) for reply in replies] == [0, 0, 1]


def test_concurrent_async_subagents_keep_their_own_calls(connect, python, project):
    connect("python")
    script = """
        import asyncio, cogneti_client

        @cogneti_client.tool
        async def echo(value, odd=None):
            return value

        async def work(name):
            odd = [float("nan"), b"bytes", {1: object}]
            odd.append(odd)
            async with cogneti_client.Session(name):
                return await echo(name, odd)

        async def main():
            print(await echo("outside any session"))
            async with cogneti_client.Session("main"):
                print(await asyncio.gather(work("a"), work("b")))

        asyncio.run(main())
    """
    assert python(script) == ["outside any session", "['a', 'b']"]
    children = project.sessions.filter(parent_key="main").order_by("key")
    calls = [child.events.get(type="tool_call").data for child in children]
    assert [(call["args"]["value"], call["output"]) for call in calls] == [("a", "a"), ("b", "b")]


def test_it_never_raises_for_what_frameworks_do(connect, python, project):
    connect("python")
    script = """
        import contextvars, uuid, cogneti_client

        def stream():
            with cogneti_client.Session(uuid.UUID(int=1)) as session:
                session.prompt([{"type": "text", "text": "Deploy"}])
                yield

        reply = stream()
        contextvars.copy_context().run(next, reply)
        reply.close()
    """
    python(script)
    session = project.sessions.get(key="00000000-0000-0000-0000-000000000001")
    assert (session.activity, session.outcome) == ("ended", "")
    assert "Deploy" in session.title


def test_an_event_is_kept_while_another_thread_sends(connect, python, project):
    connect("python")
    script = """
        import threading, cogneti_client

        class Slow:
            def __str__(self):
                other = threading.Thread(target=session.stop)
                other.start(), other.join()
                return "slow"

        with cogneti_client.Session() as session:
            cogneti_client.tool(Slow)()
    """
    python(script)
    assert project.sessions.get().steps == 1


@pytest.mark.parametrize("cogneti_is", ["stopped", "hanging"])
def test_events_of_an_outage_arrive_from_the_next_run(
    run, connect, python, project, agent, nowhere, hanging, cogneti_is
):
    run("connect", "python", *nowhere, "--token", agent.token, "--deadline", "0.3")
    if cogneti_is == "hanging":
        hanging(nowhere[1])
    assert python(LOOP) == ["[]"] * 3
    connect("python")
    python("import cogneti_client\nwith cogneti_client.Session('s2'): pass")
    assert project.sessions.get(key="s1").steps == 3


@pytest.mark.parametrize("goes_by", ["connect", "environment"])
def test_the_spool_shows_no_secret(
    run, connect, python, project, server, agent, nowhere, data_home, goes_by
):
    run("connect", "python", *nowhere, "--token", agent.token)
    by_environment = {"COGNETI_TOKEN": agent.token, "HOME": str(data_home)}
    down, up = [
        by_environment | {"COGNETI_URL": url} if goes_by == "environment" else {}
        for url in (nowhere[1], server.url)
    ]
    python(LOOP.replace('"prod"', '"DB_PW=Vb9Rk4Tz8Wn3Yp6H"'), **down)
    batches = [path.read_bytes() for path in data_home.glob("**/spool/*/*")]
    assert len(batches) == 5
    assert not any(b"Vb9Rk4Tz8Wn3Yp6H" in each for each in batches)

    connect("python")
    python("import cogneti_client\nwith cogneti_client.Session('s2'): pass", **up)
    last_call = project.sessions.get(key="s1").events.get(step=3, type="tool_call")
    assert last_call.data["args"] == {"target": "DB_PW=[redacted]"}


def test_what_a_full_spool_gives_up_is_counted(run, connect, python, project, agent, nowhere):
    run("connect", "python", *nowhere, "--token", agent.token)
    python("    import cogneti_client; cogneti_client.SPOOL_FILES = 2" + LOOP)
    connect("python")
    python("import cogneti_client\nwith cogneti_client.Session('s2'): pass")
    session = project.sessions.get(key="s1")
    assert (session.lost_events, session.events.count()) == (3, 2)


def test_an_event_that_cogneti_refuses_is_counted(connect, python, project):
    connect("python")
    python("import cogneti_client\nwith cogneti_client.Session() as run: run.send('tool_call')")
    assert project.sessions.get().lost_events == 1


def test_a_committed_client_goes_by_the_environment(
    run, nowhere, python, server, agent, repository
):
    run("connect", "python", *nowhere)
    (repository / ".cogneti.json").unlink()
    assert python(LOOP) == ["[]"] * 3
    env = {"COGNETI_URL": server.url, "COGNETI_TOKEN": agent.token, "HOME": str(repository)}
    assert "[Cogneti]" in python(LOOP, **env)[2]


def test_a_person_can_reject_and_interrupt_and_an_api_can_fail(connect, python, project):
    connect("python")
    python("""
        import cogneti_client

        with cogneti_client.Session() as session:
            session.prompt("Wake up", by="host")
            session.interrupt()
            session.reject("deploy", {"target": "prod"}, "Not yet")
            session.stop(OSError("overloaded"))
    """)
    session = project.sessions.get()
    assert (session.title, session.api_error, session.tally[:3]) == ("", "overloaded", (1, 1, 1))
