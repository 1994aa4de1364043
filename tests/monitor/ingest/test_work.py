"""What a session changed: files, commits, pull requests and checks."""

from datetime import timedelta

import pytest
from django.utils import timezone

from monitor.ingest.recounting import sessions_recount
from monitor.models import Commit, FileChange, Session, Spend
from tests.support.events import call, edit, shell, start, usage

IN_SHOP = start(cwd="/src/shop", branch="main")
COMMITTED = "[fix/cart 1a2b3c4] Round the total\n 1 file changed, 1 insertion(+)"
PATCH = """*** Begin Patch
*** Update File: src/cart total.py
@@
 def total():
-    return 1
+    return 2
+    # rounded
*** Add File: docs/cart.md
+# Cart
*** End Patch"""


def write(path, content):
    return call("Write", {"file_path": path, "content": content}, "Written.")


@pytest.fixture
def changes(agent, api):
    def after(*events):
        agent.send(IN_SHOP, *events)
        return api.get("/sessions/s1/changes")

    return after


def files(changes):
    return {each["path"]: (each["added"], each["removed"]) for each in changes["files"]}


def test_only_the_lines_that_differ_count_and_edits_of_a_file_add_up(changes):
    first = edit("/src/shop/cart.py", "a\nb\nc", "a\nB\nB2\nc")
    found = changes(first, edit("cart.py", "x\ny", "x"), write("/src/shop/new.py", "1\n2\n"))
    assert files(found) == {"cart.py": (2, 2), "new.py": (2, 0)}


def test_a_patch_counts_for_each_of_its_files(changes):
    found = changes(call("apply_patch", {"input": PATCH}, "Done."))
    assert files(found) == {"src/cart total.py": (2, 1), "docs/cart.md": (1, 0)}


def test_a_file_too_long_to_store_is_counted_whole(changes):
    assert files(changes(write("big.py", "x = 1\n" * 9000))) == {"big.py": (9000, 0)}


def test_edits_that_failed_never_ran_or_lie_in_scratch_change_nothing(changes):
    failed = edit("cart.py", "a", "b") | {"ok": False, "output": "String not found"}
    cancelled = edit("tax.py", "a", "b") | {"status": "cancelled"}
    assert files(changes(failed, cancelled, write("/tmp/probe.py", "1"))) == {}


def test_a_subagents_changes_are_its_parents_too(agent, changes):
    agent.send(start(cwd="/src/shop", parent="s1"), edit("cart.py", "a", "b"), session="child")
    assert files(changes(edit("cart.py", "c", "d"))) == {"cart.py": (2, 2)}


@pytest.mark.parametrize(
    ("event", "commits"),
    [
        (shell("git commit -am x", COMMITTED), [("1a2b3c4", "Round the total")]),
        (shell("git commit -am x && git push", COMMITTED, False), [("1a2b3c4", "Round the total")]),
        (shell("git commit -qm 'Round it'"), [("", "Round it")]),
        (shell("git commit -m 'Round it'", "nothing to commit, working tree clean"), []),
        (shell("git commit -m 'Round it'", "husky - pre-commit failed", False), []),
        (shell("cat notes.txt", COMMITTED), []),
        (shell("git commit -m Tax | tail -1", "husky - pre-commit script failed (code 2)"), []),
        (shell("git commit -qm Tax", "Checked 3 files, 0 errors"), [("", "Tax")]),
        (shell("git commit -qm 'An error' && git log -1", "    An error"), [("", "An error")]),
    ],
)
def test_a_commit_needs_a_call_that_made_it(changes, event, commits):
    assert [(each["sha"], each["subject"]) for each in changes(event)["commits"]] == commits


def test_a_pull_request_is_one_that_it_opened(changes):
    url = "https://github.com/acme/shop/pull/"
    found = changes(shell("gh pr view 3", f"{url}3"), shell("gh pr create --fill", f"{url}4"))
    assert found["pull_requests"] == [f"{url}4"]


def test_each_check_shows_its_last_result_and_whether_code_changed_since(changes):
    found = changes(
        shell("pytest", "1 failed", False),
        shell("ruff check", "All checks passed!"),
        edit("cart.py", "a", "b"),
        shell("pytest", "1 passed"),
        shell("which ruff && ruff version && pytest --help", "/usr/bin/ruff"),
        edit("README.md", "a", "b"),
        shell("curl http://localhost:3000/auth/test-login", "{}"),
    )
    assert found["checks"] == [
        {"command": "pytest", "step": 4, "passed": True, "is_outdated": False},
        {"command": "ruff check", "step": 2, "passed": True, "is_outdated": True},
    ]


def reply(minutes_ago, **tokens):
    time = (timezone.now() - timedelta(minutes=minutes_ago)).isoformat()
    return usage(0, model="claude-sonnet-4-5", time=time, **tokens)


def test_only_a_cache_rewritten_after_a_pause_counts_as_expired(agent):
    agent.send(reply(30, cache_write_tokens=100_000), reply(29, cache_write_tokens=100_000))
    assert Spend.objects.get().expired_cache_cost == 0
    agent.send(reply(10, cache_write_tokens=110_000))
    assert sum(each.expired_cache_cost for each in Spend.objects.all()) == pytest.approx(0.375)
    assert Session.objects.get().peak_context == 110_000


def test_a_session_stored_by_an_earlier_release_is_counted_from_its_events(changes, api):
    work = [edit("cart.py", "a", "b"), shell("git commit -am x", COMMITTED), shell("pytest", "ok")]
    before = changes(*work, reply(1, cache_write_tokens=9000)), api.get("/sessions/s1")
    FileChange.objects.all().delete()
    Commit.objects.all().delete()
    Session.objects.update(needs_recount=True, lines_added=0, checks=[], peak_context=None)
    sessions_recount()
    assert (api.get("/sessions/s1/changes"), api.get("/sessions/s1")) == before
