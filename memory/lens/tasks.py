from celery import shared_task

from memory.lens.cycles import cycles_run
from monitor.lib.background import periodic
from monitor.models import Project

TICK_SECONDS = 30


@periodic(seconds=TICK_SECONDS)
def tick() -> None:
    """One task for each project, so that a fault in one holds up no other."""
    for project_id in Project.objects.values_list("pk", flat=True):
        run_cycles.apply_async((project_id,), expires=TICK_SECONDS)


@shared_task
def run_cycles(project_id: int) -> None:
    if project := Project.objects.filter(pk=project_id).first():
        cycles_run(project=project)
