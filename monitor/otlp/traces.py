"""Adds a request's spans to their traces, and works out the events that follow from that."""

from collections import defaultdict
from collections.abc import Iterable

from django.utils import timezone

from monitor.models import Project
from monitor.otlp.digest import Digest, session_start
from monitor.otlp.models import Trace
from monitor.otlp.outline import Outline
from monitor.otlp.revising import Revision


def traces_extend(*, project: Project, digests: Iterable[Digest]) -> Revision:
    """The caller must ingest the revision's events in the same transaction."""
    by_trace: defaultdict[str, dict[str, Digest]] = defaultdict(dict)
    for digest in digests:
        by_trace[digest.trace][digest.node.id] = digest
    # Most of a service's traces have nothing to do with an agent, and get no row.
    keys = sorted(key for key, each in by_trace.items() if any(d.matters for d in each.values()))
    fresh = [Trace(project=project, key=key) for key in keys]
    Trace.objects.bulk_create(fresh, ignore_conflicts=True)
    known = Trace.objects.filter(project=project, key__in=list(by_trace))
    traces = list(known.order_by("key").select_for_update())

    revision = Revision()
    for trace in traces:
        _extend(trace, by_trace[trace.key], revision)
    Trace.objects.bulk_update(traces, ["packed_nodes", "updated_at"])
    revision.apply(project)
    return revision


def _extend(trace: Trace, arrived: dict[str, Digest], revision: Revision) -> None:
    earlier = trace.nodes
    seen = {node.id for node in earlier}
    new = [digest for span, digest in arrived.items() if span not in seen]
    trace.nodes = nodes = [*earlier, *(digest.node for digest in new)]
    trace.updated_at = timezone.now()
    outline = Outline(trace.key, nodes)
    before, after = Outline(trace.key, earlier).plan(), outline.plan()

    for key, planned in before.items():
        if after.get(key) != planned:
            revision.moved[planned["session"]][key] = after.get(key, {}).get("session")
            revision.amended[key] = after.get(key, {})
    offered = {key: event for digest in new for key, event in digest.events.items()}
    for key, planned in after.items():
        event = offered.get(key, {}) | planned
        if key not in before and "type" in event:
            revision.added[event["session"]].append({**event, "id": key})

    describing: defaultdict[str, list[Digest]] = defaultdict(list)
    for digest in new:
        describing[outline.sessions[digest.node.id]].append(digest)
    for session in describing.keys() & {planned["session"] for planned in after.values()}:
        revision.added[session].append(session_start(session, describing[session]))
