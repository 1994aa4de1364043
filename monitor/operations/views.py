from importlib.metadata import version

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from ninja.errors import HttpError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from monitor.accounts.throttle import ThrottledError
from monitor.api.auth import READERS
from monitor.console.forms import posted
from monitor.console.guards import UserRequest, requires
from monitor.lib.errors import CognetiError
from monitor.models import Project, Role, Session
from monitor.operations.metrics import Metrics
from monitor.operations.status import status
from monitor.oversight import deleting
from monitor.sessions import family

VERSION = version("cogneti")


class NameForm(forms.Form):
    name = forms.CharField(
        label="Type the project's name to confirm",
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )


@requires(Role.OPERATOR)
def status_page(request: UserRequest) -> HttpResponse:
    broker = "Redis" if settings.REDIS_URL else "Postgres"
    context = {"status": status(), "broker": broker, "version": VERSION}
    return render(request, "operations/status.html", context)


@requires(Role.OPERATOR)
def delete_session(request: UserRequest, session: Session) -> HttpResponse:
    if request.method == "POST":
        deleting.session_delete(session=session, actor=request.user)
        messages.success(request, "The session is deleted.")
        return redirect("fleet")
    context = {"session": session, "subagents": family.totals_of(session).subagents}
    return render(request, "operations/delete_session.html", context)


@requires(Role.OPERATOR)
def delete_project(request: UserRequest, project: Project) -> HttpResponse:
    form = NameForm(posted(request))
    if form.is_valid():
        try:
            deleting.project_delete(project=project, actor=request.user, **form.cleaned_data)
        except CognetiError as error:
            form.add_error("name", str(error).replace("`", ""))
        else:
            messages.success(request, f"{project} is deleted.")
            return redirect("fleet")
    context = {"form": form, "project": project, "sessions": project.sessions.count()}
    return render(request, "operations/delete_project.html", context)


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        if not (token := READERS(request)):
            raise HttpError(401, "This needs a valid token, as `Authorization: Bearer TOKEN`.")
        return HttpResponse(generate_latest(Metrics(token.project)), CONTENT_TYPE_PLAIN_0_0_4)
    except HttpError as error:
        return JsonResponse({"detail": str(error)}, status=error.status_code)
    except ThrottledError as error:
        return JsonResponse({"detail": str(error)}, status=429, headers=error.headers)
    except OperationalError:
        return JsonResponse({"detail": "The database is unavailable."}, status=503)
