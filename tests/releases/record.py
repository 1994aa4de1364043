"""`uv run python -m tests.releases.record` keeps what this release offers and stores."""

import json
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from benchmarks.harness import database

FOLDER = Path(__file__).with_name(version("cogneti"))


def record():
    from django.db import connection
    from django.test.utils import setup_test_environment

    from monitor.accounts.projects import project_named
    from monitor.operations.backups.saving import backup_create
    from tests.releases import data, offers
    from tests.support.api import Api

    setup_test_environment()
    project = project_named("default")
    api = Api(project, "operator")
    data.fill(project, api)
    answers = data.answers(api)
    FOLDER.mkdir()  # A release's record is never written again.
    (FOLDER / "offers.txt").write_text("".join(f"{line}\n" for line in sorted(offers.current())))
    (FOLDER / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n")
    with tempfile.TemporaryDirectory() as empty:
        backup_create(path=Path(empty, "backup.zip"), folder=Path(empty))
        with ZipFile(Path(empty, "backup.zip")) as backup:
            backup.extractall(FOLDER / "backup")  # As text, so that it can be reviewed.
    connection.close()


if __name__ == "__main__":
    with database():
        record()
