"""The past week's digest, for the alert targets that take it."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from cogneti_web.digest import digest_of
from cogneti_web.digest.reports import TOP_FINDINGS, as_lines
from monitor.alerts import alert_raise
from monitor.models import AlertKind, AlertTarget, Project

DAYS = 7


def digests_send() -> None:
    """Once in a calendar week, and not after a week with no sessions."""
    today = timezone.now().date()
    monday = today - timedelta(today.weekday())
    targets = AlertTarget.objects.filter(kinds__contains=[AlertKind.DIGEST], owner="")
    for project in Project.objects.filter(pk__in=targets.values("project")):
        earlier = project.alerts.filter(kind=AlertKind.DIGEST)
        if earlier.filter(created_at__date__gte=monday).exists():
            continue
        digest = digest_of(project, since=today - timedelta(DAYS))
        if digest.period.session_count:
            with transaction.atomic():
                earlier.delete()  # Retention goes by an alert's session, and this has none.
                alert_raise(
                    project=project,
                    kind=AlertKind.DIGEST,
                    episode=str(monday),
                    text="\n".join(as_lines(digest, top=TOP_FINDINGS)),
                    path=f"{reverse('digest', args=[project.pk])}?days={DAYS}",
                )
