"""Adds stems to what a search looks through."""

from django.db import migrations

from memory.facts.prose.wording import searchable


def restem(apps, schema_editor):
    rows = apps.get_model("facts", "Fact").objects
    for row in rows.only("search").iterator():
        rows.filter(pk=row.pk).update(search=searchable(row.search))


class Migration(migrations.Migration):
    dependencies = [("facts", "0001_initial")]
    operations = [migrations.RunPython(restem, migrations.RunPython.noop)]
