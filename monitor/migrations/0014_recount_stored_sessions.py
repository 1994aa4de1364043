from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0013_work_and_context"),
    ]

    operations = [
        # A worker then reads their events, so that the upgrade itself stays quick.
        migrations.RunSQL(
            "UPDATE monitor_session SET needs_recount = true", migrations.RunSQL.noop
        ),
    ]
