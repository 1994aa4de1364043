"""The report in the console, and what an operator does from it."""

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBadRequest, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from monitor.console.forms import checked, outcome
from monitor.console.guards import UserRequest, query_number, requires
from monitor.evidence import spreadsheet
from monitor.evidence.cards import cards_of
from monitor.evidence.funnel import GROUPINGS
from monitor.evidence.report import report_of
from monitor.evidence.schemas import ReportOut
from monitor.evidence.trial_pages import figures_of, trials_of
from monitor.lib.errors import CognetiError
from monitor.lib.paging import paginate
from monitor.models import Outcome, Project, Role, Session
from monitor.oversight.settings import project_update
from monitor.sessions.outcomes import outcome_mark

PAGE_SIZE = 20


class DayField(forms.DateField):
    widget = forms.TextInput({"type": "date"})
    input_formats = ["%Y-%m-%d"]  # Django would take 03/04/2026 for a day in March.
    default_error_messages = {"invalid": "Write the day as YYYY-MM-DD."}


class PeriodForm(forms.Form):
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "The period ends before it begins.")


class HoldoutForm(forms.Form):
    percent = forms.DecimalField(label="Share held out", min_value=0, max_value=100)

    def __init__(self, project: Project, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"percent": f"{100 * project.holdout:g}"})


class OutcomeForm(forms.Form):
    outcome = forms.ChoiceField(label="Outcome", choices=Outcome.choices, required=False)


@requires(Role.VIEWER)
def report_page(request: UserRequest, project: Project) -> HttpResponse:
    form = PeriodForm(request.GET)
    report = report_of(project, **form.cleaned_data if form.is_valid() else {})
    by = request.GET["by"] if request.GET.get("by") in GROUPINGS else "detector"
    trials = list(trials_of(project).defer("forks")[:PAGE_SIZE])
    context: dict[str, object] = {
        "trials": trials,
        "figures": figures_of(trials[0]) if trials else None,
        "form": form,
        "report": report,
        "holdout": HoldoutForm(project),
        "cards": cards_of(report.estimates),
        "groupings": list(GROUPINGS),
        "by": by,
        "page": paginate(report.funnels[by], query_number(request, "page"), PAGE_SIZE),  # type: ignore[arg-type]
    }
    return render(request, "evidence/report.html", context)


@requires(Role.VIEWER)
def download(request: UserRequest, project: Project, as_csv: bool) -> HttpResponse:
    try:
        report = report_of(project, **checked(PeriodForm(request.GET)))
    except CognetiError as error:
        return HttpResponseBadRequest(str(error), "text/plain; charset=utf-8")
    if as_csv:
        return spreadsheet.csv_response(report, for_excel=True)
    attachment = {"Content-Disposition": content_disposition_header(True, "evidence.json")}
    return JsonResponse(ReportOut.from_orm(report).dict(), headers=attachment)


@requires(Role.OPERATOR)
@require_POST
def change_holdout(request: UserRequest, project: Project) -> HttpResponse:
    with outcome(request, "The share is saved. It applies to sessions that begin from now on."):
        share = float(checked(HoldoutForm(project, request.POST))["percent"] / 100)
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
