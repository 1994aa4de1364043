"""Tells agent and operator, once each, when a session nears and when it passes a budget."""

from collections.abc import Callable
from typing import NamedTuple

from monitor import outbox
from monitor.alerts import session_alert
from monitor.costs.prices import dollars
from monitor.engine.events import Usage
from monitor.engine.text import framed
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import AlertKind, Session, Source
from monitor.sessions.family import Totals, ancestors, totals_of

NEAR = 0.8
_ADVICE = {
    "nearing": "Finish the most important part first, and start nothing new.",
    "over": "Stop at a safe point, and tell the user what is done and what is left.",
}


class Budget(NamedTuple):
    name: str
    used: float
    limit: float
    words: Callable[[float], str] = "{:,.0f}".format
    unit: str = ""

    @property
    def share(self) -> float:
        return self.used / self.limit

    @property
    def level(self) -> str:
        return "over" if self.share >= 1 else "nearing" if self.share >= NEAR else ""

    def __str__(self) -> str:
        return f"{self.words(self.used)} of {self.words(self.limit)}{self.unit}"


def budgets_of(session: Session, totals: Totals) -> list[Budget]:
    """Subagents count towards tokens and cost. Time is the session's own, while it works."""
    tokens, cost, minutes = _limits(session)
    budgets = (
        Budget("token", totals.tokens or 0, tokens, unit=" tokens"),
        Budget("cost", totals.cost or 0, cost, dollars),
        Budget("time", session.worked_seconds / 60, minutes, unit=" min"),
    )
    return [budget for budget in budgets if budget.limit]


def _limits(session: Session) -> list[float]:
    """A project's tokens and dollars are for a whole family, so only its head inherits them."""
    is_head = next(ancestors(session), None) is None
    inherits = {"token_budget": is_head, "cost_budget": is_head, "minutes_budget": True}
    return [
        float(getattr(session, name) or (inherited and getattr(session.project, name)) or 0)
        for name, inherited in inherits.items()
    ]


def _has_budget(session: Session) -> bool:
    names = ("token_budget", "cost_budget", "minutes_budget")
    return any(getattr(each, name) for each in (session, session.project) for name in names)


def _check(update: SessionUpdate) -> None:
    # A parent sends no events while its subagent spends, so the subagent checks for both.
    for holder in (update.session, *ancestors(update.session)):
        if _has_budget(holder):
            for budget in budgets_of(holder, totals_of(holder)):
                _announce(update.session, holder, budget)


def _announce(session: Session, holder: Session, budget: Budget) -> None:
    # With the limit in it, a raised budget is announced afresh.
    notice = f"{budget.name} {budget.level} {budget.limit}"
    told = notice if holder is session else f"{notice} of {holder.pk}"
    if not budget.level or told in session.budget_notices:
        return
    session.budget_notices.append(told)
    session.save(update_fields=["budget_notices"])
    status = f"is {budget.level} its {budget.name} budget: {budget}."
    session_alert(holder, AlertKind.BUDGET, episode=notice, text=f"it {status}")
    if session.has_ended:
        return
    whose = "This session" if holder is session else "The session that started you"
    outbox.injection_create(
        session=session,
        source=Source.BUDGET,
        topic=budget.name,
        text=framed(f"{whose} {status} {_ADVICE[budget.level]}"),
    )


def _may_be_budgeted(update: SessionUpdate) -> bool:
    session = update.session
    spends_for_parent = bool(session.parent_key and update.events(Usage))
    return spends_for_parent or _has_budget(session)


HANDLER = Handler(wants=_may_be_budgeted, run=_check)
