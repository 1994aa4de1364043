"""Files as outside context: an agent keeps a handle, and reads back only what it needs."""

from datetime import timedelta

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from memory.skills import excerpts
from memory.skills.attempts import TOPIC, session_named
from memory.skills.matching import digest
from memory.skills.models import Artifact
from monitor import live
from monitor.accounts import audit
from monitor.cleaning.redaction import redact
from monitor.cleaning.values import clean_text, storable
from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError
from monitor.models import Project

MAX_LENGTH = 5_000_000
KEPT_UNUSED = timedelta(days=30)


def artifact_store(
    *, project: Project, text: str, name: str = "", author: object = "", session: str | None = None
) -> Artifact:
    """The same text gets the same handle."""
    if not 0 < len(text) <= MAX_LENGTH:
        raise CognetiError(f"`text` must have from 1 to {MAX_LENGTH:,} characters")
    text = redact(storable(text))
    artifact = Artifact(
        project=project,
        handle=f"art_{digest(text)[:12]}",
        name=one_line(clean_text(name), 200),
        text=text,
        characters=len(text),
        lines=excerpts.line_count(text),
        preview=excerpts.preview(text),
        author=str(author),
        session=session_named(project, session),
    )
    Artifact.objects.bulk_create(
        [artifact],
        update_conflicts=True,
        unique_fields=["project", "handle"],
        update_fields=["used_at"],
    )
    live.changed(project.pk, TOPIC)
    return artifact


def artifact_open(*, project: Project, handle: str) -> Artifact:
    artifact = get_object_or_404(Artifact, project=project, handle=storable(handle).strip())
    Artifact.objects.filter(pk=artifact.pk).update(used_at=timezone.now())
    return artifact


@transaction.atomic
def artifact_delete(*, artifact: Artifact, actor: audit.Actor) -> None:
    audit.record(
        actor, "deleted", f"artifact {artifact}", project=artifact.project, session=artifact.session
    )
    artifact.delete()
    live.changed(artifact.project_id, TOPIC)


def artifacts_expire() -> None:
    Artifact.objects.filter(used_at__lt=timezone.now() - KEPT_UNUSED).delete()
