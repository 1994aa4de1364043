"""The labelled facts, and their source trees as git repositories."""

import shutil
from pathlib import Path
from typing import NamedTuple

LABELLED = Path(__file__).with_name("facts_labelled")


class Labelled(NamedTuple):
    tree: str
    label: str
    text: str
    anchors: list

    @property
    def is_false(self):
        return self.label in ("contradicted", "trap", "overclaim")


def labelled(name):
    facts, tree = [], ""
    for line in (LABELLED / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            tree = line.strip("[]")
        elif not line.startswith("#"):
            label, text, *typed = line.split(" | ")
            anchors = [_anchor(each) for listed in typed for each in listed.split("; ")]
            facts.append(Labelled(tree, label, text, anchors))
    return facts


def repository_of(tree, scratch):
    from tests.memory.facts.repos import Repo

    copy = Path(scratch, tree.name)
    shutil.copytree(tree, copy, ignore=shutil.ignore_patterns("__pycache__", ".git"))
    return Repo.create(copy, {})


def _anchor(written):
    subject, _, scope = written.removeprefix("no ").partition(" @ ")
    kind, value = subject.split(" ", 1)
    return {"kind": kind, "value": value, "in": scope, "absent": written.startswith("no ")}
