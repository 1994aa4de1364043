"""A project's home page."""

from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cogneti_web.digest import digest_of
from monitor.console.guards import UserRequest, query_number, requires
from monitor.models import Project, Role

LISTED = 10
PERIODS = {0: "All history", 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days"}


@requires(Role.VIEWER)
def digest_page(request: UserRequest, project: Project) -> HttpResponse:
    days = query_number(request, "days")
    since = timezone.now().date() - timedelta(days) if days and days in PERIODS else None
    digest = digest_of(project, since=since, listed=LISTED)
    keys = {example.key for finding in digest.findings for example in finding.examples}
    named = project.sessions.filter(key__in=keys).only("key", "title", "project")
    sessions = {session.key: session for session in named}
    cards = [
        (finding, [(sessions[each.key], each) for each in finding.examples if each.key in sessions])
        for finding in digest.findings
    ]
    context = {"project": project, "digest": digest, "cards": cards}
    return render(request, "digest/index.html", context | {"periods": PERIODS, "days": days})
