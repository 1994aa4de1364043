"""Judges facts at one reader's commit, within the time that a read may take."""

from contextlib import suppress
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from memory.facts.checking.deadline import Deadline, OutOfTimeError
from memory.facts.checking.git import GitError
from memory.facts.checking.verdicts import Difference, Status, is_confined, judge
from memory.facts.models import Checkout, CheckoutVerdict, Fact
from memory.facts.models.facts import FactQuerySet
from memory.facts.repository import UNSEEN, Repository
from memory.facts.verification.verifying import PENDING
from monitor.models import Project

NOT_YET = "It could not be checked in time. A worker is checking it."


class Checker:
    def __init__(self, project: Project, commit: str, branch: str, earlier: str = "") -> None:
        """`earlier` is a commit that the reader was at, for when its own is unknown."""
        self.project, self.repository = project, Repository(project)
        deadline = Deadline(settings.FACTS_CHECKING_SECONDS)
        self.viewpoint = self.repository.viewpoint(deadline, commit, branch)
        if self.viewpoint.fault == UNSEEN and earlier:
            self.viewpoint = self.repository.viewpoint(deadline, earlier, branch)
            self.viewpoint = self.viewpoint._replace(fault=self.viewpoint.fault or UNSEEN)
        self.head, self.commit = self.viewpoint.head, self.viewpoint.commit
        self.seconds = deadline.remaining
        self.found_stale = False
        self.stored = (
            CheckoutVerdict.objects.filter(
                checkout__project=self.project, checkout__commit=self.commit
            )
            if self.commit not in ("", self.head)
            else None
        )

    def without_refuted(self, facts: FactQuerySet) -> FactQuerySet:
        if not self.commit:
            return facts.exclude(status=Status.REFUTED)
        refuted = Q(status=Status.REFUTED, commit=self.commit)
        if self.stored is not None:
            own = self.stored.filter(fact=OuterRef("pk"), revision=OuterRef("revision"))
            refuted |= Q(Exists(own.filter(status=Status.REFUTED)))
        return facts.exclude(refuted)

    def judged(self, facts: list[Fact], session_key: str) -> list[Fact]:
        """Where its work is missing, a pending fact is served only to the session that wrote it."""
        served = {fact.pk for fact in self._judged(facts)}
        for fact in facts:
            is_missing = not fact.commit or fact.status == Status.REFUTED or fact.note == PENDING
            if fact.is_pending and is_missing:
                served.discard(fact.pk)
                if session_key and fact.session_key == session_key:
                    fact.status, fact.note = Status.ACTIVE, PENDING
                    served.add(fact.pk)
        return [fact for fact in facts if fact.pk in served]

    def _judged(self, facts: list[Fact]) -> list[Fact]:
        if not self.commit:
            return [unverified(fact, self.viewpoint.fault) for fact in facts]
        stale = {fact.pk: fact for fact in facts if fact.commit != self.commit}
        if stale and self.stored is not None:
            rows = self.stored.filter(fact__in=stale)
            for row in rows.values("fact", "revision", "status", "findings", "note"):
                if row["revision"] == stale[row["fact"]].revision:
                    self._apply(stale.pop(row["fact"]), row)
        if stale:
            self.found_stale = True
            self._check(stale)
        # What was refuted when it was last checked is held back until it is checked again.
        return [
            unverified(fact, NOT_YET) if fact.pk in stale else fact
            for fact in facts
            if fact.status != Status.REFUTED
        ]

    def _check(self, stale: dict[int, Fact]) -> None:
        deadline = Deadline(self.seconds)
        try:
            self._carry_over(stale, deadline)
            for fact in list(stale.values()):
                deadline.left()
                snapshot = self.repository.snapshot(self.commit, deadline)
                verdict = judge(fact.claim, snapshot, deadline)
                self._apply(stale.pop(fact.pk), msgspec.to_builtins(verdict._asdict()))
        except (OutOfTimeError, GitError):
            self.seconds = 0
        else:
            self.seconds = deadline.remaining

    def _carry_over(self, stale: dict[int, Fact], deadline: Deadline) -> None:
        """Reuses verdicts whose files have not changed, as a git diff is faster than verifying."""
        differences: dict[str, Difference] = {}
        with suppress(GitError):  # A commit that was rebased away may be gone.
            for fact in list(stale.values()):
                deadline.left()
                if not (fact.commit and is_confined(claim := fact.claim)):
                    continue
                if fact.commit not in differences:
                    paths = self.repository.git.changed(fact.commit, self.commit, deadline)
                    differences[fact.commit] = Difference(paths)
                if differences[fact.commit].spares(claim, deadline):
                    stale.pop(fact.pk).commit = self.commit

    def _apply(self, fact: Fact, verdict: Any) -> None:
        fact.status, fact.findings, fact.note = (
            verdict["status"],
            verdict["findings"],
            verdict["note"],
        )
        fact.commit = self.commit

    def hand_over(self) -> None:
        """Workers look for what is due every few seconds, so no read waits for the broker."""
        if self.found_stale and self.commit != self.head:
            transaction.on_commit(
                lambda: Checkout.objects.bulk_create(
                    [Checkout(project=self.project, commit=self.commit)],
                    update_conflicts=True,
                    unique_fields=["project", "commit"],
                    update_fields=["is_due", "asked_at"],
                ),
                robust=True,
            )


def unverified(fact: Fact, why: str) -> Fact:
    fact.status, fact.findings, fact.commit, fact.note = Status.ACTIVE, [], "", why
    return fact
