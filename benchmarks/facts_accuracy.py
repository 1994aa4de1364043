"""Verdicts on labelled facts: `python -m benchmarks.facts_accuracy TREES [SET]`.

TREES holds a folder for each source tree. `tuning` is about httpx 0.29 (as `httpx/httpx/`), pacote
from npm 11.19, cobra 1.6.1, env_logger 0.9.3 and java.logging from JDK 25. `held_out` and
`overclaims` are about uvicorn 0.58 (as `uvicorn/uvicorn/`), make-fetch-happen from npm 11.19,
gin 1.8.1, reqwest 0.11.13 and jdk.httpserver from JDK 25. The first two sets both shaped the rules.
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import django

from benchmarks.facts_corpus import labelled, repository_of
from memory.facts.checking.anchors import parse_anchors
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.git import Git
from memory.facts.checking.verdicts import judge
from memory.facts.prose.claims import claim_of

LABELS = ("true", "contradicted", "trap", "overclaim", "silent")
STATUSES = ("VERIFIED", "ACTIVE", "REFUTED")


def verdicts(facts, trees, scratch):
    from memory.facts.repository.index import Index

    deadline, snapshots = Deadline(3600), {}
    for name in {fact.tree for fact in facts}:
        repo = repository_of(trees / name, scratch)
        snapshots[name] = Index(Git(repo.path), scratch / "index").snapshot(repo.head, deadline)
    for fact in facts:
        for mode, anchors in {"typed": fact.anchors, "prose": []}.items():
            if anchors or mode == "prose":
                claim = claim_of(fact.text, parse_anchors(anchors))
                verdict = judge(claim, snapshots[fact.tree], deadline)
                if (mode, fact.label) == ("typed", "overclaim"):
                    assert all(each.result == "holds" for each in verdict.findings), fact.text
                yield mode, fact, verdict.status


def main(trees, name="tuning"):
    counts, facts = Counter(), labelled(name)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(COGNETI_HOME=scratch, DJANGO_SETTINGS_MODULE="cogneti_web.settings")
        django.setup()
        for mode, fact, status in verdicts(facts, Path(trees), Path(scratch)):
            counts[mode, fact.label, status] += 1
            harmful = status == ("REFUTED" if not fact.is_false else "VERIFIED")
            if harmful or (fact.label, status) == ("silent", "VERIFIED"):
                print(f"wrong: {mode}, {fact.label}, {status}: {fact.text}")
    print(f"{len(facts)} facts{'':12}", *(f"{status:>9}" for status in STATUSES))
    for mode in ("typed", "prose"):
        for label in LABELS:
            print(f"{mode} {label:15}", *(f"{counts[mode, label, each]:9}" for each in STATUSES))


if __name__ == "__main__":
    main(*sys.argv[1:])
