import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("lens", "0003_shared_change_columns"),
        ("monitor", "0006_session_sender"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="vouched",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="waits",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="writer",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="monitor.token",
            ),
        ),
        migrations.AddField(
            model_name="settings",
            name="trusts_agents",
            field=models.BooleanField(
                default=False,
                help_text="What one writes reaches all at once, and is no proposal.",
                verbose_name="trust this project's agents",
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="action",
            field=models.CharField(
                choices=[
                    ("added", "Added"),
                    ("accepted", "Accepted"),
                    ("imported", "Imported"),
                    ("repeated", "Added again"),
                    ("strengthened", "Strengthened"),
                    ("weakened", "Weakened"),
                    ("corrected", "Weakened by a correction"),
                    ("pruned", "Pruned"),
                    ("restored", "Restored"),
                    ("pinned", "Pinned"),
                    ("unpinned", "Unpinned"),
                    ("retimed", "Half-life changed"),
                    ("evolved", "Evidence"),
                    ("resolved", "Resolved"),
                    ("parked", "Parked"),
                    ("revived", "Revived"),
                ],
                max_length=15,
            ),
        ),
    ]
