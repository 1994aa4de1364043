import django.contrib.postgres.fields
import django.db.models.fields.json
from django.db import migrations, models

import monitor.models.alerts


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0003_drop_engine_version"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="api_error",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="session",
            name="awaited",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="interrupts",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="just_rejected",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="session",
            name="rejections",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="reported_cost",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="turns",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="alert",
            name="kind",
            field=models.CharField(
                choices=[
                    ("degraded", "Degraded"),
                    ("ignored", "Reflections ignored twice"),
                    ("waiting", "Waiting too long"),
                    ("silent", "Silent"),
                    ("error", "Stopped by an API error"),
                    ("budget", "Near or over budget"),
                    ("review", "Review pending"),
                    ("attention", "Needs a decision"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="alerttarget",
            name="kinds",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("degraded", "Degraded"),
                        ("ignored", "Reflections ignored twice"),
                        ("waiting", "Waiting too long"),
                        ("silent", "Silent"),
                        ("error", "Stopped by an API error"),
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
        migrations.AlterField(
            model_name="session",
            name="activity",
            field=models.CharField(
                choices=[
                    ("working", "Working"),
                    ("idle", "Idle"),
                    ("waiting", "Waiting"),
                    ("silent", "Silent"),
                    ("error", "API error"),
                    ("ended", "Ended"),
                ],
                default="working",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                django.db.models.fields.json.KeyTransform("reply_key", "data"),
                condition=models.Q(("type", "usage")),
                name="event_reply_key",
            ),
        ),
    ]
