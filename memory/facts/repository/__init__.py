"""Locates a project's repository, and resolves the commits of its branch and of each reader."""

import time
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import MIRRORED_HEAD, Git, GitError, is_url
from memory.facts.checking.snapshot import Snapshot
from memory.facts.models import Checkout, FactSettings
from memory.facts.repository.index import Index
from monitor.models import Project

CACHED_SECONDS = 2
STALE_SECONDS = 30  # A head that was seen longer ago than this verifies nothing.
UNSEEN = "Cogneti cannot see your commit, so it checked the nearest one that it knows."
_MAX_CACHED = 2000


class Viewpoint(NamedTuple):
    head: str  # Of the project's branch.
    commit: str  # The reader's or the nearest known. Either is empty if git cannot be read.
    fault: str = ""


_viewpoints: dict[tuple[object, ...], tuple[float, Viewpoint]] = {}


def data_folder(name: str) -> Path:
    return Path(settings.DATA_FOLDER, "facts", name)


def viewpoints_forget() -> None:
    _viewpoints.clear()


class Repository:
    def __init__(self, project: Project) -> None:
        self.project, self.address = project, project.repo.strip()
        self.is_mirrored = is_url(self.address)
        mirror = (
            data_folder("mirrors")
            / f"{project.pk}-{sha256(self.address.encode()).hexdigest()[:16]}"
        )
        self.git = Git(mirror if self.is_mirrored else Path(self.address).expanduser())
        self._fetched = mirror / "fetched"

    def snapshot(self, commit: str, deadline: Deadline) -> Snapshot:
        return Index(self.git, data_folder("outlines")).snapshot(commit, deadline)

    def fetch(self, deadline: Deadline) -> None:
        branch = FactSettings.of(self.project).branch
        self.git.fetch(self.address, with_head=not branch, deadline=deadline)
        self._fetched.touch()

    def head(self, deadline: Deadline) -> str:
        """The branch's commit as it is now."""
        _viewpoints.pop((self.project.pk, self.address, "", ""), None)
        viewpoint = self.viewpoint(deadline)
        if not viewpoint.head:
            raise GitError(viewpoint.fault)
        return viewpoint.head

    def viewpoint(self, deadline: Deadline, commit: str = "", branch: str = "") -> Viewpoint:
        """For a reader who is at `commit`, or who started there and works on `branch`."""
        if not self.address:
            return Viewpoint("", "", "The project has no repository.")
        key, now = (self.project.pk, self.address, commit, branch), time.monotonic()
        seen_at, cached = _viewpoints.get(key, (0, None))
        if cached and now - seen_at < CACHED_SECONDS:
            return cached
        chosen = FactSettings.of(self.project)
        try:
            found = self._resolve(chosen.branch, commit, branch, deadline)
        except GitError as error:
            return Viewpoint("", "", f"The repository cannot be read: {error}")
        except OutOfTimeError:
            if cached and now - seen_at < STALE_SECONDS:
                return cached
            return self._as_a_worker_saw(chosen, commit)
        if len(_viewpoints) > _MAX_CACHED:
            viewpoints_forget()
        _viewpoints[key] = (now, found)
        return found

    def lacks(self, commit: str) -> bool:
        return self.viewpoint(Deadline(1), commit).fault == UNSEEN

    def _resolve(self, followed: str, commit: str, branch: str, deadline: Deadline) -> Viewpoint:
        if self.is_mirrored and not self._is_fresh():
            raise GitError(f"its mirror was not fetched in the last {STALE_SECONDS} seconds")
        name = followed or (MIRRORED_HEAD if self.is_mirrored else "HEAD")
        head, own, tip = self.git.resolve([name, commit, f"refs/heads/{branch}"], deadline)
        if not head:
            raise GitError(f"it has no commit at {followed or 'HEAD'}")
        if commit and not own:
            return Viewpoint(head, tip or head, UNSEEN)
        moved_on = tip and own != tip and (not own or self.git.is_ancestor(own, tip, deadline))
        return Viewpoint(head, tip if moved_on else own or head)

    def _as_a_worker_saw(self, chosen: FactSettings, commit: str) -> Viewpoint:
        recent = timezone.now() - timedelta(seconds=STALE_SECONDS)
        head = chosen.head if chosen.seen_at and chosen.seen_at > recent else ""
        checkouts = Checkout.objects.filter(project=self.project, commit=commit)
        if head and (commit in ("", head) or checkouts.exists()):
            return Viewpoint(head, commit or head)
        return Viewpoint(head, "", "The repository did not answer in time.")

    def _is_fresh(self) -> bool:
        with suppress(OSError):
            return time.time() - self._fetched.stat().st_mtime < STALE_SECONDS - CACHED_SECONDS
        return False
