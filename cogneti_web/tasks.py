import psycopg
from django.db import connection

from cogneti_web.digest.weekly import digests_send
from cogneti_web.merging import commits_judge
from cogneti_web.stack import database
from monitor.lib.background import periodic
from monitor.models import Project

PULSE_SECONDS = 5


@periodic(seconds=PULSE_SECONDS)
def pulse() -> None:
    with connection.cursor() as cursor:
        cursor.execute("NOTIFY cogneti_pulse")


@periodic(seconds=20)
def judge_commits() -> None:
    for project in Project.objects.exclude(repo=""):
        commits_judge(project=project, seconds=10)


@periodic(seconds=3600)
def send_digests() -> None:
    digests_send()


def periodic_tasks_run() -> bool:
    """True only if beat, the broker and a worker all do their part."""
    with psycopg.connect(database.dsn(), autocommit=True) as listener:
        listener.execute("LISTEN cogneti_pulse")
        return bool(list(listener.notifies(timeout=3 * PULSE_SECONDS, stop_after=1)))
