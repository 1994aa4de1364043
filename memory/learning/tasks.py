from memory.learning.learning import project_learn
from monitor.lib.background import Queue, periodic, task_on
from monitor.models import Project

LEARN_SECONDS = 3600


@periodic(seconds=LEARN_SECONDS)
def learn_all() -> None:
    for project_id in Project.objects.values_list("pk", flat=True):
        learn.apply_async((project_id,), expires=LEARN_SECONDS)


@task_on(Queue.BATCH)
def learn(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        project_learn(project=project)
