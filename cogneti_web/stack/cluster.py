"""Where the private Postgres keeps its files, and who runs it."""

import os
import pwd
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

from cogneti_web.stack.locks import exclusive
from monitor.lib.errors import CognetiError

# Postgres refuses to run as root, and no other user can enter root's home.
SYSTEM_FOLDER = Path("/var/lib/cogneti")
MAX_SOCKET_FOLDER_BYTES = 85


def is_root() -> bool:
    return os.geteuid() == 0


@dataclass(frozen=True)
class Cluster:
    folder: Path

    @classmethod
    def of(cls, home: Path) -> Self:
        link = home / "postgres"
        with exclusive(home / "postgres.lock"):
            if link.is_symlink() and not link.exists():
                raise CognetiError(f"{link} points to {link.readlink()}, which is gone")
            if is_root() and not link.exists():
                with suppress(FileExistsError):
                    SYSTEM_FOLDER.mkdir()
                    SYSTEM_FOLDER.chmod(0o711)
                target = Path(tempfile.mkdtemp(prefix="cluster-", dir=SYSTEM_FOLDER))
                target.chmod(0o711)
                link.symlink_to(target)
            link.mkdir(mode=0o700, exist_ok=True)
        return cls(link.resolve())

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def log(self) -> Path:
        return self.folder / "postgres.log"

    @property
    def lease_lock(self) -> Path:
        """Shared by every process that needs Postgres."""
        return self.folder / "lease.lock"

    @property
    def keeper_lock(self) -> Path:
        return self.folder / "keeper.lock"

    @property
    def sockets(self) -> Path:
        beside = self.folder / "socket"
        name = os.fsencode(beside)
        if len(name) <= MAX_SOCKET_FOLDER_BYTES and b"," not in name:
            return beside
        from hashlib import sha256  # It loads OpenSSL, which the keeper has no other use for.

        return Path(f"/tmp/cogneti-{sha256(name).hexdigest()[:16]}")  # noqa: S108

    @property
    def version(self) -> int | None:
        marker = self.data / "PG_VERSION"
        return int(marker.read_text()) if marker.exists() else None

    def owner(self) -> tuple[int, int]:
        if not is_root():
            return os.geteuid(), os.getegid()
        if self.data.exists() and (stat := self.data.stat()).st_uid:
            return stat.st_uid, stat.st_gid
        try:
            account = pwd.getpwnam("postgres")
        except KeyError:
            account = pwd.getpwnam("nobody")
        return account.pw_uid, account.pw_gid

    def as_owner(self) -> dict[str, Any]:
        """Arguments for `subprocess` that run a program as the cluster's owner."""
        user, group = self.owner()
        switch = {"user": user, "group": group, "extra_groups": []} if is_root() else {}
        return {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}, **switch}

    def make_private(self, path: Path) -> None:
        """The socket takes no password, so this folder's mode is what keeps others out."""
        path.mkdir(mode=0o700, exist_ok=True)
        user, group = self.owner()
        if path.is_symlink() or path.stat().st_uid not in (user, os.geteuid()):
            raise CognetiError(f"{path} belongs to another user")
        os.chown(path, user, group)
        path.chmod(0o700)

    def postmaster(self) -> psutil.Process | None:
        """The running server. After a crash, the pid on file may be dead or someone else's."""
        with suppress(OSError, ValueError, IndexError, psutil.Error):
            process = psutil.Process(int((self.data / "postmaster.pid").read_text().split()[0]))
            if str(self.data) in " ".join(process.cmdline()):
                return process
        return None
