"""Two agents, one file."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from monitor.models import Overlap
from tests.support.events import END, edit, shell, start

HERE = {"cwd": "/src/shop", "machine": "laptop"}
CART = edit("cart.py", "a", "b")


@pytest.fixture
def second(agent):
    """What a second session is told by its peers, after a first has edited the cart."""
    agent.send(start(**HERE), CART, session="first")

    def told(*events, **where):
        sent = agent.send(start(**HERE | where), *events, session="second")
        return [each["text"] for each in sent["inject"] if each["source"] == "peer"]

    return told


def test_the_later_session_is_told_once(second):
    assert second(edit("tax.py", "a", "b")) == []
    [text] = second(edit("/src/shop/cart.py", "c", "d"))
    assert "cart.py" in text
    assert second(edit("cart.py", "e", "f")) == []


@pytest.mark.parametrize("where", [{"cwd": "/src/shop-fix"}, {"machine": "server"}])
def test_in_another_checkout_only_the_console_knows(second, where):
    assert second(CART, **where) == []
    assert Overlap.objects.get().kind == "elsewhere"


@pytest.mark.parametrize("last", [END, shell("git commit -am x", "[main 1a2b3c4] Round")])
def test_work_that_is_over_or_committed_is_in_no_danger(agent, second, last):
    agent.send(last, session="first")
    assert second(CART, shell("git reset --hard")) == []


def test_a_subagent_shares_the_checkout_on_purpose(second):
    assert second(CART, parent="first") == []


@pytest.mark.parametrize(
    ("command", "notices"),
    [
        ("git stash pop", 1),
        ("git reset --hard HEAD~1", 1),
        ("git switch main", 1),
        ("git checkout main", 1),
        ("git checkout -b fix", 1),
        ("git stash list", 0),
        ("git checkout -- tax.py", 0),
        ("cd /src/other && git reset --hard", 0),
        ("cd ../other && git reset --hard", 0),
        ("git -C ../other reset --hard", 0),
    ],
)
def test_git_commands_that_move_the_others_work(second, command, notices):
    assert len(second(shell(command))) == notices


def test_git_says_when_nothing_moved(second):
    restored = shell("git checkout tax.py", "Updated 1 path from the index")
    assert second(restored, shell("git switch main", "Already on 'main'")) == []


def test_a_file_that_a_whole_fleet_edits_costs_an_edit_no_more_for_that(agent):
    def statements(session, event):
        with CaptureQueriesContext(connection) as queries:
            agent.send(event, session=session)
        return len(queries)

    first_edits = []
    for number in range(15):
        agent.send(start(cwd=f"/src/{number}"), session=str(number))
        first_edits.append(statements(str(number), CART))
    assert first_edits[-1] == first_edits[1]
    assert statements("14", edit("cart.py", "c", "d")) == first_edits[0]
