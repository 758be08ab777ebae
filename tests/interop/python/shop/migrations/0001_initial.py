from django.contrib.postgres.operations import CreateExtension
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True
    operations = [
        migrations.CreateModel(
            name="Customer",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False)),
                ("name", models.TextField()),
            ],
        ),
        CreateExtension("snowid"),
        migrations.RunSQL("SELECT snowflake_convert_all('{shop_customer}', accept => '{clients}')"),
    ]
