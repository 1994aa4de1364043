import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitor", "0008_makers_losses_and_pruned_ids"),
        ("skills", "0004_verify_what_is_proven"),
    ]

    operations = [
        migrations.AddField(
            model_name="occurrence",
            name="attempted_in",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="monitor.session",
            ),
        ),
    ]
