import shutil
from pathlib import Path

# Postgres stops when it cannot make another 16 MiB file of its log.
LEAST_FREE_BYTES = 32 * 1024 * 1024


def full_folder(home: Path) -> Path | None:
    """The data folder or its private Postgres, which may be on another disk, if one has no room."""
    folders = (folder for folder in (home, home / "postgres") if folder.exists())
    return next((each for each in folders if shutil.disk_usage(each).free < LEAST_FREE_BYTES), None)
