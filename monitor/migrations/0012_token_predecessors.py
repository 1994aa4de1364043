from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0011_false_alarms"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="predecessors",
            field=models.ManyToManyField(blank=True, related_name="+", to="monitor.token"),
        ),
    ]
