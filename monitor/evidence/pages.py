"""The report in the console, and what an operator does from it."""

from django import forms
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from monitor.console.forms import checked, outcome
from monitor.console.guards import UserRequest, query_number, requires
from monitor.evidence import spreadsheet
from monitor.evidence.cards import cards_of
from monitor.evidence.funnel import GROUPINGS
from monitor.evidence.models import Outcome
from monitor.evidence.outcomes import outcome_mark
from monitor.evidence.report import Report, report_of
from monitor.evidence.schemas import ReportOut
from monitor.models import Project, Role, Session
from monitor.paging import paginate
from monitor.projects import project_update

PAGE_SIZE = 20


class PeriodForm(forms.Form):
    since = forms.DateField(label="From", required=False, widget=forms.TextInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.TextInput({"type": "date"}))

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "The period ends before it begins.")

    def report(self, project: Project) -> Report:
        """A day that is not valid is left out."""
        self.full_clean()
        return report_of(project, **self.cleaned_data)


class HoldoutForm(forms.Form):
    percent = forms.DecimalField(label="Share held out", min_value=0, max_value=100)


class OutcomeForm(forms.Form):
    outcome = forms.ChoiceField(label="Outcome", choices=Outcome.choices, required=False)


@requires(Role.VIEWER)
def report_page(request: UserRequest, project: Project) -> HttpResponse:
    form = PeriodForm(request.GET)
    report = form.report(project)
    by = request.GET["by"] if request.GET.get("by") in GROUPINGS else "detector"
    context = {
        "form": form,
        "report": report,
        "percent": f"{100 * project.holdout:g}",
        "cards": cards_of(report.estimates),
        "groupings": list(GROUPINGS),
        "by": by,
        "page": paginate(report.funnels[by], query_number(request, "page"), PAGE_SIZE),  # type: ignore[arg-type]
    }
    return render(request, "evidence/report.html", context)


@requires(Role.VIEWER)
def download_csv(request: UserRequest, project: Project) -> HttpResponse:
    return spreadsheet.csv_response(PeriodForm(request.GET).report(project))


@requires(Role.VIEWER)
def download_json(request: UserRequest, project: Project) -> HttpResponse:
    report = ReportOut.from_orm(PeriodForm(request.GET).report(project))
    attachment = content_disposition_header(True, "evidence.json")
    return JsonResponse(report.dict(), headers={"Content-Disposition": attachment})


@requires(Role.OPERATOR)
@require_POST
def change_holdout(request: UserRequest, project: Project) -> HttpResponse:
    with outcome(request, "The share is saved. It applies to sessions that begin from now on."):
        share = float(checked(HoldoutForm(request.POST))["percent"] / 100)
        project_update(project=project, changes={"holdout": share}, actor=request.user)
    return redirect("evidence:index", project.pk)


@requires(Role.OPERATOR)
@require_POST
def mark_outcome(request: UserRequest, project: Project, session: Session) -> HttpResponse:
    if session.project != project:
        raise Http404
    with outcome(request, "The outcome is saved."):
        mark = checked(OutcomeForm(request.POST))["outcome"]
        outcome_mark(session=session, outcome=mark, actor=request.user)
    return redirect(session)
