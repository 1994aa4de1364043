"""The backup file: a zip of a manifest, each table in COPY's text format, and a few files."""

import io
import os
import struct
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, Annotated
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import msgspec

from monitor.engine.text import one_line
from monitor.lib.errors import CognetiError

FORMAT = 1
MANIFEST = "cogneti-backup.json"
# What the data folder holds besides the database, caches and locks.
KEPT_FILES = (
    *("secret-key", "url", "public-url", "connections.json", "wiring.json"),
    *("hooks/*/*", "rounds/*.json", "spool/*/*.json"),
)
MAX_RECORD_BYTES = 128 * 1024 * 1024  # Of a row or a file. Nothing that Cogneti stores comes near.
_MAX_MANIFEST_BYTES = 4 * 1024 * 1024
_CHUNK_BYTES = 1024 * 1024
# All that `zipfile` raises for bytes that it cannot read.
_UNREADABLE = (BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError, ValueError)


class Table(msgspec.Struct):
    columns: list[str]
    rows: int
    last_id: Annotated[int, msgspec.Meta(ge=1)] | None  # Its sequence, which outruns deleted rows.


class _Versioned(msgspec.Struct):
    format: int


class Manifest(_Versioned):
    release: str
    created_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    files: list[str]

    def __str__(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows as of {self.created_at:%Y-%m-%d %H:%M:%S %Z}"


@contextmanager
def created(path: Path) -> Iterator[ZipFile]:
    """Only its owner can read it, and it has its name only once it is whole."""
    target = path.resolve()
    is_writable = target.parent.is_dir() and os.access(target.parent, os.W_OK)
    if not is_writable or (target.exists() and not target.is_file()):
        raise CognetiError(f"{path} must be a plain file, in a folder that you can write to")
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".cogneti-backup.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
                yield archive
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def member_writer(archive: ZipFile, name: str) -> IO[bytes]:
    member = archive.open(name, "w", force_zip64=True)
    return io.BufferedWriter(member, _CHUNK_BYTES)


class Backup:
    """A file that has been read to its end and found whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self.name = file.name
        try:
            self._archive = ZipFile(file)
            self.manifest = self._read_manifest()
            self._verify()
        except (*_UNREADABLE, msgspec.DecodeError) as error:
            cause = one_line(str(error), 100)
            raise CognetiError(f"{self.name} is not a whole Cogneti backup ({cause})") from error

    def chunks(self, member: str) -> Iterator[bytes]:
        if member not in self._archive.NameToInfo:
            raise BadZipFile(f"it has no {member}")
        # Other methods unpack all that they are given at once, however much that becomes.
        if self._archive.getinfo(member).compress_type not in (ZIP_DEFLATED, ZIP_STORED):
            raise BadZipFile(f"{member} is not deflated")
        with self._archive.open(member) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk

    def read(self, member: str, most: int = MAX_RECORD_BYTES) -> bytes:
        if (info := self._archive.NameToInfo.get(member)) and info.file_size > most:
            raise BadZipFile(f"{member} is over the limit of {most >> 20} MiB")
        return b"".join(self.chunks(member))

    def _read_manifest(self) -> Manifest:
        content = self.read(MANIFEST, _MAX_MANIFEST_BYTES)
        if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
            raise CognetiError(f"{self.name} was made by a newer Cogneti; upgrade this one first")
        return msgspec.json.decode(content, type=Manifest)

    def _verify(self) -> None:
        for name, table in self.manifest.tables.items():
            if self._count_rows(f"tables/{name}") != table.rows:
                raise BadZipFile(f"{name} does not have its {table.rows:,} rows")
        for name in self.manifest.files:
            is_inside = ".." not in PurePosixPath(name).parts
            if not (is_inside and any(fnmatchcase(name, each) for each in KEPT_FILES)):
                raise BadZipFile(f"{name} is no file of the data folder")
            self.read(f"files/{name}")

    def _count_rows(self, member: str) -> int:
        rows = unfinished = 0
        for chunk in self.chunks(member):
            rows += chunk.count(b"\n")
            _, newline, rest = chunk.rpartition(b"\n")
            unfinished = len(rest) + (0 if newline else unfinished)
            if unfinished > MAX_RECORD_BYTES:
                raise BadZipFile(f"a row is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
        return rows
