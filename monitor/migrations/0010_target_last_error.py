from django.db import migrations, models

_FROM_DELIVERIES = """
    UPDATE monitor_alerttarget target SET last_error = coalesce((
        SELECT error FROM monitor_delivery WHERE target_id = target.id AND attempts > 0
        ORDER BY id DESC LIMIT 1
    ), '')
"""


class Migration(migrations.Migration):
    dependencies = [("monitor", "0009_find_makers_and_sharers")]

    operations = [
        migrations.AddField(
            model_name="alerttarget",
            name="last_error",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.RunSQL(_FROM_DELIVERIES, migrations.RunSQL.noop),
    ]
