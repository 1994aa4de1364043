"""Only an admin names a repository, because the server will read it."""

import os

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from monitor.accounts.projects import project_create
from monitor.console.forms import posted
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role
from monitor.oversight.settings import project_update

PAGE_SIZE = 50


class ProjectForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["name", "repo"]
        help_texts = {"repo": "A git URL, or a path on the server. Facts are checked against it."}


@requires(Role.ADMIN)
def listing(request: UserRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        project = project_create(actor=request.user, **form.cleaned_data)
        messages.success(request, f"{project} is created. Its agents need a token.")
        _warn_of_typo(request, project.repo)
        return redirect("settings-tokens", project.pk)
    page = paginate(Project.objects.all(), query_number(request, "page"), PAGE_SIZE)
    return render(request, "settings/projects.html", {"form": form, "page": page})


@requires(Role.ADMIN)
def edit(request: UserRequest, project: Project) -> HttpResponse:
    form = ProjectForm(posted(request), instance=project)
    if form.is_valid():
        project_update(project=project, changes=form.cleaned_data, actor=request.user)
        messages.success(request, f"{project} is saved.")
        _warn_of_typo(request, project.repo)
        return redirect("admin-projects")
    return render(request, "settings/project.html", {"form": form})


def _warn_of_typo(request: UserRequest, repo: str) -> None:
    """It is not refused, as the folder may be about to be cloned or mounted."""
    if repo.startswith("/") and not os.path.isdir(repo):  # noqa: PTH112 (Path's can raise.)
        messages.warning(request, f"The server has no folder {repo}, so no fact can be verified.")
