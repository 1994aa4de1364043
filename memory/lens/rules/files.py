"""Reads any version of `metacognition.json` as version 1 records."""

import json
import math
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from memory.lens.rules import strength
from memory.lens.rules.kinds import EntryKind, Stage, kind_named
from memory.lens.rules.records import Document, GraphRecord, Record
from memory.text import fold
from memory.text.cleaning import clean
from monitor.lib import limits
from monitor.lib.errors import CognetiError
from monitor.lib.files import read_bounded

_TIMES = {"time", "created", "last_touched", "last_reinforced", "strength_at", "dormant_at"}
_YEARS = range(1970, 9000)
_GRAPH_CAP = 3.0


def read_file(path: Path, zone: tzinfo | None) -> list[Record]:
    """Times with no zone are in `zone`. One bad entry fails the whole file."""
    content = read_bounded(path, limits.BODY_BYTES)
    try:
        data = json.loads(content, object_hook=partial(_tidy, zone=zone))
        document = msgspec.convert(data, Document, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise CognetiError(f"{path} is not a metacognition file: {_wording(error)}") from error
    records = []
    for number, raw in enumerate(document.entries, 1):
        try:
            records.append(_record(raw, document.version))
        except (ValueError, msgspec.ValidationError, CognetiError) as error:
            raise CognetiError(f"{path}, entry {number}: {_wording(error)}") from error
    _join(document, {record.id: record for record in records})
    return records


def flattened(evidence: list[Any]) -> Iterator[str]:
    pending = evidence[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item[::-1]
        elif item is not None:
            yield (
                item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, default=str)
            )


def _tidy(fields: dict[str, Any], zone: tzinfo | None) -> dict[str, Any]:
    tidied = {name.lower(): value for name, value in fields.items() if value not in (None, "")}
    for name in _TIMES & tidied.keys():
        try:
            time = datetime.fromisoformat(tidied[name].strip().upper().replace("/", "-"))
        except (AttributeError, ValueError):
            time = None
        if time is None or time.year not in _YEARS:
            found = ascii(tidied[name])[:60]
            raise ValueError(f"`{name}` must be a time such as 2026-01-31T09:30:00, not {found}")
        tidied[name] = time.replace(tzinfo=time.tzinfo or zone)
    return tidied


def _record(raw: dict[str, Any], version: float) -> Record:
    if "content" not in raw and (version >= 2 or "text" in raw):
        record = _from_graph(msgspec.convert(raw, GraphRecord, strict=False))
    else:
        record = msgspec.convert(raw, Record, strict=False)
        _undo_decay(record)
    record.type = kind_named(record.type)
    record.content = clean(record.content, "content")
    record.evidence = [clean(e, "evidence") for e in flattened(record.evidence) if e.strip()]
    if record.type == EntryKind.CURIOSITY:
        stage = fold(record.lifecycle) or Stage.BORN
        if stage not in list(Stage):
            raise CognetiError(f"{stage[:40]!r} is no stage; the stages are: {', '.join(Stage)}")
        record.lifecycle = Stage.RESOLVED if record.resolved and not record.cogneti else stage
    else:
        record.lifecycle = ""
    return record


def _from_graph(entry: GraphRecord) -> Record:
    # Its scale starts at 1 and ends at 3. Ours starts at the default and ends at 1.
    above = max(min(entry.strength, _GRAPH_CAP) - 1, 0) / (_GRAPH_CAP - 1)
    return Record(
        id=entry.id,
        type=entry.type,
        content=entry.text,
        strength=strength.DEFAULT * min(entry.strength, 1) + (1 - strength.DEFAULT) * above,
        reinforcements=entry.reinforcements,
        created=entry.created,
        last_touched=entry.last_reinforced,
        lifecycle=entry.curiosity_stage,
    )


def _undo_decay(record: Record) -> None:
    """Version 1 stores a strength that has already decayed. It must not pay for that time twice."""
    weakened = any(each.direction < 0 for each in record.feedback)
    if record.cogneti or weakened or not (record.strength and record.confidence):
        return
    if record.last_touched and record.strength < record.confidence:
        halvings = min(math.log2(record.confidence / record.strength), 10)
        days = 7 * (1 + 0.3 * min(record.reinforcements, 100)) * halvings
        record.strength_at = record.last_touched + strength.DAY * days


def _join(document: Document, by_id: dict[str, Record]) -> None:
    for edge in document.edges:
        if edge.source in by_id:
            by_id[edge.source].trace.append(edge.target)
    for item in document.feedback_log:
        for record in filter(None, map(by_id.get, item.entry_ids)):
            # The log and the entry each hold a copy, stamped a moment apart.
            if (item.direction, item.context) not in {
                (f.direction, f.context) for f in record.feedback
            }:
                record.feedback.append(item)


def _wording(error: Exception) -> str:
    return str(error).replace("`$.", "`")[:200]
