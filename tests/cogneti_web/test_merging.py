"""Outcomes from git, in a real repository."""

from unittest.mock import Mock

import pytest

from cogneti_web.merging import commits_judge
from cogneti_web.merging.mainline import Mainline
from memory.facts.checking.deadline import OutOfTimeError
from monitor.models import Commit, Session
from tests.support.events import END, call, shell, start
from tests.support.hosts import git, git_repository


class Shop:
    """A repository, and the session that works on its branch `fix`."""

    def __init__(self, folder, project, agent):
        self.folder, self.project, self.agent = git_repository(folder), project, agent
        project.repo = str(folder)
        self.git("switch", "-qc", "main")
        self.write("README.md", "Shop")
        self.git("commit", "-m", "Open the shop")
        self.git("switch", "-qc", "fix")
        agent.send(start(cwd=str(folder), branch="fix"))

    def git(self, *args):
        return git(self.folder, *args)

    def write(self, name, text):
        (self.folder / name).write_text(f"{text}\n")
        self.git("add", name)

    def agent_commits(self, name, subject):
        self.write(name, f"# {subject}")
        wrote = call("Write", {"file_path": name, "content": subject})
        self.agent.send(wrote, shell("git commit", self.git("commit", "-m", subject)))

    def main_moves_on(self):
        self.git("switch", "-q", "main")
        self.write("README.md", "The shop")
        self.git("commit", "-m", "Reword")

    def squash(self, message, *, forget=True):
        self.git("merge", "-q", "--squash", "fix")
        self.git("commit", "-m", message)
        if forget:  # As on a server, which never sees a deleted branch.
            self.git("branch", "-qD", "fix")
            self.git("reflog", "expire", "--expire=now", "--all")
            self.git("prune")

    def outcome(self):
        self.agent.send(END)
        commits_judge(project=self.project, seconds=60)
        return Session.objects.get().outcome


@pytest.fixture
def shop(tmp_path, project, agent):
    shop = Shop(tmp_path / "shop", project, agent)
    shop.agent_commits("cart.py", "Round the total")
    shop.agent_commits("tax.py", "Fix lint")
    return shop


def test_work_that_is_not_merged_is_unknown_though_the_clone_stands_on_it(shop):
    assert shop.outcome() == ""


def test_a_merge_succeeds_until_it_is_reverted_and_again_when_that_is(shop, api):
    shop.main_moves_on()
    shop.git("merge", "-q", "--no-edit", "fix")
    assert shop.outcome() == "success"
    shop.git("revert", "--no-edit", "-m1", "HEAD")
    assert shop.outcome() == "failure"
    assert {each["fate"] for each in api.get("/sessions/s1/changes")["commits"]} == {"reverted"}
    shop.git("revert", "--no-edit", "HEAD")
    assert shop.outcome() == "success"


def test_a_rebase_is_followed(shop):
    shop.main_moves_on()
    shop.git("cherry-pick", "main..fix")
    assert shop.outcome() == "success"


@pytest.mark.parametrize(
    ("message", "forget"),
    [("Cart\n\n* Round the total\n* Fix lint", True), ("Cart (#7)", True), ("Cart", False)],
    ids=["by its list", "by its number", "by its lines"],
)
def test_a_squash_is_followed_and_so_is_its_revert(shop, message, forget):
    shop.agent.send(shell("gh pr create", "https://github.com/acme/shop/pull/7"))
    shop.main_moves_on()
    shop.squash(message, forget=forget)
    assert shop.outcome() == "success"
    shop.git("revert", "--no-edit", "HEAD")
    assert shop.outcome() == "failure"


def test_a_common_subject_on_other_work_proves_nothing(shop):
    shop.main_moves_on()
    shop.write("other.py", "other")
    shop.git("commit", "-m", "Other work\n\n* Fix lint")
    assert shop.outcome() == ""


def test_a_session_may_take_back_its_own_commit(shop):
    shop.agent.send(shell("git revert HEAD", shop.git("revert", "--no-edit", "HEAD")))
    shop.git("branch", "-f", "main")
    assert shop.outcome() == "success"


def test_anyone_elses_word_outranks_gits(shop, client, viewer):
    shop.git("branch", "-f", "main")
    shop.outcome()
    client.force_login(viewer)
    assert "Merged" in client.get("/").text
    shop.agent.send(END | {"outcome": "failure"})
    assert shop.outcome() == "failure"
    assert "Merged" not in client.get("/").text


def test_a_commit_whose_fate_stays_costs_no_query(shop, django_assert_max_num_queries):
    for number in range(8):
        shop.agent_commits(f"{number}.py", f"Add part {number}")
    shop.outcome()
    shop.main_moves_on()
    with django_assert_max_num_queries(6):
        commits_judge(project=shop.project, seconds=60)
    [position] = set(Commit.objects.values_list("judged_at", flat=True))
    assert shop.git("rev-parse", "main").startswith(position)


def test_a_run_that_is_out_of_time_keeps_what_it_judged(shop, monkeypatch):
    monkeypatch.setattr(Mainline, "carriers", Mock(side_effect=[set(), OutOfTimeError()]))
    shop.outcome()
    assert Commit.objects.get(judged_at="").subject == "Fix lint"
