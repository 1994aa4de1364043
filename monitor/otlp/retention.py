"""A trace names its sessions, so it goes when they are deleted."""

from collections.abc import Iterable
from typing import Any

import msgspec
from django.db.models import BinaryField, Func, IntegerField, Q, QuerySet, Value
from django.dispatch import receiver

from monitor.models import Project
from monitor.otlp.models import Trace
from monitor.sessions import signals


@receiver(signals.sessions_pre_lock)
def forget_traces(project: Project, keys: Iterable[str], **_: Any) -> None:
    """Receiving spans locks traces before sessions, so deleting keeps to that order."""
    for key in keys:
        _traces_naming(project, key).delete()


def _traces_naming(project: Project, key: str) -> QuerySet[Trace]:
    packed = Value(msgspec.msgpack.encode(key), BinaryField())
    position = Func(
        packed, "packed_nodes", function="position", arg_joiner=" IN ", output_field=IntegerField()
    )
    traces = Trace.objects.filter(project=project).alias(position=position)
    return traces.filter(Q(position__gt=0) | Q(key=key))
