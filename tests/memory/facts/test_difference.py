from hypothesis import given
from hypothesis import strategies as st

from memory.facts.checking.anchors import Anchor, AnchorKind
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.git import Git
from memory.facts.checking.verdicts import Claim, Difference, judge
from tests.memory.facts.judging import snapshot_of
from tests.memory.facts.repos import HTTPX, WITHOUT_HTTPX

PATHS = ["a.py", "A.py", "src/a.py", "src/b.py", "lib/src/a.py"]
PLACES = st.sampled_from([*PATHS, "src", "*.py", "src/*.py", "src.a", "x/a.py"])
TREES = st.dictionaries(st.sampled_from(PATHS), st.sampled_from(["", "import os\n"]))
FLAGS = {"scope": st.just("") | PLACES, "absent": st.booleans(), "guessed": st.booleans()}
ANCHORS = st.builds(Anchor, st.just(AnchorKind.FILE), PLACES, **FLAGS) | st.builds(
    Anchor, st.just(AnchorKind.IMPORT), st.just("os"), **FLAGS
)


@given(TREES, TREES, st.lists(ANCHORS, min_size=8, max_size=8))
def test_a_spared_claim_has_the_same_verdict_at_both_commits(before, after, anchors):
    deadline, snapshots = Deadline(30), (snapshot_of(before), snapshot_of(after))
    difference = Difference([path for path in PATHS if before.get(path) != after.get(path)])
    for claim in (Claim([anchor]) for anchor in anchors):
        first, second = (judge(claim, snapshot, deadline) for snapshot in snapshots)
        assert first == second or not difference.spares(claim, deadline)


def test_a_fact_that_a_commit_left_alone_is_verified_at_that_commit(repo, agent):
    agent.post("/facts", HTTPX)
    agent.post("/facts", {"text": "shop/orders.py defines `Order`"})
    commit = repo.commit(WITHOUT_HTTPX)
    [item] = agent.get("/facts")["items"]
    assert (item["status"], item["evidence"][0]["commit"]) == ("VERIFIED", commit)


def test_changes_are_named_from_the_projects_folder_in_a_larger_repository(repo):
    earlier, later = repo.head, repo.commit({"shop/orders.py": None, "scripts/once.py": ""})
    assert Git(repo.path / "shop").changed(earlier, later, Deadline(30)) == ["orders.py"]
