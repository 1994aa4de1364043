"""Finds the project of each discovered session: one for each repository, made if need be."""

import os
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from monitor.accounts.projects import project_create
from monitor.engine.events import Event, SessionStart
from monitor.hosts.connections import repository_places
from monitor.hosts.runtime.places import git, places_of
from monitor.models import TRUNKS, Project, Session
from monitor.trajectories.naming import own_name

_NESTED_WORKTREE = re.compile(r"/\.(?:[\w-]+/)?worktrees/.*")
_WORKTREE = re.compile(r"(?i)/[^/]*work(?:tree|space)s/")


class Sorter:
    """With `only`, no project is made, and a session of any other has none."""

    def __init__(self, only: Project | None = None) -> None:
        self._only = only
        self._by_session: dict[str, Project | None] = {}
        self._by_folder: dict[str, Project | None] = {}
        self._by_place: dict[str, Project] = {}
        for project in [only] if only else Project.objects.order_by("-pk"):
            self._remember(project)

    @property
    def passed_over(self) -> int:
        return sum(project is None for project in self._by_session.values())

    def project_of(self, event: Event) -> Project | None:
        """A session's first event decides."""
        if event.session not in self._by_session:
            start = (
                event if isinstance(event, SessionStart) else SessionStart(session=event.session)
            )
            self._by_session[event.session] = self._choose(start)
        return self._by_session[event.session]

    def _choose(self, start: SessionStart) -> Project | None:
        if start.parent in self._by_session:
            return self._by_session[start.parent]
        # What hooks or an earlier import have stored stays where it is.
        stored = Session.objects.filter(key__in=[start.session, start.parent])
        projects = Project.objects.filter(pk=self._only.pk) if self._only else Project.objects.all()
        if known := projects.filter(pk__in=stored.values("project")).first():
            return known
        if not self._by_folder.get(start.cwd):
            self._by_folder[start.cwd] = self._of_folder(start) if start.cwd else None
        if self._only:
            return self._by_folder[start.cwd]
        return self._by_folder[start.cwd] or self._personal()

    def _of_folder(self, start: SessionStart) -> Project | None:
        folder = Path(start.cwd)
        if not folder.is_absolute():
            return None
        nearest = next(each for each in (folder, *folder.parents) if _is_folder(each))
        if top := _main_checkout(nearest):
            return self._of_repository(top, places_of(str(nearest)))
        if nearest == folder or start.branch in ("", "HEAD"):
            return None
        # It is gone, or was on another machine, but its branch shows that it was a checkout.
        gone = _NESTED_WORKTREE.sub("", start.cwd)
        if top := self._that_had(start, nearest):
            return self._of_repository(top, places_of(top))
        return None if _WORKTREE.search(gone) else self._of_repository(gone, [gone])

    def _that_had(self, start: SessionStart, nearest: Path) -> str:
        """The checkout that still knows a deleted worktree by its path, branch or commit."""
        linked = (place for place in self._by_place if _is_folder(Path(place, ".git")))
        beside = (_main_checkout(each.parent) for each in nearest.glob("*/.git"))
        for top in dict.fromkeys([*linked, *filter(None, beside)]):
            if f"worktree {start.cwd}\n" in git(top, "worktree", "list", "--porcelain"):
                return top
            is_own_branch = start.branch not in TRUNKS
            name = start.commit or (f"refs/heads/{start.branch}" if is_own_branch else "")
            if name and git(top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"):
                return top
        return ""

    def _of_repository(self, top: str, places: Iterable[str]) -> Project | None:
        known = next(filter(None, map(self._by_place.get, places)), None)
        if known or self._only:
            return known
        return self._remember(project_create(name=_free_name(Path(top).name), repo=top))

    def _personal(self) -> Project:
        """Not `default`, which a team may share."""
        name = _as_name(f"personal {own_name()}")
        return Project.objects.filter(name__iexact=name).first() or project_create(name=name)

    def _remember(self, project: Project) -> Project:
        self._by_place |= dict.fromkeys(repository_places(project.repo), project)
        return project


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (`Path` raises inside another user's home.)


def _main_checkout(folder: Path) -> str:
    """A home folder that is under git is no repository of the work inside it."""
    shared = git(str(folder), "rev-parse", "--git-common-dir")
    top = str((folder / shared).resolve()).removesuffix("/.git") if shared else ""
    if "/.git/modules/" in top:
        top = git(str(folder), "rev-parse", "--show-toplevel")
    return "" if top == str(Path.home().resolve()) else top


def _free_name(folder_name: str) -> str:
    name = _as_name(folder_name.removesuffix(".git")) or "repository"
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in names if not Project.objects.filter(name__iexact=each).exists())


def _as_name(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text)[:90].strip(".-")
