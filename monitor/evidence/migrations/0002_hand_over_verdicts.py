from django.db import migrations


class Migration(migrations.Migration):
    """The table stays, with its rows. The monitor app's next migration takes it over."""

    dependencies = [("evidence", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Verdicts", "monitor_verdicts"),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel("Verdicts")]),
    ]
