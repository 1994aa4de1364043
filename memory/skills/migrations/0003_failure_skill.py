from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("skills", "0002_snowball_stems")]
    operations = [
        migrations.AddField(
            "failure",
            "skill",
            models.ForeignKey("skills.skill", models.SET_NULL, null=True, related_name="failures"),
        )
    ]
