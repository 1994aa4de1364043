"""Stored trials: their figures, and their forks side by side."""

import msgspec
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from monitor.console.guards import UserRequest, query_number, requires
from monitor.evidence.models import Trial
from monitor.evidence.trials import Fork, TrialReport, report_of
from monitor.models import Project, Role


def trial_store(
    *, key: str, project: Project | None, model: str, runs: int, forks: list[Fork]
) -> None:
    fields = {"project": project, "model": model, "runs": runs, "forks": msgspec.to_builtins(forks)}
    Trial.objects.update_or_create(key=key, defaults=fields)


def trials_of(project: Project) -> QuerySet[Trial]:
    return Trial.objects.filter(Q(project=project) | Q(project=None)).order_by("-stored_at")


def figures_of(trial: Trial) -> TrialReport:
    return report_of(trial.model, trial.runs, msgspec.convert(trial.forks, list[Fork]))


@requires(Role.VIEWER)
def trial_page(request: UserRequest, project: Project, trial: int) -> HttpResponse:
    found = get_object_or_404(trials_of(project), pk=trial)
    number = min(query_number(request, "fork") or 1, len(found.forks))
    forks, figures = msgspec.convert(found.forks, list[Fork]), figures_of(found)
    context = {
        "trial": found,
        "figures": figures,
        "forks": [(each, [each.arms[name] for name in figures.arms]) for each in forks],
        "number": number,
        "fork": forks[number - 1],
        "arms": [(name, forks[number - 1].arms[name]) for name in figures.arms],
    }
    return render(request, "evidence/trial.html", context)
