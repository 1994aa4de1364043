"""Keeps the record of what a session changed in step with its calls."""

from datetime import datetime

from monitor.engine import testing, work
from monitor.engine.call import Call
from monitor.engine.workspace import Workspace
from monitor.ingest.store import FileRow
from monitor.models import Commit, PullRequest, Session

MAX_CHECKS = 12


class WorkLog:
    """One request's calls for one locked session. `files` are stored with its events."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.files: dict[str, FileRow] = {}
        self._commits: list[Commit] = []
        self._pull_requests: list[PullRequest] = []

    def add(self, call: Call, workspace: Workspace, when: datetime) -> None:
        session, step = self._session, call.trace.step
        for changed in work.changed_files(call, workspace):
            self._add_file(changed, step, when)
        if call.action.commands and (run := work.checks_run(call)):
            passed = not (call.result.failed or call.result.alarm)
            # A chain that failed is made good by running any part of it again.
            kept = [
                each for each in session.checks if not {*each[0].split(" && "), each[0]} & {*run}
            ]
            session.checks = [*kept, *([each, step, passed] for each in run)][-MAX_CHECKS:]
        branch = workspace.branch or session.branch
        for made in work.made_commits(call):
            session.commit_step, branch = step, made.branch or branch
            described = made._replace(branch=branch)._asdict()
            self._commits.append(Commit(session=session, step=step, made_at=when, **described))
        if url := work.opened_pull_request(call):
            self._pull_requests.append(PullRequest(session=session, url=url, branch=branch))

    def _add_file(self, changed: work.ChangedFile, step: int, when: datetime) -> None:
        session = self._session
        session.lines_added += changed.added
        session.lines_removed += changed.removed
        if testing.is_code(changed.path):
            session.edit_step = step
        row = FileRow(session.pk, *changed, step, when)
        if earlier := self.files.get(row.location):
            row.added += earlier.added
            row.removed += earlier.removed
        self.files[row.location] = row

    def save(self) -> None:
        if self._commits:
            Commit.objects.bulk_create(self._commits)
        if self._pull_requests:
            PullRequest.objects.bulk_create(self._pull_requests, ignore_conflicts=True)
