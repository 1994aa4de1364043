"""The traces that the real programs export."""

from tests.support.hosts import only
from tests.support.mock_model import MockModel
from tests.support.programs import eventually


def calls_of(session):
    return [each.data for each in session.events.filter(type="tool_call").order_by("seq")]


@only("claude-code")
def test_claude_codes_failing_calls_are_stored_as_such(host, server, agent, project, monkeypatch):
    switches = "CLAUDE_CODE_ENABLE_TELEMETRY CLAUDE_CODE_ENHANCED_TELEMETRY_BETA"
    switches += " OTEL_LOG_USER_PROMPTS OTEL_LOG_TOOL_DETAILS"
    exporting = dict.fromkeys(switches.split(), "1") | {
        "OTEL_TRACES_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{server.url}/v1/traces",
        "OTEL_EXPORTER_OTLP_HEADERS": f"Authorization=Bearer {agent.token}",
        "CLAUDE_CODE_OTEL_SHUTDOWN_TIMEOUT_MS": "60000",
    }
    offline = host.offline
    monkeypatch.setattr(host, "offline", lambda model: offline(model) | exporting)
    with MockModel([host.shell("cat missing"), host.shell("echo a")]) as model:
        host.run(model)

    session = project.sessions.get()
    assert [(each["args"]["command"], each["ok"]) for each in calls_of(session)] == [
        ("cat missing", False),
        ("echo a", True),
    ]
    assert session.events.get(type="prompt").data["text"] == "Deploy"
    assert session.tokens == (300, 60, 120, 0)


@only("codex")
def test_codex_has_steps_and_a_cost(host, server, agent, project):
    exporter = "otel.trace_exporter.otlp-http"
    host.settings = [
        f'{exporter}.endpoint = "{server.url}/v1/traces"',
        f'{exporter}.protocol = "binary"',
        f'{exporter}.headers.Authorization = "Bearer {agent.token}"',
    ]
    with MockModel([host.shell("echo a"), host.script("nothing()")]) as model:
        host.run(model)

    session = eventually(lambda: project.sessions.filter(steps=2).first())
    assert [(each["tool"], each.get("ok")) for each in calls_of(session)] == [
        ("exec_command", None),
        ("exec", False),
    ]
    assert (session.tokens, session.model) == ((300, 60, 120, 0), host.model_name)
    assert session.cost > 0
