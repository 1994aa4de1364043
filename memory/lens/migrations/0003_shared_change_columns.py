from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("lens", "0002_snowball_stems")]
    operations = [
        migrations.RenameField("change", "author", "actor"),
        migrations.RenameField("change", "at", "created_at"),
        migrations.AlterField("change", "actor", models.CharField(max_length=250)),
        migrations.AlterField("change", "created_at", models.DateTimeField(default=timezone.now)),
        migrations.AlterModelOptions("change", {"ordering": ["-created_at", "-pk"]}),
    ]
