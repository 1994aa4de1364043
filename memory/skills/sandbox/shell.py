"""Runs one shell command in bubblewrap, on a folder that never exists outside it.

A folder travels as a tar archive, so copying one is free and no link in it is ever followed here.
"""

import os
import platform
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from memory.skills.errors import UnavailableError
from memory.skills.sandbox import seccomp

WORK_FOLDER = "/work"
FOLDER_BYTES = 16 << 20
COMMAND_SECONDS = 10
_NOBODY = 65534
_TIMED_OUT = 124
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",  # noqa: S108
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",
}
_SCRIPT = f"""
    exec 3>&2 2>/dev/null
    ulimit -f {2 * FOLDER_BYTES >> 10} -c 0
    tar --extract --preserve-permissions
    (
        ulimit -u 32 -v 1000000
        exec timeout -k 1 "$1" bash -c "$(cat /command)"
    ) </dev/null >&3 2>&3 3>&-
    status=$?
    kill -KILL -1
    chmod u+rx .; tar --create --sort=name --ignore-failed-read .
    exit $status
"""


class Ran(NamedTuple):
    status: int
    output: str
    folder: bytes


@dataclass(frozen=True)
class Shell:
    program: Path  # Bubblewrap.
    seconds: int = COMMAND_SECONDS

    def require(self, *programs: str) -> None:
        ran = self.run(b"", f"hash {' '.join(programs)}")
        if ran.status or not ran.folder:
            raise UnavailableError(f"the sandbox cannot run commands: {ran.output.strip()}")

    def run(self, folder: bytes, command: str) -> Ran:
        """Nothing that the command started outlives it."""
        rules = seccomp.program(platform.machine(), may_fork=True)
        with ExitStack() as stack:
            files = [stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(5)]
            before, filters, script, output, after = (file.fileno() for file in files)
            os.pwrite(before, folder, 0)
            os.pwrite(filters, rules, 0)
            os.pwrite(script, command.encode(errors="replace"), 0)
            status = _TIMED_OUT
            with suppress(subprocess.TimeoutExpired):
                status = subprocess.run(
                    [self.program, *_options(filters, script), _SCRIPT, "-", str(self.seconds)],
                    stdin=before,
                    stdout=after,
                    stderr=output,
                    env=_ENVIRONMENT,
                    cwd="/",
                    pass_fds=(filters, script),
                    timeout=self.seconds + 30,
                    start_new_session=True,
                    check=False,
                    **_as_nobody(),
                ).returncode
            said = os.pread(output, 2 * FOLDER_BYTES, 0).decode(errors="replace")
            if status == _TIMED_OUT:
                said += f"\nTimed out after {self.seconds} seconds."
            return Ran(status, said, os.pread(after, os.fstat(after).st_size, 0) or folder)


def _options(filters: int, script: int) -> list[str]:
    views = (word for place in _SYSTEM for word in ("--ro-bind-try", place, place))
    own = f"""
        --unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --hostname sandbox
        --as-pid-1 --die-with-parent --new-session --seccomp {filters}
        --ro-bind-data {script} /command --dev /dev --remount-ro /dev --proc /proc
        --size {FOLDER_BYTES} --tmpfs /tmp --size {FOLDER_BYTES} --tmpfs {WORK_FOLDER}
        --chdir {WORK_FOLDER} --remount-ro / bash -c
    """
    return [*views, *own.split()]


def _as_nobody() -> dict[str, Any]:
    """Root owns the machine's devices, and no limit on processes binds it."""
    return {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
