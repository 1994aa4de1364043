"""Stems each task's terms with Snowball."""

from django.db import migrations

from memory.skills.matching import terms


def restem(apps, schema_editor):
    for name in ("Skill", "Failure"):
        rows = apps.get_model("skills", name).objects
        for row in rows.only("task").iterator():
            rows.filter(pk=row.pk).update(terms=terms(row.task))


class Migration(migrations.Migration):
    dependencies = [("skills", "0001_initial")]
    operations = [migrations.RunPython(restem, migrations.RunPython.noop)]
