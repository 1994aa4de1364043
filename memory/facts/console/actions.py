"""What an operator does to facts."""

import re

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from memory.changelog import Author
from memory.facts.console.forms import AnchorForms, FactForm, ReasonForm, anchors_of
from memory.facts.editing import retracting, reviewing, writing
from memory.facts.selectors import fact_named
from monitor.console.forms import checked, outcome, posted
from monitor.console.guards import UserRequest, requires
from monitor.lib.errors import CognetiError
from monitor.models import Project, Role


@requires(Role.OPERATOR)
def add(request: UserRequest, project: Project) -> HttpResponse:
    form = FactForm(posted(request), initial={"supersedes": request.GET.get("supersedes")})
    if form.is_valid():
        chosen = form.cleaned_data
        try:
            draft = writing.Draft(
                chosen["text"],
                section=chosen["section"],
                details=form.details,
                depends_on=[
                    fact_named(project, n) for n in re.findall(r"[\w-]+", chosen["depends_on"])
                ],
                supersedes=fact_named(project, chosen["supersedes"])
                if chosen["supersedes"]
                else None,
            )
            fact, merged = writing.fact_add(
                project=project, draft=draft, author=Author(request.user)
            )
        except CognetiError as error:
            form.add_error(None, str(error))
        except Http404:
            form.add_error(None, "One of the ids is not that of a fact in this project.")
        else:
            messages.success(request, "This fact was already known." if merged else "Added.")
            return redirect(fact)
    return render(request, "facts/add.html", {"form": form})


@requires(Role.OPERATOR)
@require_POST
def retract(request: UserRequest, project: Project, fact: int) -> HttpResponse:
    found = fact_named(project, fact)
    with outcome(request, "Retracted. Running sessions that read it get a correction."):
        reason = checked(ReasonForm(request.POST))["reason"]
        retracting.fact_retract(fact=found, reason=reason, author=Author(request.user))
    return redirect(found)


@requires(Role.OPERATOR)
@require_POST
def retract_chosen(request: UserRequest, project: Project) -> HttpResponse:
    ids = [int(each) for each in request.POST.getlist("fact") if re.fullmatch("[0-9]{1,18}", each)]
    with outcome(request, f"Retracted {len(ids)}, with any facts that depend on them."):
        if not ids:
            raise CognetiError("Choose the facts to retract.")
        reason = checked(ReasonForm(request.POST))["reason"]
        reviewing.facts_retract(
            project=project, ids=ids, reason=reason, author=Author(request.user)
        )
    return redirect(f"{reverse('facts:index', args=[project.pk])}?{request.GET.urlencode()}")


@requires(Role.OPERATOR)
@require_POST
def restore(request: UserRequest, project: Project, fact: int) -> HttpResponse:
    found = fact_named(project, fact)
    with outcome(request, "Restored."):
        reason = checked(ReasonForm(request.POST))["reason"]
        retracting.fact_restore(fact=found, reason=reason, author=Author(request.user))
    return redirect(found)


@requires(Role.OPERATOR)
@require_POST
def set_anchors(request: UserRequest, project: Project, fact: int) -> HttpResponse:
    found, rows = fact_named(project, fact), AnchorForms(request.POST)
    with outcome(request, "The anchors are saved."):
        if not rows.is_valid():
            raise CognetiError("The anchors could not be read. Reload the page and try again.")
        # Rows have no names to merge by.
        if request.POST.get("revision", str(found.revision)) != str(found.revision):
            raise CognetiError("The anchors were changed meanwhile. Look them over and save again.")
        anchors = anchors_of([row.cleaned_data for row in rows], found.claim.anchors)
        writing.anchors_set(fact=found, anchors=anchors, author=Author(request.user))
    return redirect(found)
