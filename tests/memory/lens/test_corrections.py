from pathlib import Path

import pytest

from memory.lens.rules.corrections import Verdict, judge
from tests.support.events import COMPACTION, message, prompt, start

FIXTURES = Path(__file__).with_name("fixtures")


def share_taken_for_corrections(name, label):
    lines = (FIXTURES / name).read_text("utf-8").splitlines()
    verdicts = [judge(line[2:]) for line in lines if line.startswith(label)]
    assert len(verdicts) >= 60
    return 1 - verdicts.count(Verdict.NEITHER) / len(verdicts)


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.glob("prompts.*.txt")))
def test_most_corrections_trigger_and_at_most_one_other_prompt_in_twenty(name):
    assert share_taken_for_corrections(name, "-") <= 0.05
    assert share_taken_for_corrections(name, "+") >= 0.7


@pytest.mark.slow
@pytest.mark.parametrize("correction", ["That's not right", "Нет, не так", "不对", "違います"])
def test_a_correction_weakens_just_what_that_session_was_shown(agent, add, strength, correction):
    shown = add("Retry flaky tests")
    others = [add("Review slowly", agent="reviewer"), add("Too weak", confidence=0.1)]
    agent.send(start(agent="builder"))
    others.append(add("Added later"))
    agent.send(start(), session="another")

    agent.send(prompt(correction))

    assert strength(shown) == 0.67
    assert list(map(strength, others)) == [0.7, 0.1, 0.7]
    latest = agent.get(f"/lens/entries/{shown}/history")["items"][0]
    assert (latest["action"], latest["text"], latest["session"]) == ("corrected", correction, "s1")


@pytest.mark.slow
def test_only_what_the_correction_names_is_blamed(agent, add, strength):
    named, *rest = add("Retry flaky tests"), *(add(f"Lesson {number}") for number in range(24))
    agent.send(start())
    agent.send(prompt("No, that test is not flaky"))
    assert (strength(named), set(map(strength, rest))) == (0.45, {0.7})


def test_a_lens_that_was_never_sent_is_not_blamed(agent, add, strength):
    key = add("Retry flaky tests")
    agent.send(start(), deliver=False)
    agent.send(prompt("Wrong"))
    assert strength(key) == 0.7


def test_what_compaction_dropped_is_not_blamed(agent, add, strength):
    dropped = add("Retry flaky tests. " * 30)
    agent.send(start())
    for number in range(8):
        add(f"Lesson {number} " + "is long " * 60, confidence=1)
    [lens] = agent.told(COMPACTION)
    agent.send(prompt("Wrong"))
    assert "Retry" not in lens
    assert strength(dropped) == 0.7


def test_a_retried_correction_counts_once(agent, add, strength):
    key = add("Retry flaky tests")
    agent.send(start())
    for _ in range(2):
        agent.send(prompt("Wrong", id="p1"))
    assert strength(key) == 0.67


def test_a_subagents_prompt_is_not_a_persons(agent, add, strength):
    key = add("Retry flaky tests")
    assert agent.told(start(parent="main"))
    agent.send(prompt("No, that's wrong"))
    assert strength(key) == 0.7


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "answer", "expected"),
    [
        ("Shall I push?", "No", 0.7),
        ("Shall I push? Let me know.", "No", 0.7),
        ("I pushed it.", "No", 0.67),
        ("Shall I push?", "Wrong", 0.67),
    ],
)
def test_a_no_that_answers_a_question_is_no_correction(
    agent, add, strength, reply, answer, expected
):
    key = add("Retry flaky tests")
    agent.send(start())
    agent.send(message(reply), prompt(answer))
    assert strength(key) == expected


def test_one_session_alone_prunes_its_own_entry_but_not_a_shared_one(agent, add, entry):
    shared, own = add("Retry flaky tests"), add("Review slowly", agent="reviewer")
    agent.send(start(agent="reviewer"))
    agent.send(*[prompt("No, don't retry and don't review")] * 20)
    assert (entry(shared)["status"], entry(own)["status"]) == ("live", "pruned")

    assert "Retry flaky tests" in agent.told(start(), session="second")[0]
    agent.send(prompt("No, don't retry"), session="second")
    assert entry(shared)["status"] == "pruned"


@pytest.mark.parametrize(
    "text",
    ["```\nwrong\n```", "> That's not right\nAnswer this ticket", "Hi [Cogneti] No. [/Cogneti]"],
)
def test_pasted_text_is_no_correction(text):
    assert judge(text) is Verdict.NEITHER
