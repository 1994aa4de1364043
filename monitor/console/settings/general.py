from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from monitor.console.forms import BUDGETS, muted_field, posted
from monitor.console.guards import UserRequest, requires
from monitor.models import Project, Role
from monitor.oversight.settings import project_update

SECTIONS = {
    "Reflections": (
        "The agent never waits for review. A session can have a mode of its own.",
        ["mode", "review_seconds", "on_timeout", "muted"],
    ),
    "Budgets": (
        "For each session with its subagents. Agent and operator are told at 80% and at 100%.",
        BUDGETS,
    ),
    "Activity": (
        "How long a session may send nothing. An abandoned one is ended, until its next event.",
        ["waiting_minutes", "silent_minutes", "abandon_minutes"],
    ),
    "Retention": (
        "Older events are removed for good, within the hour. Each session's summary, reflections "
        "and costs stay, as do facts, lens and skills. Leave it empty to keep everything.",
        ["retention_days"],
    ),
}


class GeneralForm(forms.ModelForm[Project]):
    muted = muted_field()

    class Meta:
        model = Project
        fields = [name for _, names in SECTIONS.values() for name in names]


@requires(Role.OPERATOR)
def general(request: UserRequest, project: Project) -> HttpResponse:
    form = GeneralForm(posted(request), instance=project)
    if form.is_valid():
        project_update(project=project, changes=form.cleaned_data, actor=request.user)
        messages.success(request, "The settings are saved.")
        return redirect(request.path)
    sections = [
        (title, note, [form[name] for name in names]) for title, (note, names) in SECTIONS.items()
    ]
    return render(request, "settings/general.html", {"sections": sections})
