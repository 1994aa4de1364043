"""What waits for review, each token's recent changes, and the settings."""

from datetime import timedelta

from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from memory.changelog import Author
from memory.facts.console.forms import SettingsForm
from memory.facts.editing import reviewing
from memory.facts.editing.retracting import WITHDRAWALS
from memory.facts.models import FactAction, FactSettings
from memory.facts.selectors import awaiting_review, fact_named
from monitor.console.forms import outcome, posted
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role

PAGE_SIZE = 25


@requires(Role.VIEWER)
def review(request: UserRequest, project: Project) -> HttpResponse:
    facts = awaiting_review(project).select_related("request__change", "held_for__retraction")
    page = paginate(facts.order_by("pk"), query_number(request, "page"), PAGE_SIZE)
    return render(request, "facts/review.html", {"page": page})


@requires(Role.OPERATOR)
@require_POST
def decide(request: UserRequest, project: Project, fact: int) -> HttpResponse:
    found, approve = fact_named(project, fact), "approve" in request.POST
    with outcome(request, f"Fact {found.pk} is decided."):
        reviewing.fact_decide(fact=found, approve=approve, author=Author(request.user))
    return redirect("facts:review", project.pk)


@requires(Role.OPERATOR)
def writers(request: UserRequest, project: Project) -> HttpResponse:
    since = timezone.now() - timedelta(hours=reviewing.UNDO_HOURS)
    tokens = project.tokens.filter(fact_changes__created_at__gt=since).annotate(
        added=Count("fact_changes", filter=Q(fact_changes__action=FactAction.ADDED)),
        retracted=Count("fact_changes", filter=Q(fact_changes__action__in=WITHDRAWALS)),
        requested=Count("fact_changes", filter=Q(fact_changes__action=FactAction.REQUESTED)),
        latest=Max("fact_changes__created_at"),
    )
    page = paginate(
        tokens.order_by("-retracted", "-latest"), query_number(request, "page"), PAGE_SIZE
    )
    return render(request, "facts/writers.html", {"page": page, "hours": reviewing.UNDO_HOURS})


@requires(Role.OPERATOR)
@require_POST
def undo(request: UserRequest, project: Project, token: int) -> HttpResponse:
    found = get_object_or_404(project.tokens, pk=token)
    messages.success(
        request, f"Undone: {reviewing.token_undo(token=found, author=Author(request.user))}"
    )
    return redirect("facts:writers", project.pk)


@requires(Role.OPERATOR)
def settings(request: UserRequest, project: Project) -> HttpResponse:
    form = SettingsForm(posted(request), instance=FactSettings.of(project))
    if form.is_valid():
        with outcome(request, "Saved."):
            reviewing.settings_update(
                project=project, changes=form.cleaned_data, author=Author(request.user)
            )
        return redirect("facts:settings", project.pk)
    return render(request, "facts/settings.html", {"form": form})
