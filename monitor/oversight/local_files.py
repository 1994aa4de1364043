"""What hooks on the server's own machine keep of a session in the data folder."""

import json
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from monitor.hosts.connections import Connections
from monitor.hosts.runtime import disk
from monitor.hosts.runtime.notes import Notes
from monitor.hosts.runtime.spool import Spool
from monitor.lib.files import write_atomically
from monitor.models import Project


def sessions_forget(project: Project, keys: Collection[str]) -> None:
    notes_clear(keys)
    for spool in _spools(project):
        for key in keys:
            spool.forget_losses(key)
    for path in (Path(name) for spool in _spools(project) for name in spool.files()):
        with suppress(FileNotFoundError, ValueError):  # Sent meanwhile, or never to be sent.
            events = json.loads(path.read_bytes())
            if len(kept := [each for each in events if each["session"] not in keys]) < len(events):
                write_atomically(path, json.dumps(kept))


def notes_clear(keys: Iterable[str]) -> None:
    """The notes stay, or the next hook would send the host's whole transcript again."""
    home = str(settings.DATA_FOLDER)
    hosts = disk.names(f"{home}/hooks")
    for notes in (Notes(home, host, key) for key in keys for host in hosts):
        if notes.exist:
            with notes:
                notes.start, notes.open_calls, notes.asked = {}, {}, {}


def spools_remove(project: Project) -> None:
    for spool in _spools(project):
        shutil.rmtree(spool.folder, ignore_errors=True)


def _spools(project: Project) -> list[Spool]:
    own = tuple(project.tokens.values_list("hint", flat=True))
    tokens = {target.token for target in Connections(settings.DATA_FOLDER).targets()}
    return [Spool(str(settings.DATA_FOLDER), each) for each in tokens if each.startswith(own)]
