"""Tokens, users and one-time sign-in links."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth.password_validation import validate_password
from django.core import signing
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from monitor import live
from monitor.accounts import audit, throttle
from monitor.lib import rows
from monitor.lib.errors import ConflictError
from monitor.models import Project, Role, Token, TokenRole, User

TOKEN_PREFIX = "cgn_"  # noqa: S105
LINK_SECONDS = 24 * 3600
_LINK_SALT = "monitor.access"  # Changing it voids every link that is out.
_USE_PRECISION = timedelta(minutes=1)  # A write for every hook would slow them all.
_TOKENS, _PROJECTS = rows.Table(Token), rows.Table(Project)
_FIND_TOKEN = f"""
    SELECT {_TOKENS.columns}, {_PROJECTS.columns}
    FROM monitor_token JOIN monitor_project ON monitor_project.id = project_id
    WHERE digest = %s AND revoked_at IS NULL
"""


@transaction.atomic
def token_create(
    *, project: Project, role: str, name: str = "", actor: audit.Actor = audit.COMMAND_LINE
) -> str:
    """The secret is returned once. Only its hash is stored."""
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    token = Token(project=project, role=role, name=name, digest=_digest(secret), hint=secret[:10])
    token.maker = actor if isinstance(actor, User) else None
    token.clean_fields()
    token.save()
    audit.record(actor, "created", token, project=project, detail=f"role: {role}")
    return secret


@transaction.atomic
def token_revoke(*, token: Token, actor: audit.Actor) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, "revoked", token, project=token.project)


@transaction.atomic
def token_succeed(*, token: Token, old_secret: str) -> bool:
    """Whoever holds both may go on with the old one's sessions. False if it is unknown here."""
    if not (old := token.project.tokens.filter(digest=_digest(old_secret)).first()):
        return False
    if not old.revoked_at:
        token.predecessors.add(old, *old.predecessors.all())
    return True


def token_find(secret: str) -> Token | None:
    for row in rows.fetch(_FIND_TOKEN, [_digest(secret)]):
        token = _TOKENS.load(row[: _TOKENS.width])
        token.project = _PROJECTS.load(row[_TOKENS.width :])
        return token
    return None


def token_admit(secret: str) -> Token | None:
    """The token behind a request, which counts towards its rate limit."""
    if token := token_find(secret):
        throttle.request_admit(token)
        now = timezone.now()
        if not token.used_at or now - token.used_at > _USE_PRECISION:
            Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing but delay to every hook.
    return sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def user_create(
    *,
    username: str,
    role: str,
    password: str | None,
    projects: Iterable[Project] | None = None,
    actor: audit.Actor = audit.COMMAND_LINE,
) -> User:
    """Without `projects`, the user is a member of all, present and future."""
    user = User(username=username, role=role, all_projects=projects is None)
    if password is not None:
        validate_password(password, user)
    user.set_password(password)
    user.full_clean()
    user.save()
    user.projects.set(projects or ())
    audit.record(actor, "created the user", user, project=None, detail=_access_of(user))
    return user


@transaction.atomic
def user_update(
    *,
    user: User,
    role: str,
    projects: Iterable[Project] | None,
    is_active: bool = True,
    actor: audit.Actor,
) -> User:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    only_admin = list(admins.order_by("pk").select_for_update()) == [user]
    if only_admin and not (role == Role.ADMIN and is_active):
        raise ConflictError(f"{user} is the only admin. Make another one first.")
    user.role, user.is_active, user.all_projects = role, is_active, projects is None
    user.save(update_fields=["role", "is_active", "all_projects"])
    if not is_active:
        ended = {"links_voided_at": timezone.now(), "deactivations": F("deactivations") + 1}
        User.objects.filter(pk=user.pk).update(**ended)
    user.projects.set(projects or ())
    audit.record(actor, "changed the user", user, project=None, detail=_access_of(user))
    _tokens_limit(user, actor)
    live.access_changed()
    return user


def _tokens_limit(user: User, actor: audit.Actor) -> None:
    """A token may do no more than its maker. The team's agents go on reporting with theirs."""
    visible = set(user.visible_projects()) if user.is_active else set()
    for token in user.tokens.filter(revoked_at=None).select_related("project"):
        is_member = token.project in visible
        if token.role == TokenRole.VIEWER and not is_member:
            token_revoke(token=token, actor=actor)
        elif token.role == TokenRole.OPERATOR and not (is_member and user.can_operate):
            token.role = TokenRole.AGENT
            token.save(update_fields=["role"])
            audit.record(actor, "ended the operator rights of", token, project=token.project)


def _access_of(user: User) -> str:
    has_all = user.all_projects or user.is_admin
    projects = "every project" if has_all else ", ".join(map(str, user.projects.all()))
    return f"{user.role} in {projects or 'no project'}" if user.is_active else "deactivated"


def first_admin() -> User:
    admin = User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first()
    taken = User.objects.filter(username="admin").exists()
    name = f"admin-{secrets.token_hex(2)}" if taken else "admin"
    return admin or user_create(username=name, role=Role.ADMIN, password=None)


@transaction.atomic
def sign_in_path(user: User, actor: audit.Actor = audit.COMMAND_LINE) -> str:
    """A link that works until the user's next sign-in, link, password or deactivation."""
    user.links_voided_at = timezone.now()
    user.save(update_fields=["links_voided_at"])
    audit.record(actor, "made a sign-in link for", user, project=None)
    code = signing.dumps([user.pk, _link_stamp(user)], salt=_LINK_SALT)
    return reverse("sign-in-link", args=[code])


@transaction.atomic
def sign_in_redeem(code: str) -> User | None:
    try:
        user_id, stamp = signing.loads(code, salt=_LINK_SALT, max_age=LINK_SECONDS)
    except signing.BadSignature:
        return None
    user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
    if user is None or _link_stamp(user) != stamp:
        return None
    user.last_login = timezone.now()
    user.save(update_fields=["last_login"])
    audit.record(user, "signed in by a link", project=None)
    return user


def _link_stamp(user: User) -> float:
    times = filter(None, (user.last_login, user.links_voided_at))
    return max((time.timestamp() for time in times), default=0)
