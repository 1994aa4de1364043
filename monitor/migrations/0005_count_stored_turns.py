from django.db import migrations

COUNT_TURNS = """
    UPDATE monitor_session SET turns = counted.turns, rejections = counted.rejections
    FROM (
        SELECT session_id,
            count(*) FILTER (WHERE type = 'stop') AS turns,
            count(*) FILTER (WHERE type = 'approval' AND data ->> 'status' = 'denied') AS rejections
        FROM monitor_event WHERE type IN ('stop', 'approval') GROUP BY session_id
    ) counted
    WHERE id = counted.session_id
"""
# Whoever wants to hear that an agent fell silent wants to hear that its API cut it off.
ALERT_ON_ERRORS = """
    UPDATE monitor_alerttarget SET kinds = array_append(kinds, 'error') WHERE 'silent' = ANY(kinds)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0004_turns_and_api_errors"),
    ]

    operations = [
        migrations.RunSQL([COUNT_TURNS, ALERT_ON_ERRORS], migrations.RunSQL.noop),
    ]
