from django.db import models

from monitor.models.projects import Project
from monitor.models.sessions import Session


class AuditEntry(models.Model):
    """Who changed or decided what. Names are copied, so that an entry outlives what it names."""

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    # The session whose words it may repeat, so that deleting the session can take them out.
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    actor = models.CharField(max_length=250)
    action = models.CharField(max_length=100)
    subject = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.subject}"
