from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("lens", "0005_fill_the_inbox")]
    operations = [migrations.DeleteModel("Proposal")]
