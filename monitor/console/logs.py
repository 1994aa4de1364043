"""The alerts that were raised, and the audit log."""

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from monitor.console.filters import SearchForm
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Alert, AuditEntry, Role

PAGE_SIZE = 40


@requires(Role.VIEWER)
def alerts(request: UserRequest) -> HttpResponse:
    form = SearchForm(request.GET, request.user.visible_projects())
    found = Alert.objects.filter(project__in=form.chosen_projects()).order_by("-pk")
    found = found.select_related("project").prefetch_related("deliveries__target")
    page = paginate(found, query_number(request, "page"), PAGE_SIZE)
    return render(request, "console/alerts.html", {"form": form, "page": page})


@requires(Role.OPERATOR)
def audit_log(request: UserRequest) -> HttpResponse:
    form = SearchForm(request.GET, request.user.visible_projects())
    form.fields["q"].widget.attrs["placeholder"] = "Search people, actions and subjects"
    visible = Q(project__in=form.chosen_projects())
    if request.user.is_admin and form.is_valid() and not form.cleaned_data["project"]:
        visible |= Q(project=None)
    entries = AuditEntry.objects.filter(visible).select_related("project").order_by("-pk")
    for word in form.cleaned_data.get("q", "").split():
        fields = ("actor", "action", "subject", "detail")
        entries = entries.filter(
            Q(*[(f"{each}__icontains", word) for each in fields], _connector=Q.OR)
        )
    page = paginate(entries, query_number(request, "page"), PAGE_SIZE)
    return render(request, "console/audit.html", {"form": form, "page": page})
