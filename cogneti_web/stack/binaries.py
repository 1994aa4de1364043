"""Finds Postgres on the machine, or fetches conda-forge's build."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from cogneti_web.stack.cluster import SYSTEM_FOLDER, Cluster, is_root
from monitor.lib import conda
from monitor.lib.errors import CognetiError

OLDEST, DOWNLOADED = 14, 18
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


def locate(cluster: Cluster) -> Path:
    """A folder of binaries that can open the cluster: only its own major version can."""
    wanted, choice = cluster.version, os.environ.get("COGNETI_POSTGRES", "")
    for folder in _candidates(choice):
        major = _major_version(folder, cluster)
        if major == wanted or (wanted is None and major >= OLDEST):
            return folder
    if choice not in ("", "conda"):
        needed = wanted or f"{OLDEST} or later"
        raise CognetiError(f"COGNETI_POSTGRES: {choice} holds no Postgres {needed} that can run")
    return _download(wanted or DOWNLOADED, cluster)


def _candidates(choice: str) -> Iterator[Path]:
    if choice == "conda":
        return
    if choice:
        yield Path(choice).absolute()
        return
    if program := shutil.which("postgres"):
        yield Path(program).resolve().parent
    for pattern in _USUAL_PLACES:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _major_version(folder: Path, cluster: Cluster) -> int:
    """0 unless the folder holds a whole server that the cluster's owner can run."""
    try:
        banners = [
            subprocess.check_output(
                [folder / program, "-V"], stderr=subprocess.DEVNULL, text=True, **cluster.as_owner()
            )
            for program in ("initdb", "postgres")
        ]
    except (OSError, subprocess.CalledProcessError):
        return 0
    return int(match[1]) if (match := re.search(r"\) (\d+)", banners[-1])) else 0


def _download(major: int, cluster: Cluster) -> Path:
    prefix = (SYSTEM_FOLDER if is_root() else cluster.folder) / f"postgresql-{major}"
    folder = prefix / "bin"
    try:
        conda.fetch(
            f"postgresql {major}.*", prefix, works=lambda: _major_version(folder, cluster) == major
        )
    except CognetiError as error:
        raise CognetiError(
            f"cannot fetch Postgres {major} ({error}); install it, or set DATABASE_URL"
        ) from error
    return folder
