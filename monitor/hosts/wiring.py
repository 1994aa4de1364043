"""Applies plans to the hosts' files, and remembers enough to put back what was there."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from monitor.hosts import gitignore
from monitor.hosts.connections import PrivateFile
from monitor.hosts.plans import Edit, Plan, Site
from monitor.hosts.settings_files import Document, Setting, read_text
from monitor.lib.files import write_atomically


class Installation(msgspec.Struct):
    host: str
    folder: str  # Empty if it is for the whole user.
    with_mcp: bool
    plan: Plan


class _Original(msgspec.Struct):
    text: str | None  # None if there was no such file.
    replaced: dict[str, Any] = {}  # What each setting's slot held before.


class _Record(msgspec.Struct):
    installations: dict[str, Installation] = {}
    originals: dict[str, _Original] = {}  # By path. Installations can share a file.
    new_folders: set[str] = set()


class Wiring:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._file = PrivateFile(home / "wiring.json", _Record)

    def installed(self) -> list[tuple[Site, Plan]]:
        return [
            (Site(each.host, self._home, folder, each.with_mcp), each.plan)
            for each in self._file.read().installations.values()
            for folder in [Path(each.folder) if each.folder else None]
        ]

    def install(self, site: Site, make_plan: Callable[[Site], Plan]) -> Plan:
        plan = make_plan(site)
        _changes(plan)  # Raises for a file that cannot take them, while nothing is changed yet.
        earlier = self._file.read().installations.get(site.options)
        if earlier and earlier.plan != plan:
            self.uninstall(site)
            plan = make_plan(site)
        with self._file.editing() as record:  # First, so that a failure below can be undone.
            _remember(record, plan)
            folder = str(site.folder or "")
            record.installations[site.options] = Installation(
                site.host, folder, site.with_mcp, plan
            )
        with self._file.editing() as record:
            for path, text in _changes(plan).items():
                # Ours hold no secret, and an agent in a container may run as another user.
                _write(Path(path), text, 0o644 if path in plan.files else 0o600)
            for path in set(plan.paths) - set(plan.for_git):
                if site.folder and record.originals[path].text is None:
                    gitignore.hide(site.folder, Path(path))
        return plan

    def uninstall(self, site: Site) -> None:
        with self._file.editing() as record:
            if not (installation := record.installations.pop(site.options, None)):
                return
            plan, others = installation.plan, [each.plan for each in record.installations.values()]
            for path in plan.paths:
                sharing = [other for other in others if path in other.paths]
                original = record.originals[path]
                if path in plan.edits:
                    kept = [each for other in sharing for each in other.edits[path].settings]
                    _revert(Path(path), plan.edits[path], original, kept)
                elif not sharing and Path(path).exists():
                    _write(Path(path), original.text)
                if not sharing:
                    del record.originals[path]
                if site.folder:
                    gitignore.unhide(site.folder, Path(path))
            for folder in sorted(record.new_folders, reverse=True):
                with suppress(OSError):  # It stays if it holds anything else.
                    Path(folder).rmdir()
            record.new_folders = {each for each in record.new_folders if Path(each).exists()}


def drifted(plan: Plan) -> list[str]:
    """The files that no longer hold what the plan put there."""
    return list(_changes(plan))


def _changes(plan: Plan) -> dict[str, str]:
    changes = {path: text for path, text in plan.files.items() if read_text(Path(path)) != text}
    for path, edit in plan.edits.items():
        document = Document.load(Path(path), edit.syntax)
        if not all(map(document.has, edit.settings)):
            for setting in edit.settings:
                document.add(setting)
            changes[path] = document.text()
    return changes


def _remember(record: _Record, plan: Plan) -> None:
    for path in plan.paths:
        record.originals.setdefault(path, _Original(read_text(Path(path))))
        record.new_folders |= {str(each) for each in Path(path).parents if not each.exists()}
    for path, edit in plan.edits.items():
        document = Document.load(Path(path), edit.syntax)
        for setting in edit.settings:
            before = document.has(setting) if setting.is_item else document.get(*setting.keys)
            record.originals[path].replaced.setdefault(setting.slot, before)


def _revert(path: Path, edit: Edit, original: _Original, kept: list[Setting]) -> None:
    """Changes that others have made to the file since it was connected stay."""
    if not path.exists():
        return
    document, first = Document.load(path, edit.syntax), Document(path, edit.syntax, original.text)
    still_wanted = {setting.slot: setting for setting in kept}
    for setting in edit.settings:
        if setting.slot in still_wanted:
            document.add(still_wanted[setting.slot])
            continue
        before = original.replaced.pop(setting.slot, None)
        if "cogneti" not in setting.keys and not document.has(setting):
            continue  # The user has decided otherwise since.
        if before is None or (setting.is_item and not before):
            document.remove(setting, first)
        elif not setting.is_item:
            document.add(Setting(setting.keys, before))
    _write(path, original.text if document.get() == first.get() else document.text())


def _write(path: Path, text: str | None, mode: int = 0o600) -> None:
    path = path.resolve()  # Settings are often links into a repository of dotfiles.
    if text is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, text, path.stat().st_mode & 0o777 if path.exists() else mode)
