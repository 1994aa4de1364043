import random
from datetime import timedelta

import pytest
from django.db.models import F, Sum

from memory.lens.models import Sighting
from memory.skills.clusters.recording import sessions_scan
from monitor.otlp import revising, tasks
from monitor.otlp.models import Trace
from tests.monitor.otlp.spans import USAGE, agent_span, chat, said, span, story, tool

NAMED = {"gen_ai.conversation.id": "run"}
ASKED = {"gen_ai.input.messages": [said("user", "Build it")]}
FAILED = {"code": 2}
TWICE = {name: count * 2 for name, count in USAGE.items()}
TRACE = [
    chat(4, 3, 1),  # The provider's span, inside the framework's.
    chat(3, 2, 1),
    tool(5, 2, 3, "first"),
    span(2, 1, 0, 5),
    tool(6, 1, 6, "second"),
    chat(7, 1, 8, {"gen_ai.output.messages": [said("assistant", "Built.")]}),
    agent_span(1, None, 0, 10, NAMED | ASKED | TWICE),
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_spans_give_one_result_in_any_order_and_any_batches(send, project, seed):
    chance, spans = random.Random(seed), TRACE.copy()
    chance.shuffle(spans)
    while spans:
        send(*(spans.pop() for _ in range(chance.randint(1, min(2, len(spans))))))

    session = project.sessions.get()
    assert (session.key, session.steps, session.activity) == ("run", 2, "idle")
    assert story(session) == ["Build it", "first", "second", "Built."]
    assert session.tokens == (200, 40, 80, 0)
    assert session.spends.aggregate(input=Sum("input")) == {"input": 200}


def test_a_batch_that_is_sent_again_adds_nothing_even_after_its_trace_is_forgotten(send, project):
    send(*TRACE)
    stored = project.sessions.get().event_count
    send(*TRACE)
    tasks.traces_forget()
    assert Trace.objects.update(updated_at=F("updated_at") - timedelta(days=3)) == 1
    tasks.traces_forget()
    assert not Trace.objects.exists()
    send(*TRACE)
    assert project.sessions.get().event_count == stored


def test_usage_that_only_the_agent_reports_counts(send, project):
    send(tool(2, 1, 1), agent_span(1, None, 0, 9, TWICE))
    assert project.sessions.get().tokens == (200, 40, 80, 0)


def test_usage_counts_once_when_the_spans_between_are_never_sent(send, project):
    send(chat(3, 2, 1), chat(4, 2, 3), agent_span(1, None, 0, 9, TWICE))
    assert project.sessions.get().tokens == (200, 40, 80, 0)


def test_a_later_turn_joins_its_conversation_once_its_root_names_it(send, project):
    send(*TRACE)
    send(tool(2, 1, 21, "third", trace=2))
    assert project.sessions.count() == 2
    send(agent_span(1, None, 20, 30, NAMED, trace=2))
    assert story(project.sessions.get()) == ["Build it", "first", "second", "Built.", "third"]


def test_a_subagent_with_its_own_conversation_gets_a_session_under_its_parent(send, project):
    scout = {"gen_ai.conversation.id": "scout", "gen_ai.agent.name": "Scout"}
    spans = [tool(2, 1, 1, "own"), tool(4, 3, 4, "delegated"), agent_span(3, 1, 3, 6, scout)]
    for each in [*spans, agent_span(1, None, 0, 9, NAMED)]:
        send(each)
    found = {
        each.key: (each.parent_key, each.agent, story(each)) for each in project.sessions.all()
    }
    assert found == {"run": ("", "", ["own"]), "scout": ("run", "Scout", ["delegated"])}


def test_scoring_again_keeps_what_an_operator_set(send, project):
    send(tool(3, 1, 5, "second", NAMED))
    project.sessions.update(muted=["repeat"], token_budget=5000)
    send(tool(2, 1, 1, "first", NAMED))
    session = project.sessions.get()
    assert (story(session), session.steps) == (["first", "second"], 2)
    assert (session.muted, session.token_budget) == (["repeat"], 5000)


def test_a_late_span_of_a_long_session_goes_to_its_end(send, project):
    send(*(tool(10 + n, 1, 10 + n, str(n), NAMED) for n in range(revising.RESCORED_UP_TO)))
    send(tool(2, 1, 1, "late", NAMED))
    assert story(project.sessions.get())[-1] == "late"


def test_a_long_session_takes_back_repeated_usage_without_being_scored_again(send, project):
    calls = (tool(10 + n, 1, 10 + n, str(n), NAMED) for n in range(revising.RESCORED_UP_TO))
    send(*calls, agent_span(1, None, 0, 900, NAMED | TWICE))
    first = project.sessions.get().events.earliest("seq")
    send(chat(2, 1, 1))
    session = project.sessions.get()
    assert (session.tokens, session.events.earliest("seq")) == ((100, 20, 40, 0), first)


@pytest.mark.parametrize("earlier_turn", [[], TRACE], ids=["renamed", "merged"])
def test_a_correction_is_learnt_once_wherever_its_prompt_moves(send, project, earlier_turn):
    correction = {
        "gen_ai.input.messages": [said("user", "No, that's wrong. I told you to use uv.")]
    }
    send(*earlier_turn)
    send(chat(2, 1, 21, correction, trace=2), tool(4, 1, 25, trace=2))
    send(tool(3, 1, 23, "late", trace=2))
    send(agent_span(1, None, 20, 30, NAMED, trace=2))
    assert Sighting.objects.get().session == project.sessions.get()


def test_late_spans_of_a_failing_session_raise_no_further_alert(send, project):
    send(*TRACE)
    send(*(tool(10 + n, 1, 30 + n, trace=2, status=FAILED) for n in range(30)))
    [alert] = project.alerts.all()
    send(tool(2, 1, 21, trace=2, status=FAILED))
    send(agent_span(1, None, 20, 90, NAMED, trace=2))
    assert list(project.sessions.get().alerts.all()) == [alert]


def test_errors_follow_their_calls_to_new_steps(send, project):
    refused = NAMED | {"gen_ai.tool.call.result": "error: connection refused"}
    for each in (tool(3, 1, 5, "push", refused, status=FAILED), tool(2, 1, 1, "ls", NAMED)):
        send(each)
        sessions_scan(project.sessions.all(), seconds=60)
    assert [error.step for error in project.sessions.get().errors.all()] == [2]


def test_a_session_that_hooks_report_is_never_scored_again(send, agent, project):
    agent.send({"type": "prompt", "text": "Live"}, session="run")
    send(tool(2, 1, 1, "earlier", NAMED))
    assert story(project.sessions.get()) == ["Live", "earlier"]


def test_spans_that_are_each_others_parents_are_still_stored(send, project):
    send(tool(1, 2, 1), chat(2, 3, 3), span(3, 2, 0, 9))
    assert (project.sessions.get().steps, project.sessions.get().tokens) == (1, (100, 20, 40, 0))
