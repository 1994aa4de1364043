import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("monitor", "0001_initial"), ("evidence", "0002_hand_over_verdicts")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Verdicts",
                    fields=[
                        (
                            "session",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                serialize=False,
                                to="monitor.session",
                            ),
                        ),
                        (
                            "by_operator",
                            models.CharField(
                                blank=True,
                                choices=[("success", "Success"), ("failure", "Failure")],
                                max_length=10,
                            ),
                        ),
                        (
                            "by_report",
                            models.CharField(
                                blank=True,
                                choices=[("success", "Success"), ("failure", "Failure")],
                                max_length=10,
                            ),
                        ),
                        (
                            "by_host",
                            models.CharField(
                                blank=True,
                                choices=[("success", "Success"), ("failure", "Failure")],
                                max_length=10,
                            ),
                        ),
                        ("reported_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("reported_step", models.PositiveIntegerField(default=0)),
                    ],
                ),
            ]
        )
    ]
