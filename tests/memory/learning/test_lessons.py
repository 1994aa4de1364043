import pytest
from django.utils import timezone

from memory.lens.models import Change, Entry
from tests.support.events import INTERRUPT, approval, call, edit, prompt, shell, start

FLAKY = shell("go test ./...", "--- FAIL: TestCheckout (0.1s)\nFAIL", ok=False)
PASSING = shell("go test ./...", "ok")


def rejected(command, words):
    return approval("denied", command) | {"text": words}


def test_a_reason_given_twice_for_one_call_becomes_a_lesson(history, learn, accept, agent):
    history(rejected("git push", "rebase on main first"))
    history(rejected("git push", "what does the linter say?"))
    history(rejected("make deploy", "pull and rebase first"))
    assert learn() == []
    history(*(prompt(f"Add page {number}") for number in range(40)))
    history(rejected("git push -u origin fix", "no, rebase first"))

    (found,) = learn()
    assert (found["kind"], set(found["sessions"])) == ("lesson", {"old-0", "old-4"})
    accept(found)
    assert "Before 'git push'" in agent.told(start())[0]


def test_the_same_correction_in_old_imported_sessions_becomes_a_lesson(history, learn):
    history(INTERRUPT, prompt("use the logging package instead of print"), sessions=3)
    assert [each["text"] for each in learn()] == ["use the logging package instead of print"]


@pytest.mark.parametrize(
    ("events", "kinds"),
    [
        ([rejected("git push", "no, rebase on main first")], ["lesson"]),
        ([rejected("npm install", "no, use pnpm not npm")], ["rule"]),
        ([edit("a.go", "1", "2"), prompt("Don't use mocks, use the real database")], ["lesson"]),
        ([prompt("Don't change any file, only review the branch")], []),
    ],
)
def test_what_people_keep_saying_makes_at_most_one_proposal(history, learn, events, kinds):
    history(*events, sessions=3)
    assert [each["kind"] for each in learn()] == kinds


def test_no_lesson_contradicts_a_rule(history, learn):
    history(rejected("make test", "no, too slow"), sessions=2)
    assert [each["kind"] for each in learn()] == ["lesson"]
    history(prompt("Always run make test before you commit"), shell("make test"), sessions=2)
    assert [each["kind"] for each in learn()] == ["rule"]


@pytest.mark.parametrize(
    ("again", "questions"),
    [("pytest test_a.py::test_pay", 1), ("pytest test_b.py", 0), ("pytest -k 'not test_pay'", 0)],
)
def test_a_test_is_flaky_only_if_the_second_run_held_it(history, learn, again, questions):
    failing = shell("pytest tests", "FAILED test_a.py::test_pay - assert 0\n1 failed", ok=False)
    history(edit("a.py", "1", "2"), failing, shell(again, "1 passed"), sessions=3)
    assert len(learn()) == questions


def test_a_test_that_passes_outside_the_sandbox_is_not_flaky(history, learn):
    unconfined = call("bash", FLAKY["args"] | {"sandbox_permissions": "require_escalated"}, "ok")
    history(edit("a.go", "1", "2"), FLAKY, unconfined, sessions=3)
    assert learn() == []


def test_words_with_a_rejection_weaken_only_the_entries_that_they_forbid(agent, api):
    for text in ("Stash before a rebase", "Pull and rebase first"):
        api.post("/lens/entries", {"kind": "perception", "text": text})
    agent.send(start())
    agent.send(rejected("git stash", "do not stash anything"), rejected("git push", "pull first"))
    assert [round(each.strength, 2) for each in Entry.objects.order_by("pk")] == [0.45, 0.7]


def test_a_flaky_test_is_a_question_until_it_stops(history, learn, accept):
    history(FLAKY, PASSING, sessions=3)
    (found,) = learn()
    assert found["text"] == "Why does `go test` keep failing on “TestCheckout”?"
    accept(found)

    history(FLAKY, PASSING, since=timezone.now())
    assert learn() == learn() == []
    curiosity = Entry.objects.get(kind="curiosity")
    assert "It passed on a second run" in curiosity.latest_evidence
    assert Change.objects.filter(entry=curiosity, action="evolved").count() == 1

    history(PASSING, sessions=10, since=timezone.now())
    (ending,) = learn()
    accept(ending, text="The clock in TestCheckout is now frozen.")
    curiosity.refresh_from_db()
    assert (curiosity.progress, learn()) == ("resolved", [])


def test_a_failure_that_each_session_caused_or_that_is_over_is_no_question(history, learn):
    history(edit("a.go", "1", "2"), FLAKY, edit("a.go", "2", "3"), PASSING, sessions=3)
    assert learn() == []
    history(FLAKY, PASSING, sessions=3)
    assert len(learn()) == 1
    history(PASSING, sessions=10)
    assert learn() == []
