from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0002_take_over_verdicts"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="session",
            name="engine_version",
        ),
    ]
