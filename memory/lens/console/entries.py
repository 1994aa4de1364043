"""The list of entries, and one entry's page."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from memory.lens import fading, lenses
from memory.lens.console import charts
from memory.lens.console.forms import EntryForm, FilterForm
from memory.lens.history import entries_named
from memory.lens.models import Change, Entry, EntryAction
from memory.lens.models.entries import EntryQuerySet
from memory.lens.rules.kinds import LESSONS, Stage
from memory.lens.rules.strength import FADED, Curve
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role, Session

PAGE_SIZE = 40
_MOST_LINKED = 20
_ENDINGS = (EntryAction.PRUNED, EntryAction.RESOLVED)


@requires(Role.VIEWER)
def entry_list(request: UserRequest, project: Project) -> HttpResponse:
    filters = FilterForm(request.GET)
    filters.is_valid()
    rivals = Entry.objects.filter(conflicts=OuterRef("pk"), pruned=False)
    rows = Entry.objects.filter(project=project)
    rows = rows.annotate(in_conflict=Exists(rivals) & Q(pruned=False))
    rows = _filtered(rows, **filters.cleaned_data).strongest_first("pruned")
    page = paginate(rows, query_number(request, "page"), PAGE_SIZE)
    context = {
        "page": page,
        "crowded_out": lenses.crowded_out(project, page.items),
        "filters": filters,
        "is_filtered": any(filters.cleaned_data.values()),
        "form": EntryForm(),
        "fading": fading.fading_overrides(project),
    }
    return render(request, "lens/entries.html", context)


def _filtered(rows: EntryQuerySet, q: str = "", kind: str = "", status: str = "") -> EntryQuerySet:
    if q:
        named = Q(key__iexact=q) | Q(domain__iexact=q) | Q(agent__iexact=q)
        rows = rows.filter(named | Q(text__icontains=q))
    if kind or not (q or status):  # Questions and decisions have pages of their own.
        rows = rows.filter(kind__in=[kind] if kind else LESSONS)
    match status:
        case "standing":
            return rows.servable()
        case "faded":
            return rows.faded()
        case "conflicting":
            return rows.filter(Q(in_conflict=True))
        case "pinned" | "pruned":
            return rows.filter(**{status: True})
    return rows.at_stage(Stage(status)) if status else rows


@requires(Role.VIEWER)
def entry_page(request: UserRequest, project: Project, key: str) -> HttpResponse:
    [entry] = entries_named(project, [key])
    page = paginate(entry.history.all(), query_number(request, "page"), PAGE_SIZE)
    context = {
        "entry": entry,
        "page": page,
        "history": _with_fades(entry, page.items),
        "crowded_out": lenses.crowded_out(project, [entry]),
        "chart": charts.strength(entry),
        "rivals": entry.conflicts.filter(pruned=False)[:_MOST_LINKED],
        "related": [*entry.questions.all()[:_MOST_LINKED], *entry.related.all()[:_MOST_LINKED]],
        "links": session_links(project, [entry.session_key, *(c.session_key for c in page.items)]),
    }
    return render(request, "lens/entry.html", context)


def _with_fades(entry: Entry, changes: list[Change]) -> Iterator[Change]:
    """Nothing runs when an entry fades, so that moment is read off the curve between changes."""
    following = changes and entry.history.filter(created_at__gt=changes[0].created_at).last()
    until = following.created_at if following else timezone.now()
    for change in changes:
        if change.level is not None and change.action not in _ENDINGS:
            fades_at = Curve(change.level, change.created_at, change.half_life).fades_at
            if fades_at and change.level >= FADED and fades_at < until:
                yield Change(action="Faded", level=FADED, created_at=fades_at)
        yield change
        until = change.created_at


def session_links(project: Project, keys: Iterable[str]) -> dict[str, Session]:
    """For the `session_link` tag: those of the sessions that are still stored."""
    return {
        each.key: each
        for each in project.sessions.filter(key__in=set(keys)).only("key", "title", "project")
    }
