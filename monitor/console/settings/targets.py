"""Where alerts go. Only an admin sets a URL, because the server will send requests to it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from monitor.alerts import targets, transport
from monitor.console.forms import SnoozeForm, checked, outcome, posted
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import AlertKind, AlertTarget, Project, Role

PAGE_SIZE = 30


class TargetForm(forms.ModelForm[AlertTarget]):
    url = forms.CharField(
        label="Apprise URL",
        max_length=2000,
        validators=[transport.validate_url],
        help_text="Such as slack://…, mailto://… or, for a webhook, jsons://HOST/PATH.",
    )
    kinds = forms.MultipleChoiceField(
        label="Alerts", choices=AlertKind.choices, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = AlertTarget
        fields = ["name", "url", "owner", "kinds"]

    def __init__(self, data: Any, target: AlertTarget) -> None:
        super().__init__(data, instance=target, initial={"url": ""})
        if target.pk:
            self.fields["url"].required = False
            self.fields["url"].help_text = "It holds a secret, so it is not shown. Empty keeps it."

    def clean_url(self) -> str:
        return str(self.cleaned_data["url"] or self.instance.url)


@requires(Role.OPERATOR, to_post=Role.ADMIN)
def listing(request: UserRequest, project: Project) -> HttpResponse:
    form = TargetForm(posted(request), AlertTarget(project=project))
    if form.is_valid():
        return _save(request, form)
    page = paginate(project.alert_targets.all(), query_number(request, "page"), PAGE_SIZE)
    rows = [(target, transport.service_of(target.url)) for target in page.items]
    return render(request, "settings/targets.html", {"form": form, "page": page, "rows": rows})


@requires(Role.ADMIN)
def edit(request: UserRequest, project: Project, target: int) -> HttpResponse:
    found = get_object_or_404(project.alert_targets, pk=target)
    if "delete" in request.POST:
        targets.target_delete(target=found, actor=request.user)
        messages.success(request, f"{found} is removed.")
        return redirect("settings-targets", project.pk)
    form = TargetForm(posted(request), found)
    if form.is_valid():
        return _save(request, form)
    return render(request, "settings/target.html", {"form": form})


@requires(Role.OPERATOR)
@require_POST
def test(request: UserRequest, project: Project, target: int) -> HttpResponse:
    found = get_object_or_404(project.alert_targets, pk=target)
    if error := targets.target_test(target=found):
        messages.error(request, f"The test did not reach {found}. {error}")
    else:
        messages.success(request, f"The test reached {found}.")
    return redirect("settings-targets", project.pk)


@requires(Role.OPERATOR)
@require_POST
def snooze(request: UserRequest, project: Project, target: int) -> HttpResponse:
    found = get_object_or_404(project.alert_targets, pk=target)
    with outcome(request, f"{found} is updated."):
        hours = checked(SnoozeForm(request.POST))["hours"]
        targets.target_snooze(target=found, hours=hours, actor=request.user)
    return redirect("settings-targets", project.pk)


def _save(request: UserRequest, form: TargetForm) -> HttpResponse:
    targets.target_save(target=form.instance, actor=request.user)
    messages.success(request, f"{form.instance} is saved.")
    return redirect("settings-targets", request.project.pk)
