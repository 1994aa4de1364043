"""The board, the compiled lens and decisions."""

from django.db.models import Count, Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import render

from memory.lens import lenses, self_model
from memory.lens.console import charts
from memory.lens.console.entries import session_links
from memory.lens.models import Change, Entry, EntryAction, Outcome, Settings
from memory.lens.rules.calibration import calibrate
from memory.lens.rules.kinds import OPEN_STAGES, EntryKind, Stage
from memory.text.cleaning import clean_name
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role

CARDS_PER_STAGE = 8
EVIDENCE_PER_CARD = 3
PAGE_SIZE = 25
_MOST_AGENTS = 200
_HINTS = {
    Stage.BORN: "No evidence yet.",
    Stage.ACTIVE: "Taken up.",
    Stage.EVOLVING: "Evidence is building.",
    Stage.RESOLVED: "Answered by a lesson.",
    Stage.DORMANT: "Kept, but not shown.",
    "faded": "Too weak to be shown.",
    "pruned": "Removed. It can be restored.",
}


@requires(Role.VIEWER)
def board(request: UserRequest, project: Project) -> HttpResponse:
    questions = Entry.objects.filter(project=project, kind=EntryKind.CURIOSITY)
    evidence = Change.objects.filter(action=EntryAction.EVOLVED)[:EVIDENCE_PER_CARD]
    cards = (
        questions.select_related("answer")
        .annotate(evidence_count=Count("history", filter=Q(history__action=EntryAction.EVOLVED)))
        .prefetch_related(Prefetch("history", evidence, to_attr="evidence"))
        .order_by("-level_at")
    )
    faded = questions.at_stage(*OPEN_STAGES).faded().values("pk")
    standing = cards.filter(pruned=False).exclude(pk__in=faded)
    groups = {str(stage): standing.at_stage(stage) for stage in Stage}
    groups |= {"faded": cards.filter(pk__in=faded), "pruned": cards.filter(pruned=True)}
    columns = [
        {"stage": name, "hint": _HINTS[name], "count": count, "cards": rows[:CARDS_PER_STAGE]}
        for name, rows in groups.items()
        if (count := rows.count()) or name in tuple(Stage)
    ]
    context = {"columns": columns, "is_empty": not any(each["count"] for each in columns)}
    return render(request, "lens/board.html", context)


@requires(Role.VIEWER)
def compiled(request: UserRequest, project: Project) -> HttpResponse:
    agent = clean_name(request.GET.get("agent", ""))
    entries = Entry.objects.filter(project=project)
    names = entries.values_list("agent", flat=True).union(
        self_model.recent_sessions(project, "").values_list("agent", flat=True)
    )
    lens = lenses.lens_compile(project, agent)
    context = {
        "agent": agent,
        "agents": sorted({*names[:_MOST_AGENTS], agent} - {""}),
        "lens": lens,
        "budget": Settings.of(project).budget,
        "left_out": entries.seen_by(agent).servable().exclude(pk__in=lens.entries).count(),
        "model": self_model.self_model(project, agent),
    }
    return render(request, "lens/compiled.html", context)


@requires(Role.VIEWER)
def decisions(request: UserRequest, project: Project) -> HttpResponse:
    rows = Entry.objects.filter(project=project, kind=EntryKind.DECISION, pruned=False)
    judged = rows.exclude(outcome="").values_list("confidence", "outcome")
    calibration = calibrate((stated, outcome == Outcome.RIGHT) for stated, outcome in judged)
    only_flagged = bool(request.GET.get("check"))
    listed = rows.to_check() if only_flagged else rows
    page = paginate(listed.order_by("-pk"), query_number(request, "page"), PAGE_SIZE)
    context = {
        "page": page,
        "links": session_links(project, (each.session_key for each in page.items)),
        "total": rows.count(),
        "to_check": rows.to_check().count(),
        "only_flagged": only_flagged,
        "calibration": calibration,
        "chart": calibration and charts.calibration(calibration),
    }
    return render(request, "lens/decisions.html", context)
