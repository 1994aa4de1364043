"""What `cogneti import` does once it has a database: store, learn, and say what was found."""

from collections.abc import Callable
from itertools import chain

from cogneti_web.cli.log_files import LogFiles
from cogneti_web.digest.reports import print_top_findings
from cogneti_web.merging import commits_judge
from memory.learning.learning import project_learn
from monitor.accounts.projects import DEFAULT_PROJECT, project_named
from monitor.engine.events import Event
from monitor.hosts.logs import discovery
from monitor.lib.wording import counted
from monitor.models import Project
from monitor.trajectories import naming
from monitor.trajectories.importing import ImportTotals, Totals, sorted_import
from monitor.trajectories.sorting import Sorter
from monitor.trajectories.workers import importer

_GIT_SECONDS = 20
_PROJECTS_SHOWN = 3


def import_logs(logs: LogFiles, *, project_name: str, discover: bool, user: str) -> None:
    named = project_named(project_name or DEFAULT_PROJECT) if project_name or not discover else None
    sorter = Sorter(only=named) if discover and (named is None or named.repo) else None
    totals = _store(logs, sorter.project_of if sorter else lambda _: named)
    for project, total in totals.items():
        sessions = project.sessions.filter(key__in=total.seen)
        naming.owners_assign(sessions=sessions, user=user)
        if discover:
            naming.titles_assign(sessions=sessions, index=discovery.codex_titles())
        print(
            f"Imported {counted(total.accepted, 'event')} into "
            f"{counted(len(total.sessions), 'session')} of project {project}; "
            f"{total.duplicates:,} already stored."
        )
    if sorter and sorter.passed_over:
        print(f"Left out {counted(sorter.passed_over, 'session')} from outside its repository.")
    largest = sorted(totals, key=lambda project: -len(totals[project].seen))
    for rank, project in enumerate(largest):
        project_learn(project=project)
        commits_judge(project=project, seconds=_GIT_SECONDS)
        if rank < _PROJECTS_SHOWN:
            print_top_findings(project)


def _store(logs: LogFiles, sort: Callable[[Event], Project | None]) -> Totals:
    totals = Totals(ImportTotals)
    with importer(logs.sources, totals) as workers:
        for events in logs.read("Importing"):
            if contents := workers.take_next(sort):
                logs.note_read_elsewhere(contents.problems)
            elif first := next(events, None):
                workers.wait()
                for project, added in sorted_import(chain([first], events), sort).items():
                    totals[project].add(added)
    return totals
