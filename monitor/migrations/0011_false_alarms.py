from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0010_target_last_error"),
    ]

    operations = [
        migrations.AddField(
            model_name="reflection",
            name="is_false_alarm",
            field=models.BooleanField(default=False),
        ),
    ]
