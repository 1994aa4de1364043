from monitor.models.access import Role, Token, TokenRole, User
from monitor.models.alerts import Alert, AlertKind, AlertTarget, Delivery
from monitor.models.audit import AuditEntry
from monitor.models.costs import Spend
from monitor.models.outbox import Injection, Reflection, Source, Status
from monitor.models.outcomes import Outcome, Verdicts
from monitor.models.oversight import Mode
from monitor.models.projects import OnTimeout, Project
from monitor.models.sessions import Activity, Event, Origin, PrunedEvent, Session
from monitor.models.work import (
    MOST_OVERLAPS,
    TRUNKS,
    Commit,
    Fate,
    FileChange,
    Overlap,
    OverlapKind,
    PullRequest,
)
