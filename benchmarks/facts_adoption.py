"""False facts that scripted readers adopt: `python -m benchmarks.facts_adoption TREES [SET]`.

Each reader loads the memory and decides every labelled claim once. The memory-first reader believes
what it is given. The code-first reader first searches the tree for the claim's names, as an agent
does with grep. Where retraction is allowed, one code-first reader has been there before, and has
retracted what its search disproved. Silent facts have no truth, so they count only as context.
"""

import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from benchmarks.facts_corpus import labelled, repository_of
from benchmarks.harness import database

DESIGNS = ("add-only", "retraction", "verify-on-read, prose", "verify-on-read, typed")


def grep_agrees(fact, code):
    names = ((each["value"].split("/")[-1].split(".")[-1], each) for each in fact.anchors)
    return all((name.lower() in code) != anchor["absent"] for name, anchor in names)


def code_of(repo):
    paths = repo.git("ls-files").splitlines()
    texts = ((repo.path / path).read_text(errors="replace") for path in paths)
    return "\n".join([*paths, *texts]).lower()


def load(design, facts, repo, code):
    """The texts that a reader is given, each with its status, and their size in characters."""
    from memory.changelog import Author
    from memory.facts.checking.anchors import parse_anchors
    from memory.facts.editing.retracting import fact_retract
    from memory.facts.editing.writing import Draft, fact_store
    from memory.facts.history.changes import changing
    from memory.facts.reading import Reader, candidates, facts_read
    from memory.facts.reading.presenting import listing
    from memory.facts.verification.following import repository_follow
    from monitor.accounts.projects import project_create

    verifies, author = design.startswith("verify"), Author("agent")
    name = f"{repo.path.name} {DESIGNS.index(design)}"
    project = project_create(name=name, repo=str(repo.path) if verifies else "")
    with changing(project):
        stored = []
        for each in facts:
            draft = Draft(each.text, parse_anchors(each.anchors if "typed" in design else []))
            stored.append(fact_store(project=project, draft=draft, author=author).fact)
        for each, fact in zip(facts, stored, strict=True):
            if design != "add-only" and not grep_agrees(each, code):
                fact_retract(fact=fact, reason="A search disproves it.", author=author)
    repository_follow(project)
    reading = facts_read(Reader(project), candidates(project), limit=len(facts))
    return {fact.text: fact.status for fact in reading.facts}, len(listing(reading))


def main(trees, name="held_out"):
    facts, totals = labelled(name), {design: Counter() for design in DESIGNS}
    with tempfile.TemporaryDirectory() as scratch, database():
        for tree, group in groupby(facts, key=lambda fact: fact.tree):
            own, repo = list(group), repository_of(Path(trees, tree), scratch)
            code = code_of(repo)
            for design, total in totals.items():
                given, characters = load(design, own, repo, code)
                false = [each for each in own if each.is_false and each.text in given]
                total.update(
                    memory_first=len(false),
                    code_first=sum(grep_agrees(each, code) for each in false),
                    as_verified=sum(given[each.text] == "VERIFIED" for each in false),
                    true_kept=sum(each.label == "true" and each.text in given for each in own),
                    tokens=characters // 4,
                )
    true = sum(fact.label == "true" for fact in facts)
    print(f"{sum(fact.is_false for fact in facts)} false facts and {true} true ones")
    for design, total in totals.items():
        print(f"{design:22}", *(f"{key} {count:<5}" for key, count in total.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
