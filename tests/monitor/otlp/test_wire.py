import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from monitor.lib import limits
from tests.hosts.logs.samples import places
from tests.monitor.otlp.spans import chat, post, request_of, said, story, tool

PROTOBUF = "application/x-protobuf"
GZIP = {"Content-Encoding": "gzip"}


def test_gzipped_json_is_stored_under_its_hex_trace_id(agent, project):
    body = json.dumps(request_of(tool(2, 1, 1, "cut emoji \ud83d\0", trace=0xABC))).encode()
    response = post(agent, gzip.compress(body), "application/json; charset=utf-8", **GZIP)
    assert (response.status_code, response["Content-Type"]) == (200, "application/json")
    session = project.sessions.get()
    assert (session.key, story(session)) == (f"{0xABC:032x}", ["cut emoji \ufffd\ufffd"])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (chat(3, 1, 1, {"gen_ai.usage.input_tokens": "many"}), "gen_ai.usage.input_tokens"),
        (chat(3, 1, 1, {"gen_ai.usage.output_tokens": -5}), "output_tokens"),
        (chat(3, 1, 1, {"session.id": "x" * 201}), "200 characters"),
        (chat(3, 1, 1, spanId=""), "span id"),
    ],
)
def test_a_bad_span_is_reported_and_the_rest_are_stored(agent, project, bad, cause):
    partial = post(agent, request_of(bad, tool(2, 1, 1))).json()["partialSuccess"]
    assert partial["rejectedSpans"] == "1"
    assert cause in partial["errorMessage"]
    assert project.sessions.get().steps == 1


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"{", {}, 400, "not an OTLP"),
        (b"[]", {}, 400, "JSON object"),
        (b"[" * 100_000, {}, 400, "nested"),
        (b'{"resourceSpans": 3}', {}, 400, "resourceSpans"),
        (b"{}", {"content_type": "text/plain"}, 415, "content type"),
        (b"{}", GZIP, 400, "gzip"),
        (gzip.compress(bytes(limits.BODY_BYTES + 1)), GZIP, 413, "16 MiB"),
        (b"{}", {"Authorization": "Bearer wrong"}, 401, "Bearer"),
    ],
    ids=range(8),
)
def test_a_bad_request_is_refused_with_its_cause(agent, body, headers, status, cause):
    response = post(agent, body, **headers)
    assert response.status_code == status
    assert cause in response.json()["message"]


def test_a_protobuf_request_is_refused_in_protobuf(agent):
    response = post(agent, b"\xff\xff", PROTOBUF)
    assert (response.status_code, response["Content-Type"]) == (400, PROTOBUF)
    assert "not an OTLP" in Status.FromString(response.content).message


def test_the_same_trace_in_two_projects_is_two_sessions(agent, api_as, project, other_project):
    for caller in (agent, api_as("agent", other_project)):
        post(caller, request_of(tool(2, 1, 1)))
    assert project.sessions.get().steps == other_project.sessions.get().steps == 1


ODD = [None, True, -1, 10**30, 1e400, "", "\ud800", "[1]", '{"role": []}', [], [None], {}, [[]]]


@settings(
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(data=st.data())
def test_a_value_of_the_wrong_kind_is_never_a_server_error(agent, data):
    trace = data.draw(st.integers(1, 2**64))
    asked = {"gen_ai.input.messages": [said("user", "Go")], "session.id": "run"}
    spans = chat(2, 1, 1, asked, trace=trace), tool(3, 1, 3, trace=trace)
    body = json.loads(json.dumps(request_of(*spans)))
    holder, key = data.draw(st.sampled_from(list(places(body))))
    holder[key] = data.draw(st.sampled_from(ODD))
    assert post(agent, body).status_code in (200, 400)
