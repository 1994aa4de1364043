from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0006_session_sender"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="dismissals",
            field=models.JSONField(blank=True, default=dict),
        ),
    ]
