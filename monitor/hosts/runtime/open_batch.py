"""The reported calls of the batch under way, in a file that `open_batch.awk` empties at its end."""

from __future__ import annotations

import os


class OpenBatch:
    def __init__(self, folder: str, session: str) -> None:
        name = "".join(each for each in session if each.isascii() and each.isalnum())
        self._path = f"{folder}/{name[:200]}.batch"

    @property
    def has_ended(self) -> bool:
        return not (os.path.exists(self._path) and os.path.getsize(self._path))

    def add(self, call_id: str, *, is_first: bool) -> None:
        with open(self._path, "wb" if is_first else "ab") as file:
            file.write(f"{call_id}\n".encode(errors="replace"))
