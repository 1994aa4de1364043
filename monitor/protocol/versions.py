from typing import Any

from django.db import transaction

from monitor import live
from monitor.accounts import audit
from monitor.lib.errors import ConflictError
from monitor.models import Project
from monitor.oversight.settings import project_update
from monitor.protocol.models import Version
from monitor.protocol.spec import BLANK, Spec


def protocol_current(project_id: int) -> Version:
    """The version in force. A project with none has an unsaved, blank version 0."""
    latest = Version.objects.filter(project=project_id).first()
    return latest or Version(project_id=project_id, number=0, content=BLANK.model_dump())


@transaction.atomic
def protocol_save(
    *, project: Project, spec: Spec, actor: audit.Actor, note: str = "", base: int | None = None
) -> Version:
    """Adds a version unless nothing differs. `base` is the version that an editor started from."""
    project_update(project=project, changes=spec.profile_settings())  # This locks the project.
    current = protocol_current(project.pk)
    if spec == current.spec:
        return current
    if base is not None and base != current.number:
        raise ConflictError(f"Meanwhile, the protocol has changed to version {current.number}.")
    version = project.protocol_versions.create(
        number=current.number + 1,
        content=spec.model_dump(mode="json"),
        author=str(actor),
        note=note,
    )
    audit.record(actor, "saved", version, project=project, detail=note)
    live.changed(project.pk, "protocol")
    return version


@transaction.atomic
def protocol_amend(
    *, project: Project, changes: dict[str, Any], actor: audit.Actor, base: int | None = None
) -> Version:
    """Saves the protocol in force with some settings replaced."""
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    spec = Spec.model_validate(protocol_current(project.pk).content | changes)
    return protocol_save(project=project, spec=spec, actor=actor, base=base)
