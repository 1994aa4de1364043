from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from memory.skills import library, presence, stats
from memory.skills.console.common import daily_bars, page_of, search_text
from memory.skills.models import Consolidation, Outcome, Run, Skill, Trace
from monitor.console.guards import UserRequest, requires
from monitor.lib.errors import ConflictError
from monitor.models import Project, Role

MAX_RELATIVES = 10


@requires(Role.VIEWER)
def index(request: UserRequest, project: Project) -> HttpResponse:
    query, retired = search_text(request), request.GET.get("show") == "retired"
    page = page_of(request, stats.library(project, query, retired=retired))
    hits = Trace.objects.filter(skill__in=page.items, outcome__in=stats.HITS)
    counts = dict(hits.values_list("skill").annotate(Count("pk")))
    use = stats.daily_use(project)
    series = dict(zip(("Hits", "Misses"), zip(*use.values(), strict=True), strict=True))
    latest_run = Run.objects.filter(project=project).order_by("-requested_at")
    context = {
        "page": page,
        "rows": [(skill, counts.get(skill.pk, 0)) for skill in page.items],
        "query": query,
        "retired": retired,
        "stats": stats.stats(project),
        "chart": any(map(any, use.values())) and daily_bars(list(use), series),
        "consolidation": Consolidation.objects.filter(project=project).first(),
        "has_worker": presence.has_worker(),
        "refusal": latest_run.values_list("refusal", flat=True).first(),
    }
    return render(request, "skills/library.html", context)


@requires(Role.VIEWER)
def skill_page(request: UserRequest, project: Project, skill: int) -> HttpResponse:
    found = get_object_or_404(Skill.objects.select_related("session"), project=project, pk=skill)
    group = Skill.objects.filter(pattern=found.pattern_id or 0).exclude(pk=skill)
    context = {
        "skill": found,
        "proofs": found.proofs.order_by("-pk")[:MAX_RELATIVES],
        "proof_count": found.proofs.count(),
        "group": group.order_by("-weight")[:MAX_RELATIVES],
        "outcomes": dict(found.traces.values_list("outcome").annotate(Count("pk"))),
        "page": page_of(request, found.traces.order_by("-pk"), 10),
    }
    return render(request, "skills/skill.html", context)


@require_POST
@requires(Role.OPERATOR)
def retire(request: UserRequest, project: Project, skill: int) -> HttpResponse:
    found = get_object_or_404(Skill, project=project, pk=skill)
    try:
        library.skill_retire(skill=found, actor=request.user, reason=request.POST.get("reason", ""))
    except ConflictError as error:
        messages.warning(request, str(error))
    return redirect(found)


@require_POST
@requires(Role.OPERATOR)
def restore(request: UserRequest, project: Project, skill: int) -> HttpResponse:
    found = get_object_or_404(Skill, project=project, pk=skill)
    try:
        library.skill_restore(skill=found, actor=request.user)
    except ConflictError as error:
        messages.warning(request, str(error))
    return redirect(found)


@requires(Role.VIEWER)
def traces(request: UserRequest, project: Project) -> HttpResponse:
    rows, query = Trace.objects.filter(project=project), search_text(request)
    if (outcome := request.GET.get("outcome", "")) in Outcome.values:
        rows = rows.filter(outcome=outcome)
    if query:
        rows = rows.filter(task__icontains=query)
    context = {
        "page": page_of(request, rows.order_by("-pk")),
        "query": query,
        "outcome": outcome,
        "outcomes": Outcome.choices,
    }
    return render(request, "skills/traces.html", context)
