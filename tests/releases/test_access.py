"""What 0.1.0 did not record about tokens, sessions and alerts is found on upgrade."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from monitor.engine.text import quote
from monitor.models import Alert, Project, Token, User
from tests.releases.test_data import RELEASES, unpack
from tests.support.api import Api
from tests.support.events import start


@pytest.mark.django_db(transaction=True)
def test_tokens_get_their_makers_and_sessions_their_senders_and_alerts(tmp_path):
    unpack(RELEASES[0], tmp_path)
    loader = MigrationExecutor(connection).loader
    old = loader.project_state([*loader.applied_migrations.keys() & loader.graph.nodes.keys()]).apps

    def rows(name):
        return old.get_model("monitor", name).objects

    project = rows("Project").get()
    for name, role, is_active in ("stays", "operator", True), ("left", "operator", False):
        rows("User").create(username=name, role=role, is_active=is_active, all_projects=True)
        for kind in ("operator", "viewer"):
            token = project.tokens.create(name=f"{name} {kind}", role=kind, digest=name + kind)
            made = {"actor": name, "action": "created", "detail": f"role: {kind}"}
            rows("AuditEntry").create(project=project, subject=f"token {token.name}", **made)
    rows("Session").update(machine="laptop", user="zoe", title="")
    first, second = rows("Session").order_by("pk")[:2]
    text = f"{quote(first.key, 60)} and {quote(second.key, 60)} are silent."
    alert = project.alerts.create(session=first, kind="silent", text=text, path="/?activity=silent")
    call_command("migrate", verbosity=0)

    tokens = Token.objects.filter(name__regex="^(stays|left) ").order_by("pk")
    assert [(str(each.maker), each.role, bool(each.revoked_at)) for each in tokens] == [
        ("stays", "operator", False),
        ("stays", "viewer", False),
        ("left", "agent", False),
        ("left", "viewer", True),
    ]
    assert list(User.objects.filter(deactivations=1).values_list("username")) == [("left",)]
    assert Alert.objects.get(pk=alert.pk).shared_by == [first.pk, second.pk]
    api, own, other = (Api(Project.objects.get(), role) for role in ("operator", "agent", "agent"))
    own.send(start(), session="unfinished")
    api.post("/sessions/unfinished/messages", {"text": "Use staging"})
    assert other.told(start(), session="unfinished") == []
    assert "Use staging" in own.told(start(), session="unfinished")
