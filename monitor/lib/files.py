import os
import tempfile
from pathlib import Path

from monitor.lib.errors import CognetiError


def read_bounded(path: Path, most_bytes: int) -> bytes:
    """It reads no further than the limit, as a pipe has no size to ask for."""
    with path.open("rb") as file:
        content = file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise CognetiError(f"{path} is larger than the limit of {most_bytes >> 20} MiB")
    return content


def write_atomically(path: Path, text: str, mode: int = 0o600) -> None:
    """Readers see the old file or the new one, never a part of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
        file.write(text)
        os.fchmod(descriptor, mode)
    Path(name).replace(path)
