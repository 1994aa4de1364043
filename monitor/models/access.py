from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from monitor.models.projects import Project


class Role(models.TextChoices):
    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"


class TokenRole(models.TextChoices):
    AGENT = "agent"
    VIEWER = "viewer"
    OPERATOR = "operator"


class User(AbstractUser):
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)
    projects = models.ManyToManyField(Project, related_name="members", blank=True)
    all_projects = models.BooleanField("member of every project", default=False)
    links_voided_at = models.DateTimeField(null=True, blank=True)
    deactivations = models.PositiveIntegerField(default=0, editable=False)

    def set_password(self, raw_password: str | None) -> None:
        super().set_password(raw_password)
        if self.pk:
            self.links_voided_at = timezone.now()

    def get_session_auth_hash(self) -> str:
        """Each deactivation changes it, which signs every browser out for good."""
        return super().get_session_auth_hash() + "." * self.deactivations

    def clean(self) -> None:
        super().clean()
        namesakes = User.objects.filter(username__iexact=self.username).exclude(pk=self.pk)
        if namesakes.exclude(username=self.username).exists():
            raise ValidationError({"username": "A user has that name in other letter case."})

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)

    @property
    def can_operate(self) -> bool:
        return self.has_role(Role.OPERATOR)

    def has_role(self, role: Role) -> bool:
        """Each role may do all that the ones before it may."""
        return self.is_superuser or Role.values.index(self.role) >= Role.values.index(role)

    def visible_projects(self) -> models.QuerySet[Project]:
        return Project.objects.all() if self.is_admin or self.all_projects else self.projects.all()


class Token(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=200, blank=True)
    role = models.CharField(max_length=10, choices=TokenRole, default=TokenRole.AGENT)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12)  # Its first characters, to tell tokens apart.
    created_at = models.DateTimeField(auto_now_add=True)
    maker = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="tokens")
    used_at = models.DateTimeField(null=True, blank=True)  # To the minute.
    revoked_at = models.DateTimeField(null=True, blank=True)
    # The tokens that it replaced on some machine, whose sessions it may go on with.
    predecessors = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"token {self.name or self.hint}"
