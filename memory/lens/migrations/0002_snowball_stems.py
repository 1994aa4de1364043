"""Stems each entry's terms with Snowball."""

from django.db import migrations

from memory.lens.rules.terms import terms


def restem(apps, schema_editor):
    rows = apps.get_model("lens", "Entry").objects
    for row in rows.only("text").iterator():
        rows.filter(pk=row.pk).update(terms=sorted(terms(row.text)))


class Migration(migrations.Migration):
    dependencies = [("lens", "0001_initial")]
    operations = [migrations.RunPython(restem, migrations.RunPython.noop)]
