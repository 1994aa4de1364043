import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cogneti_web import gateway
from memory.lens.models import Entry, Sighting
from memory.lens.rules import replies
from tests.support.events import COMPACTION, STOP, healthy, message, prompt, start


def test_a_project_with_no_entries_says_nothing(agent):
    assert agent.told(start(), prompt("No, wrong"), message("Sorry."), COMPACTION, STOP) == []


@pytest.mark.parametrize("first", [start(), prompt("Read the diff"), *healthy(1)])
def test_the_lens_comes_with_a_sessions_first_reply_and_after_compaction(agent, add, first):
    add("Read the diff")
    [lens] = agent.told(first)
    assert "Read the diff" in lens
    assert agent.told(start(), *healthy(1)) == []
    [again] = agent.told(COMPACTION)
    assert "Read the diff" in again


def test_a_lens_that_had_to_wait_is_current_when_it_goes(agent, add):
    add("Read the diff")
    agent.send(start(), deliver=False)
    add("Profile first")
    [lens] = agent.told(prompt("Hello"))
    assert "Profile first" in lens


def test_an_agent_that_is_named_late_still_gets_its_own_entries(agent, add):
    add("Review slowly", agent="reviewer")
    assert agent.told(*healthy(1)) == []
    assert "Review slowly" in agent.told(start(agent="reviewer"))[0]


def test_an_ordinary_call_costs_the_lens_no_query(agent, add):
    add("Read the diff")
    agent.send(start())
    with CaptureQueriesContext(connection) as queries:
        agent.send(*healthy(1))
    assert not [each for each in queries if "lens_" in each["sql"]]


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Why are Monday builds slower?", "The build is slow, have a look"),
        ("Почему сборка медленная?", "Посмотри медленную сборку"),
        ("为什么构建速度很慢？", "看看构建速度"),
    ],
)
def test_a_prompt_brings_up_what_it_touches_once(agent, add, text, asked):
    add(text, "curiosity")
    add("Keep commits small", "protection")
    agent.send(start())
    assert agent.told(prompt("Rename the settings page")) == []
    [recall] = agent.told(prompt(asked))
    assert (text in recall, "commits" in recall) == (True, False)
    assert agent.told(prompt(asked)) == []


def test_a_prompt_brings_up_what_changed_once(agent, add):
    evolved, resolved = add("Why so slow?", "curiosity"), add("Who owns billing?", "curiosity")
    agent.send(start())
    agent.post(f"/lens/entries/{evolved}/evolve", {"text": "A cold cache"})
    agent.post(f"/lens/entries/{resolved}/resolve", {"text": "Ask the payments team"})
    [recall] = agent.told(prompt("Hello"))
    for part in ("A cold cache", "Apply this: “Ask the payments team”", "Stop asking “Who owns"):
        assert part in recall
    assert agent.told(prompt("Hello")) == []


def test_a_prompt_by_cogneti_triggers_nothing(agent, add, strength):
    key = add("Read the diff")
    agent.send(start())
    add("Profile first")
    assert agent.told(prompt("Wrong. Read the diff.", by="cogneti")) == []
    assert (strength(key), Sighting.objects.count()) == (0.7, 0)


@pytest.mark.parametrize(
    ("reply", "confidences"),
    [
        ("I decided to page by cursor.", [None]),
        ("**Decision:** use Postgres (confidence: 0.6)", [0.6]),
        ("I'll go with Redis. I'm 95% sure.", [0.95]),
        ("I’ve chosen SQLite, but I'm not sure.", [0.5]),
        ("I will definitely use a queue instead of polling.", [0.95]),
        ("Я решил использовать Redis, уверен на 80%.", [0.8]),
        ("我决定使用Redis，有90%的把握。", [0.9]),
        ("Redisを使うことにしました。", [None]),
        ("Have we decided on a name?", []),
        ("I haven't decided yet. If I chose Redis it would cost more.", []),
        ('```\n# I decided to inline this\n```\nThe log says "I chose A".', []),
    ],
)
def test_a_stated_decision_is_read_with_its_confidence(reply, confidences):
    assert [each.confidence for each in replies.decisions(reply)] == confidences


def test_only_a_highly_confident_decision_is_flagged_and_the_agent_asked_to_check(agent):
    assert agent.told(message("I decided to page by cursor.")) == []
    [told] = agent.send(message("I chose Redis for the queue. I am certain."))["inject"]
    assert ("prove it wrong" in told["text"], told["continue"]) == (True, False)
    assert [each.text for each in Entry.objects.to_check()] == ["I chose Redis for the queue."]
    assert Entry.objects.filter(kind="decision", session_key="s1").count() == 2


def test_habits_in_replies_reach_the_lens(agent, add):
    add("Read the diff")
    agent.send(*healthy(1), message("This should work now. Shall I continue?"))
    lens = agent.get("/lens")["text"]
    assert "asking whether to go on in 1; saying that it should work in 1" in lens


def test_a_session_that_is_only_observed_is_sent_no_lens(project, add):
    add("Read the diff")
    gateway.receive(project=project, events=[{"session": "o", **prompt("Hi")}], origin="otlp")
    assert not project.sessions.get().injections.exists()


def test_a_hosts_prompt_corrects_nothing(agent):
    agent.send(prompt("No, that's wrong.", by="host"))
    assert not Sighting.objects.exists()
    agent.send(prompt("No, that's wrong."))
    assert Sighting.objects.exists()
