"""Tokens, users and one-time sign-in links."""

import secrets
from collections.abc import Iterable
from hashlib import sha256

from django.contrib.auth.password_validation import validate_password
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from monitor import audit, live, rows, throttle
from monitor.errors import ConflictError
from monitor.models import Project, Role, Token, User

TOKEN_PREFIX = "cgn_"  # noqa: S105
LINK_SECONDS = 24 * 3600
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
    token.clean_fields()
    token.save()
    audit.record(actor, "created", token, project=project, detail=f"role: {role}")
    return secret


@transaction.atomic
def token_revoke(*, token: Token, actor: audit.Actor) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, "revoked", token, project=token.project)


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
    user.projects.set(projects or ())
    audit.record(actor, "changed the user", user, project=None, detail=_access_of(user))
    live.access_changed()
    return user


def _access_of(user: User) -> str:
    projects = "every project" if user.all_projects else ", ".join(map(str, user.projects.all()))
    return f"{user.role} in {projects or 'no project'}" if user.is_active else "deactivated"


def first_admin() -> User:
    admin = User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first()
    taken = User.objects.filter(username="admin").exists()
    name = f"admin-{secrets.token_hex(2)}" if taken else "admin"
    return admin or user_create(username=name, role=Role.ADMIN, password=None)


def sign_in_path(user: User) -> str:
    """A link that stops working at the user's next sign-in."""
    code = signing.dumps([user.pk, _last_login(user)], salt=__name__)
    return reverse("sign-in-link", args=[code])


@transaction.atomic
def sign_in_redeem(code: str) -> User | None:
    try:
        user_id, last_login = signing.loads(code, salt=__name__, max_age=LINK_SECONDS)
    except signing.BadSignature:
        return None
    user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
    if user is None or _last_login(user) != last_login:
        return None
    user.last_login = timezone.now()
    user.save(update_fields=["last_login"])
    return user


def _last_login(user: User) -> float:
    return user.last_login.timestamp() if user.last_login else 0
