from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("facts", "0002_snowball_stems")]
    operations = [migrations.AddField("fact", "pending_until", models.DateTimeField(null=True))]
