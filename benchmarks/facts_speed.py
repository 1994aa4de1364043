"""What verification adds to a read: `python -m benchmarks.facts_speed`.

The repository is a copy of the installed Django's core. Each fact says where a symbol is defined.
"""

import ast
import gc
import shutil
import statistics
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import django

from benchmarks.facts_corpus import repository_of
from benchmarks.harness import database, medians, report

FACTS, PAGE, COMMITS = 5000, 100, 5
BUDGET_SECONDS = 0.05


def definitions(root):
    for path in sorted(root.rglob("*.py")):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        names = {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        yield from ((str(path.relative_to(root)), name) for name in sorted(names))


def populate(project, repo):
    from django.db import connection

    from memory.facts.checking.anchors import Anchor, AnchorKind
    from memory.facts.checking.verdicts import Claim
    from memory.facts.models import Fact

    facts = []
    for path, name in islice(definitions(repo.path), FACTS):
        fact = Fact(project=project, text=f"`{name}` is defined in {path}", key=str(len(facts)))
        fact.claim = Claim([Anchor(AnchorKind.SYMBOL, name, path)])
        facts.append(fact)
    Fact.objects.bulk_create(facts)
    connection.cursor().execute("ANALYZE")


def timed(action):
    gc.collect()
    started = time.perf_counter()
    return action(), time.perf_counter() - started


def measure(repo):
    from memory.facts.reading import Reader, candidates, facts_read
    from memory.facts.verification.following import repository_follow
    from monitor.accounts.projects import project_create

    project = project_create(name="large", repo=str(repo.path))
    populate(project, repo)
    _, seconds = timed(lambda: repository_follow(project, seconds=3600))
    lines = sum(path.read_bytes().count(b"\n") for path in repo.path.rglob("*.py"))
    verified = project.facts.filter(status="VERIFIED").count()
    print(f"{lines:,} lines, {verified:,} of {FACTS:,} facts verified, in {seconds:.1f} s")

    def checked(limit=PAGE):
        return facts_read(Reader(project), candidates(project), limit=limit).facts

    def plain(limit=PAGE):
        return list(candidates(project)[:limit])

    ok = True
    for limit, rounds in ((PAGE, 40), (FACTS, 3)):
        reads = {"checked": lambda n=limit: checked(n), "plain": lambda n=limit: plain(n)}
        ok &= report(f"warm read of {limit} (s)", *medians(reads, rounds).values(), most=1.5)

    added, wrong, unverified, catching_up = [], 0, 0, []
    for _ in range(COMMITS):
        emptied = checked()[0].claim.anchors[0].scope
        repo.commit({emptied: ""})
        _, baseline = timed(plain)
        facts, seconds = timed(checked)
        added.append(seconds - baseline)
        wrong += sum(f.status == "VERIFIED" and f.claim.anchors[0].scope == emptied for f in facts)
        unverified += sum(fact.status != "VERIFIED" for fact in facts)
        catching_up.append(timed(lambda: repository_follow(project))[1])
    print("added to each first read (ms):", *(round(each * 1000) for each in added))
    print(f"wrongly verified: {wrong}; served as unverified: {unverified} of {PAGE * COMMITS}")
    print(f"a worker catches up in {statistics.median(catching_up):.1f} s")
    median = statistics.median(added)
    return report("added to a first read (s)", median, BUDGET_SECONDS, most=1) and ok and not wrong


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, database():
        tree = Path(scratch, "source", "django")
        ignored = shutil.ignore_patterns("locale", "contrib", "__pycache__")
        shutil.copytree(Path(django.__file__).parent, tree, ignore=ignored)
        sys.exit(not measure(repository_of(tree, scratch)))
