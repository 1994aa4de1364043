import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.management import call_command

from monitor.models import Project, User
from monitor.operations.backups.archive import Backup
from monitor.operations.backups.restoring import backup_restore
from tests.releases import data
from tests.support.api import Api
from tests.support.events import FAILING

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))


def unpack(release, folder):
    with ZipFile(folder / "backup.zip", "w", ZIP_DEFLATED) as archive:
        for path in filter(Path.is_file, (release / "backup").rglob("*")):
            archive.write(path, path.relative_to(release / "backup"))
    with (folder / "backup.zip").open("rb") as file:
        backup_restore(backup=Backup(file), folder=folder)


def restore(release, folder):
    unpack(release, folder)
    call_command("migrate", verbosity=0)


def known_then(now, then):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_then(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [known_then(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_releases_data_opens_whole_and_its_sessions_go_on(release, tmp_path):
    restore(release, tmp_path)
    api = Api(Project.objects.get(), "operator")
    then = json.loads((release / "answers.json").read_text())

    assert known_then(data.answers(api, then), then) == then
    assert User.objects.get(username="keeper").check_password(data.PASSWORD)
    reply = api.send(FAILING | {"id": "first"}, FAILING, session="unfinished")
    assert (reply["accepted"], reply["duplicates"]) == (1, 1)
    assert "reflection" in [each["source"] for each in reply["inject"]]
