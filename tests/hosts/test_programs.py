"""Each real host program, against a scripted model."""

from dataclasses import replace

import pytest

from monitor.models import Reflection
from tests.support.hosts import git, in_ci
from tests.support.mock_model import MockModel


def test_a_looping_model_finds_the_reflection_in_its_next_request(host, connect, project):
    connect(host.name, "--no-mcp")
    script = [host.shell("cat missing.txt")] * 3
    script += [replace(host.shell("echo mended"), text="I will try another way.")]
    script += [host.shell(f"echo step {word}") for word in "abcd"]
    script += [host.read("absent.py")] * 3
    with MockModel(script) as model:
        host.run(model)

    first, after_tool_error = Reflection.objects.order_by("step")
    assert not model.turns[2].contains("[Cogneti]")
    assert model.turns[3].contains(first.injection.text)
    assert "missing.txt" in first.injection.text
    assert model.turns[11].contains(after_tool_error.injection.text)
    assert first.injection.status == after_tool_error.injection.status == "delivered"

    session = project.sessions.get()
    events = session.events.order_by("seq")
    calls = [event.data for event in events.filter(type="tool_call")]
    assert [call["ok"] for call in calls] == [False] * 3 + [True] * 5 + [False] * 3
    assert calls[3]["output"].strip() == "mended"
    said = [event.data["text"] for event in events.filter(type__in=["prompt", "message"])]
    assert said == ["Deploy", "I will try another way.", "Done."]
    assert session.tokens == (1200, 240, 480, 0)
    assert (session.host, session.cwd, session.branch) == (host.name, str(host.folder), "feature")
    assert session.commit == git(host.folder, "rev-parse", "HEAD")
    assert all([session.model, session.user, session.machine])
    assert session.profile_name == ("orchestrator" if host.name == "openclaw" else "coder")
    assert session.activity == "ended"


@in_ci("opencode-1", "opencode-2", "claude-code")
@pytest.mark.parametrize("cogneti_is", ["stopped", "hanging"])
def test_the_run_finishes_normally_without_cogneti(
    host, run, nowhere, hanging, data_home, cogneti_is
):
    run("connect", host.name, *nowhere, "--deadline", "0.3")
    if cogneti_is == "hanging":
        hanging(nowhere[1])
    with MockModel([host.shell("cat missing.txt")] * 4) as model:
        assert "Done." in host.run(model)

    assert len(model.turns) == 5
    assert model.turns[4].contains("No such file")
    assert not model.turns[4].contains("[Cogneti]")
    spooled = "".join(path.read_text() for path in data_home.glob("spool/*/*.json"))
    assert spooled.count('"tool_call"') == 4
