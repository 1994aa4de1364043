from __future__ import annotations

import os
from zlib import adler32, crc32

from monitor.hosts.runtime.fastjson import dumps


def digest(*values: object) -> str:
    data = dumps(values)
    return f"{crc32(data):08x}{adler32(data):08x}"


def read(path: str) -> bytes:
    """Nothing if the file is gone: other hooks work on the same folder."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:
        remove(draft)
        raise


def tally(path: str, count: int) -> None:
    """Adds to a number that is kept as the length of a hollow file, which a full disk can hold."""
    with open(path, "ab") as file:
        file.truncate(file.tell() + count)


def remove(path: str) -> None:
    try:  # noqa: SIM105
        os.remove(path)
    except FileNotFoundError:
        pass


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except FileNotFoundError:
        return []
