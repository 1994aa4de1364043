import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from monitor.cleaning import clean_event
from monitor.ingest import events_ingest
from monitor.ingest.handlers import Handler, handlers_run
from monitor.models import Origin


def lose_the_connection(update):
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")


@pytest.mark.django_db(transaction=True)
def test_a_connection_lost_inside_a_handler_fails_the_request(project):
    event = clean_event({"session": "s", "type": "stop"}, default_time=timezone.now())

    @transaction.atomic
    def request():
        [update] = events_ingest(project=project, events=[event], origin=Origin.LIVE).updates
        handlers_run([Handler(wants=lambda update: True, run=lose_the_connection)], update)

    with pytest.raises(OperationalError):
        request()
    assert not project.sessions.exists()
