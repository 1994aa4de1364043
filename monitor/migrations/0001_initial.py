from decimal import Decimal

import django.contrib.auth.models
import django.contrib.auth.validators
import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models

import monitor.models.alerts
import monitor.models.oversight


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        TrigramExtension(),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "muted",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=monitor.models.oversight.detector_choices, max_length=40
                        ),
                        blank=True,
                        default=list,
                        size=None,
                        verbose_name="muted patterns",
                    ),
                ),
                (
                    "token_budget",
                    models.BigIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "cost_budget",
                    models.DecimalField(
                        blank=True,
                        decimal_places=4,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.0001"))],
                        verbose_name="cost budget (USD)",
                    ),
                ),
                (
                    "minutes_budget",
                    models.IntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="time budget (minutes of work)",
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w(?:[\\w./ -]*\\w)?\\Z",
                                "Use letters, digits, spaces and . / _ - in a name.",
                            )
                        ],
                    ),
                ),
                ("repo", models.CharField(blank=True, max_length=1000, verbose_name="repository")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("auto", "Auto: deliver at once"),
                            ("review", "Review: wait for a person"),
                            ("shadow", "Shadow: record only"),
                        ],
                        default="auto",
                        max_length=10,
                    ),
                ),
                (
                    "review_seconds",
                    models.IntegerField(
                        default=300,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="time for review (seconds)",
                    ),
                ),
                (
                    "on_timeout",
                    models.CharField(
                        choices=[("send", "Send it"), ("drop", "Drop it")],
                        default="send",
                        max_length=10,
                        verbose_name="if nobody reviews it",
                    ),
                ),
                ("advice", models.JSONField(blank=True, default=dict)),
                (
                    "holdout",
                    models.FloatField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="share of sessions held out",
                    ),
                ),
                (
                    "retention_days",
                    models.IntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                        verbose_name="keep events for (days)",
                    ),
                ),
                (
                    "waiting_minutes",
                    models.IntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="alert on an approval after (minutes)",
                    ),
                ),
                (
                    "silent_minutes",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="silent after (minutes)",
                    ),
                ),
                (
                    "abandon_minutes",
                    models.IntegerField(
                        default=360,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="abandoned after (minutes)",
                    ),
                ),
                ("thresholds", models.JSONField(blank=True, default=dict)),
                ("rules", models.JSONField(blank=True, default=list)),
                ("scope", models.JSONField(blank=True, default=list)),
                ("baselines", models.JSONField(blank=True, default=dict)),
                ("profile_version", models.PositiveIntegerField(default=1)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="project_name_unique",
                        violation_error_message="A project with this name already exists.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="AlertTarget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("url", models.CharField(max_length=2000, verbose_name="Apprise URL")),
                (
                    "owner",
                    models.CharField(
                        blank=True,
                        help_text="A person, as the fleet names them. Empty for everyone.",
                        max_length=200,
                        verbose_name="only the sessions of",
                    ),
                ),
                (
                    "kinds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("degraded", "Degraded"),
                                ("ignored", "Reflections ignored twice"),
                                ("waiting", "Waiting too long"),
                                ("silent", "Silent"),
                                ("budget", "Near or over budget"),
                                ("review", "Review pending"),
                                ("attention", "Needs a decision"),
                            ],
                            max_length=10,
                        ),
                        default=monitor.models.alerts.every_kind,
                        size=None,
                        verbose_name="alerts",
                    ),
                ),
                ("snoozed_until", models.DateTimeField(blank=True, null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alert_targets",
                        to="monitor.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("viewer", "Viewer"),
                            ("operator", "Operator"),
                            ("admin", "Admin"),
                        ],
                        default="viewer",
                        max_length=10,
                    ),
                ),
                (
                    "all_projects",
                    models.BooleanField(default=False, verbose_name="member of every project"),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
                (
                    "projects",
                    models.ManyToManyField(
                        blank=True, related_name="members", to="monitor.project"
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "muted",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=monitor.models.oversight.detector_choices, max_length=40
                        ),
                        blank=True,
                        default=list,
                        size=None,
                        verbose_name="muted patterns",
                    ),
                ),
                (
                    "token_budget",
                    models.BigIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "cost_budget",
                    models.DecimalField(
                        blank=True,
                        decimal_places=4,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(Decimal("0.0001"))],
                        verbose_name="cost budget (USD)",
                    ),
                ),
                (
                    "minutes_budget",
                    models.IntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="time budget (minutes of work)",
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("parent_key", models.CharField(blank=True, max_length=200)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("otlp", "OTLP"),
                            ("import", "Import"),
                            ("demo", "Demo"),
                        ],
                        max_length=10,
                    ),
                ),
                ("title", models.TextField(blank=True)),
                ("host", models.TextField(blank=True)),
                ("agent", models.TextField(blank=True)),
                ("model", models.TextField(blank=True)),
                ("user", models.TextField(blank=True)),
                ("machine", models.TextField(blank=True)),
                ("cwd", models.TextField(blank=True)),
                ("branch", models.TextField(blank=True)),
                ("commit", models.TextField(blank=True)),
                ("profile_name", models.CharField(default="coder", max_length=20)),
                ("profile", models.JSONField(null=True)),
                ("engine_state", models.BinaryField(default=b"")),
                ("engine_version", models.PositiveSmallIntegerField(default=0)),
                ("event_count", models.PositiveIntegerField(default=0)),
                ("steps", models.PositiveIntegerField(default=0)),
                ("health", models.FloatField(null=True)),
                (
                    "state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("focused", "focused"),
                            ("drifting", "drifting"),
                            ("stuck", "stuck"),
                            ("degraded", "degraded"),
                            ("recovering", "recovering"),
                        ],
                        max_length=10,
                    ),
                ),
                ("axes", models.JSONField(default=dict)),
                (
                    "recent_health",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.SmallIntegerField(), default=list, size=None
                    ),
                ),
                ("trouble", models.TextField(blank=True)),
                ("rank", models.SmallIntegerField(default=0)),
                ("input_tokens", models.BigIntegerField(null=True)),
                ("output_tokens", models.BigIntegerField(null=True)),
                ("cache_read_tokens", models.BigIntegerField(null=True)),
                ("cache_write_tokens", models.BigIntegerField(null=True)),
                ("cost", models.FloatField(null=True)),
                ("unpriced_tokens", models.BigIntegerField(default=0)),
                ("worked_seconds", models.FloatField(default=0)),
                (
                    "budget_notices",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "mode",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("auto", "Auto: deliver at once"),
                            ("review", "Review: wait for a person"),
                            ("shadow", "Shadow: record only"),
                        ],
                        max_length=10,
                    ),
                ),
                ("snoozed_until", models.DateTimeField(blank=True, null=True)),
                ("holdout", models.FloatField(default=0)),
                ("held_out", models.BooleanField(default=False)),
                ("pruned_at", models.DateTimeField(null=True)),
                (
                    "activity",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("idle", "Idle"),
                            ("waiting", "Waiting"),
                            ("silent", "Silent"),
                            ("ended", "Ended"),
                        ],
                        default="working",
                        max_length=10,
                    ),
                ),
                ("activity_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("abandoned", models.BooleanField(default=False)),
                ("wait_reported", models.BooleanField(default=False)),
                ("outcome", models.CharField(blank=True, max_length=10)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_event_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to="monitor.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Injection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("operator", "Operator"),
                            ("reflection", "Reflection"),
                            ("fact", "Fact"),
                            ("budget", "Budget"),
                            ("protocol", "Protocol"),
                            ("skill", "Skill"),
                            ("lens", "Lens"),
                        ],
                        max_length=20,
                    ),
                ),
                ("topic", models.CharField(blank=True, max_length=50)),
                ("text", models.TextField()),
                ("resumes", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting for review"),
                            ("queued", "Queued"),
                            ("sent", "Sent, unconfirmed"),
                            ("delivered", "Delivered"),
                            ("dismissed", "Dismissed"),
                            ("withdrawn", "Withdrawn"),
                            ("expired", "Expired"),
                            ("recorded", "Recorded only"),
                            ("withheld", "Withheld"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=200)),
                ("author", models.CharField(blank=True, max_length=250)),
                ("step", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                ("sent_at", models.DateTimeField(null=True)),
                ("sent_step", models.PositiveIntegerField(null=True)),
                ("delivered_at", models.DateTimeField(null=True)),
                ("batch", models.CharField(blank=True, max_length=32)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="injections",
                        to="monitor.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seq", models.PositiveIntegerField()),
                ("key", models.CharField(max_length=200)),
                ("revision", models.CharField(blank=True, max_length=64)),
                ("type", models.CharField(max_length=20)),
                ("step", models.PositiveIntegerField()),
                ("data", models.JSONField()),
                ("reading", models.JSONField(null=True)),
                ("profile", models.JSONField(null=True)),
                ("search", models.TextField(blank=True)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="monitor.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=250)),
                ("action", models.CharField(max_length=100)),
                ("subject", models.TextField(blank=True)),
                ("detail", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="monitor.project",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="monitor.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("degraded", "Degraded"),
                            ("ignored", "Reflections ignored twice"),
                            ("waiting", "Waiting too long"),
                            ("silent", "Silent"),
                            ("budget", "Near or over budget"),
                            ("review", "Review pending"),
                            ("attention", "Needs a decision"),
                        ],
                        max_length=10,
                    ),
                ),
                ("episode", models.CharField(max_length=64)),
                ("text", models.TextField()),
                ("path", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="monitor.project",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="monitor.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=200)),
                ("day", models.DateField(db_index=True)),
                ("input", models.BigIntegerField(default=0)),
                ("output", models.BigIntegerField(default=0)),
                ("cache_read", models.BigIntegerField(default=0)),
                ("cache_write", models.BigIntegerField(default=0)),
                ("cost", models.FloatField(null=True)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spends",
                        to="monitor.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("viewer", "Viewer"),
                            ("operator", "Operator"),
                        ],
                        default="agent",
                        max_length=10,
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("hint", models.CharField(max_length=12)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="monitor.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("snoozed", "Snoozed"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="monitor.alert",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="monitor.alerttarget",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "pending")),
                        fields=["due_at"],
                        name="delivery_due",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Reflection",
            fields=[
                (
                    "injection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="monitor.injection",
                    ),
                ),
                ("step", models.PositiveIntegerField()),
                ("since_step", models.PositiveIntegerField()),
                ("episode", models.PositiveIntegerField()),
                ("detector", models.CharField(max_length=40)),
                ("evidence", models.TextField()),
                ("proposed_text", models.TextField()),
                ("ignored", models.BooleanField(default=False)),
                ("decided_by", models.CharField(blank=True, max_length=250)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reflections",
                        to="monitor.session",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["rank", "-id"], name="session_worst_first"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["activity"], name="session_activity"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("parent_key", ""), _negated=True),
                fields=["project", "parent_key"],
                name="session_children",
            ),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(
                fields=("project", "key"), name="session_key_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="injection",
            index=models.Index(fields=["session", "status"], name="injection_session_status"),
        ),
        migrations.AddIndex(
            model_name="injection",
            index=models.Index(
                condition=models.Q(("status__in", ["pending", "queued"])),
                fields=["status", "expires_at"],
                name="injection_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("search", ""), _negated=True),
                fields=["search"],
                name="event_search",
                opclasses=["gin_trgm_ops"],
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("session", "seq"), name="event_seq_unique"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                fields=("session", "key", "revision"), name="event_key_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("type", "tool_call")),
                fields=("session", "step"),
                name="event_step_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                fields=("project", "kind", "episode"), name="alert_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="spend",
            constraint=models.UniqueConstraint(
                fields=("session", "model", "day"), name="spend_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="reflection",
            constraint=models.UniqueConstraint(
                fields=("session", "step", "detector"), name="reflection_unique"
            ),
        ),
    ]
