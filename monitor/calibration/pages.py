from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from monitor.calibration import applying
from monitor.calibration.chart import trade_off
from monitor.calibration.report import DEFAULT_BUDGET
from monitor.calibration.running import calibration_cancel, calibration_start, profile_most_used
from monitor.calibration.tasks import advance
from monitor.console.forms import checked, outcome
from monitor.console.guards import UserRequest, query_number, requires
from monitor.engine import PROFILES
from monitor.lib.background import enqueue
from monitor.lib.errors import CognetiError
from monitor.lib.paging import paginate
from monitor.models import Project, Role

PER_PAGE = 10


class BudgetForm(forms.Form):
    budget = forms.FloatField(
        label="False-alarm budget", min_value=0, max_value=100, required=False
    )

    def share(self, default: float) -> float:
        percent = self.cleaned_data.get("budget") if self.is_valid() else None
        return default if percent is None else round(percent / 100, 6)


class StartForm(BudgetForm):
    profile = forms.ChoiceField(choices=[(name, name) for name in PROFILES], required=False)


@requires(Role.VIEWER)
def show(request: UserRequest, project: Project, calibration: int | None = None) -> HttpResponse:
    """One calibration, by default the latest, above the list of all."""
    every = project.calibrations.all()
    shown = every.first() if calibration is None else get_object_or_404(every, pk=calibration)
    form = BudgetForm(request.GET)
    context: dict[str, object] = {
        "project": project,
        "calibration": shown,
        "form": form,
        "profiles": PROFILES,
        "usual_profile": shown.profile_name if shown else profile_most_used(project),
        "page": paginate(every, query_number(request, "page"), PER_PAGE),
    }
    if shown:
        shown.budget = form.share(shown.budget)
        report = shown.report()
        applied = report.candidate(shown.applied) if report else None
        best = applied or (report and report.recommendation)
        context |= {
            "report": report,
            "applied": applied,
            "moves": best and shown.moves(best.changes),
            "figure": report and trade_off(report, "Before" if applied else "Current"),
            "moved": not shown.applied and applying.moved_since(shown, project),
        }
    context["budget"] = f"{100 * (shown.budget if shown else DEFAULT_BUDGET):g}"
    return render(request, "calibration/index.html", context)


@requires(Role.OPERATOR)
@require_POST
def start(request: UserRequest, project: Project) -> HttpResponse:
    form = StartForm(request.POST)
    try:
        started = calibration_start(
            project=project,
            actor=request.user,
            profile_name=checked(form)["profile"],
            budget=form.share(DEFAULT_BUDGET),
        )
    except CognetiError as error:
        messages.error(request, str(error))
        return redirect("calibration:index", project.pk)
    enqueue(advance, started.pk)
    return redirect(started)


@requires(Role.OPERATOR)
@require_POST
def cancel(request: UserRequest, project: Project, calibration: int) -> HttpResponse:
    found = get_object_or_404(project.calibrations, pk=calibration)
    with outcome(request, "The calibration is cancelled."):
        calibration_cancel(calibration=found, actor=request.user)
    return redirect(found)


@requires(Role.OPERATOR)
@require_POST
def apply(request: UserRequest, project: Project, calibration: int) -> HttpResponse:
    found = get_object_or_404(project.calibrations, pk=calibration)
    with outcome(request, "Applied. Running sessions follow from their next event."):
        applying.calibration_apply(
            calibration=found,
            actor=request.user,
            candidate=request.POST.get("candidate", ""),
            budget=BudgetForm(request.POST).share(found.budget),
        )
    return redirect(found)


@requires(Role.OPERATOR)
@require_POST
def roll_back(request: UserRequest, project: Project, calibration: int) -> HttpResponse:
    found = get_object_or_404(project.calibrations, pk=calibration)
    try:
        kept = applying.calibration_roll_back(calibration=found, actor=request.user)
    except CognetiError as error:
        messages.error(request, str(error))
    else:
        (messages.warning if kept else messages.success)(request, applying.rolled_back(kept))
    return redirect(found)
