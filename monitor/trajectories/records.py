"""Finds the JSON records in a file: JSON Lines, indented JSON, either one packed, or a database."""

import gzip
import io
import json
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, cast

import msgspec
import zstandard

from monitor.hosts.logs import openclaw, opencode
from monitor.lib import limits
from monitor.lib.errors import CognetiError

# A host's log may be one JSON document, or hold images, so this is far above a request's limit.
RECORD_BYTES = 256 << 20
_PIECE_LENGTH = 4 << 20
_SPACE = re.compile(r"[\s,]*")

# Where a record is, and either the record or why it cannot be read.
Found = tuple[str, Any]


def read_records(path: Path, advanced: Callable[[int], None]) -> Iterator[Found]:
    position = 0
    try:
        with path.open("rb") as raw:
            is_database = raw.peek().startswith(b"SQLite format 3\0")
            for number, found in enumerate(_rows(path) if is_database else _lines(_text(raw))):
                yield found
                if number % 256 == 0 and not raw.closed and raw.seekable():
                    advanced(raw.tell() - position)
                    position = raw.tell()
        advanced(max(0, path.stat().st_size - position))
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CognetiError(f"cannot read {path}: {cause}") from error


def _text(raw: io.BufferedReader) -> IO[str]:
    stream: object = raw
    if raw.peek().startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=raw)
    elif raw.peek().startswith(zstandard.FRAME_HEADER):
        stream = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
    # Bytes that are not UTF-8 are let through, so that they cost only their own line.
    return io.TextIOWrapper(cast(IO[bytes], stream), "utf-8-sig", errors="surrogateescape")


def _lines(text: IO[str]) -> Iterator[Found]:
    number, is_json_lines = 0, False
    try:
        while line := _bounded(text.readline, ending="\n"):
            number += 1
            if line.isspace():
                continue
            record = _parse(line)
            if isinstance(record, CognetiError) and not is_json_lines and _opens_document(line):
                yield from _documents(line + _bounded(text.read), number)
                return
            if isinstance(record, dict):
                is_json_lines = True
                yield f"line {number}", record
            else:
                yield from _each(f"line {number}", record)
    except CognetiError as error:
        yield f"line {number + 1}", error.with_traceback(None)  # Which holds all that was read.
    except (EOFError, zlib.error, zstandard.ZstdError):
        yield f"line {number + 1}", CognetiError("the archive is cut off or damaged from here on")


def _bounded(read: Callable[[int], str], ending: str | None = None) -> str:
    """A long text is gathered as bytes, since in a string one emoji makes all four times as big."""
    piece, gathered = read(_PIECE_LENGTH), bytearray()
    while len(piece) == _PIECE_LENGTH and piece[-1] != ending:
        gathered += piece.encode(errors="surrogateescape")
        if len(gathered) >= RECORD_BYTES:
            raise CognetiError(f"longer than the limit of {RECORD_BYTES >> 20} MiB")
        piece = read(_PIECE_LENGTH)
    return gathered.decode(errors="surrogateescape") + piece if gathered else piece


def _opens_document(line: str) -> bool:
    is_last = not line.endswith("\n")
    return line.strip() in ("{", "[", "[{") or (is_last and line.startswith("{"))


def _each(place: str, value: Any) -> Iterator[Found]:
    """`jq --slurp` saves JSON Lines as one list."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield from ((f"{place}, item {number}", item) for number, item in enumerate(value, 1))
    else:
        yield place, value


def _parse(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return _parse_leniently(text)


def _parse_leniently(text: str) -> Any:
    """Python's own parser is slower, but takes NaN and lone surrogates."""
    try:
        return json.loads(text.encode().decode("utf-8-sig"))
    except UnicodeError:
        return CognetiError("not UTF-8 text: cut off, or saved in another encoding")
    except RecursionError:
        return CognetiError(f"nested deeper than the limit of {limits.JSON_DEPTH} levels")
    except ValueError as error:
        return CognetiError(f"cut off, or not JSON ({getattr(error, 'msg', error)})")


def _documents(text: str, line: int) -> Iterator[Found]:
    """Indented values, one after another."""
    start, decoder = 0, json.JSONDecoder()
    while start < len(text):
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError) as error:
            yield from _salvaged(text[start:], f"line {line}")
            last = line + text.count("\n", start, getattr(error, "pos", start))
            yield f"line {last}", _parse(text[start:])
            return
        yield from _each(f"line {line}", _parse(text[start:end]))
        following = space.end() if (space := _SPACE.match(text, end)) else end
        line, start = line + text.count("\n", start, following), following


def _salvaged(text: str, place: str) -> Iterator[Found]:
    """The whole steps or messages of a document that is cut off."""
    from pydantic_core import from_json  # Slow to import, and seldom needed.

    try:
        document = from_json(text.encode(errors="replace"), allow_partial=True)
    except ValueError:
        return
    if isinstance(document, list):
        yield from _each(place, document[:-1]) if len(document) > 1 else ()
    elif lists := [key for key in ("steps", "messages") if isinstance(document.get(key), list)]:
        if lists[0] == list(document)[-1]:
            del document[lists[0]][-1:]
        yield place, document


def _rows(path: Path) -> Iterator[Found]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        tables = {row["name"] for row in database.execute("SELECT name FROM sqlite_master")}
        for records in (opencode.exports, openclaw.entries):
            for number, record in enumerate(records(database, tables), 1):
                yield f"record {number}", record
