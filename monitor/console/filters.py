"""The fleet's filter, which lives in the page's address."""

from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import NullIf
from django.http import QueryDict
from django.utils import timezone

from monitor.engine.reading import State
from monitor.ingest import summary
from monitor.models import Activity, Project, Session
from monitor.sessions import family, search

PARENT = Session.objects.filter(project=OuterRef("project"), key=OuterRef("parent_key"))
SORTS: dict[str, tuple[str, Any]] = {
    "": ("Worst first", "rank"),
    "recent": ("Latest event", "-last_event_at"),
    "started": ("Latest start", "-started_at"),
    "health": ("Lowest health", "health"),
    "tokens": ("Most tokens", family.Total("pk", columns=family.TOKENS).desc(nulls_last=True)),
    "cost": ("Highest cost", family.Total("pk", columns="cost").desc(nulls_last=True)),
    "turns": ("Most turns", "-turns"),
    "interventions": ("Most interventions", (F("interrupts") + F("rejections")).desc()),
    "context": ("Largest context", F("peak_context").desc(nulls_last=True)),
    "lines": ("Most lines changed", family.Total("pk", columns=family.LINES).desc()),
    "outcome": ("By outcome", NullIf("outcome", Value("")).asc(nulls_last=True)),
    "state": ("By state", "state"),
    "project": ("By project", "project__name"),
    "user": ("By person", "user"),
    "host": ("By host", "host"),
    "model": ("By model", "model"),
}
PERIODS = {
    "1h": ("hour", 1),
    "24h": ("24 hours", 24),
    "7d": ("7 days", 168),
    "30d": ("30 days", 720),
}
_NAMED = {"user": "Anyone", "host": "Any host", "model": "Any model"}
# The menus offer what the latest sessions have. Any other value works in the address.
_SESSIONS_FOR_MENUS = 1000


def _menu(label: str, anything: str, choices: list[tuple[str, str]]) -> forms.Field:
    return forms.ChoiceField(label=label, required=False, choices=[("", anything), *choices])


def _open_menu(label: str) -> forms.Field:
    return forms.CharField(label=label, required=False, widget=forms.Select)


class SearchForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=200, widget=forms.SearchInput)
    project = forms.TypedChoiceField(coerce=int, required=False)

    def __init__(self, data: QueryDict, projects: QuerySet[Project]) -> None:
        super().__init__(data)
        self.projects = [project.pk for project in projects]
        choices = [(project.pk, project.name) for project in projects]
        self.fields["project"].choices = [("", "All projects"), *choices]  # type: ignore[attr-defined]
        self.fields["q"].widget.attrs["placeholder"] = "Search prompts, calls and errors"
        for name, field in self.fields.items():
            field.widget.attrs["aria-label"] = self[name].label

    def chosen_projects(self) -> list[int]:
        """None at all when the address is mangled, so that it never shows more than was asked."""
        if not self.is_valid():
            return []
        return [self.cleaned_data["project"]] if self.cleaned_data["project"] else self.projects


class FleetFilter(SearchForm):
    user = _open_menu("Person")
    host = _open_menu("Host")
    model = _open_menu("Model")
    state = _menu(
        "State",
        "Any state",
        [("trouble", "Stuck or degraded"), *((s, s.capitalize()) for s in State)],
    )
    activity = _menu(
        "Activity",
        "Any activity",
        [("running", "Not ended"), *((a.value, a.label) for a in Activity)],
    )
    since = _menu("Time", "Any time", [(key, f"Last {name}") for key, (name, _) in PERIODS.items()])
    sort = forms.ChoiceField(
        required=False, choices=[(key, each[0]) for key, each in SORTS.items()]
    )

    def __init__(self, data: QueryDict, projects: QuerySet[Project]) -> None:
        super().__init__(data, projects)
        latest = Session.objects.filter(project__in=self.projects).order_by("-pk")
        sample = Session.objects.filter(pk__in=latest.values("pk")[:_SESSIONS_FOR_MENUS])
        seen = list(sample.values(*_NAMED).distinct())
        for name, anything in _NAMED.items():
            values = {row[name] for row in seen} | {data.get(name, "")}
            choices = [(value, value) for value in sorted(values - {""}, key=str.casefold)]
            self.fields[name].widget.choices = [("", anything), *choices]

    @property
    def narrows(self) -> bool:
        return any(self.data.get(name) for name in self.fields if name not in ("project", "sort"))

    def sessions(self) -> QuerySet[Session]:
        found = Session.objects.filter(project__in=self.chosen_projects())
        if not self.is_valid():
            return found
        data = self.cleaned_data
        found = found.filter(**{name: data[name] for name in _NAMED if data[name]})
        found = found.filter(_state(data["state"]), _activity(data["activity"]))
        if data["since"]:
            hours = PERIODS[data["since"]][1]
            found = found.filter(last_event_at__gte=timezone.now() - timedelta(hours=hours))
        found = found.filter(search.sessions_matching(data["q"]))
        if not self.narrows:
            # A subagent is counted in its parent's row, until it needs a person itself.
            found = found.filter(
                Q(parent_key="") | Q(rank__lt=summary.NEEDS_A_PERSON) | ~Exists(PARENT)
            )
        return found.order_by(SORTS[data["sort"]][1], "-id")


def _state(state: str) -> Q:
    if state == "trouble":
        return Q(state__in=[State.STUCK, State.DEGRADED])
    return Q(state=state) if state else Q()


def _activity(activity: str) -> Q:
    if activity == "running":
        return Q(rank__lt=summary.ENDED)
    return Q(activity=activity) if activity else Q()
