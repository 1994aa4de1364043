"""Verdicts on files in memory, by the real parsers."""

from memory.facts.checking.anchors import parse_anchors
from memory.facts.checking.deadline import Deadline
from memory.facts.checking.snapshot import Entry, Snapshot
from memory.facts.checking.verdicts import check, judge
from memory.facts.code.formats import format_of
from memory.facts.code.reading import outline_of
from memory.facts.prose.claims import claim_of


def snapshot_of(files):
    def load(entries, deadline):
        for path in entries:
            content = files[path] if isinstance(files[path], bytes) else files[path].encode()
            yield path, outline_of(content, format_of(path))

    return Snapshot("commit", {path: Entry("blob", 1) for path in files}, load)


def finding(files, kind, value, scope="", absent=False):
    [anchor] = parse_anchors([{"kind": kind, "value": value, "in": scope, "absent": absent}])
    return check(anchor, snapshot_of(files), Deadline(30))


def status(files, text, *anchors):
    return judge(claim_of(text, parse_anchors(anchors)), snapshot_of(files), Deadline(30)).status
