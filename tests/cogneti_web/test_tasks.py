from django.utils import timezone

from cogneti_web.celery import app
from monitor.lib.background import ROUTES, SCHEDULE, Queue
from monitor.models import Injection
from tests.support.events import LOOP
from tests.support.programs import eventually


def test_beat_and_the_worker_expire_a_text_that_nobody_came_for(server, agent):
    agent.send(*LOOP, deliver=False)
    Injection.objects.update(expires_at=timezone.now())
    assert eventually(Injection.objects.filter(status="expired").exists)


def test_no_frequent_job_starts_a_process_only_to_look_for_work():
    app.loader.import_default_modules()
    assert min(SCHEDULE[name] for name in SCHEDULE if ROUTES[name] == Queue.BATCH) >= 600
