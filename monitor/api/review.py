from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Router

from monitor.api.auth import OPERATORS, TokenRequest
from monitor.api.schemas import Body, ReflectionOut
from monitor.models import Reflection
from monitor.oversight.review import (
    MuteScope,
    reflection_approve,
    reflection_dismiss,
    reflection_disown,
)

router = Router(tags=["review"], auth=OPERATORS)


class Approval(Body):
    text: str | None = None


class Dismissal(Body):
    text: str | None = None  # A note for the audit log.
    mute: MuteScope | None = None


def reflections_of(request: TokenRequest) -> QuerySet[Reflection]:
    own = Reflection.objects.filter(session__project=request.auth.project)
    return own.select_related("injection", "session")


@router.post("/reflections/{int:reflection}/approve", response=ReflectionOut)
def approve(request: TokenRequest, reflection: int, body: Approval = Approval()) -> Reflection:  # noqa: B008
    """Queues a pending reflection, with `text` in place of the proposed one if given."""
    found = get_object_or_404(reflections_of(request), pk=reflection)
    return reflection_approve(reflection=found, actor=request.auth, text=body.text)


@router.post("/reflections/{int:reflection}/dismiss", response=ReflectionOut)
def dismiss(request: TokenRequest, reflection: int, body: Dismissal = Dismissal()) -> Reflection:  # noqa: B008
    """Drops a pending reflection as a false alarm, and may mute its pattern."""
    found = get_object_or_404(reflections_of(request), pk=reflection)
    note = body.text or ""
    return reflection_dismiss(reflection=found, actor=request.auth, mute=body.mute, note=note)


@router.post("/reflections/{int:reflection}/false-alarm", response=ReflectionOut)
def false_alarm(request: TokenRequest, reflection: int) -> Reflection:
    """Counts as a dismissal, also after the reflection has gone out."""
    found = get_object_or_404(reflections_of(request), pk=reflection)
    return reflection_disown(reflection=found, actor=request.auth)
