"""Whether a sandbox worker is alive. Each holds a lock that Postgres drops the moment it dies."""

import time
from contextlib import suppress
from typing import NoReturn

import psycopg
from django.conf import settings
from django.db import connection

from monitor.lib.background import Queue

QUEUE = Queue.SANDBOX
_LOCK = 0x73616E64
_HOLDERS = f"""
    SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE locktype = 'advisory' AND classid = 0 AND objid = {_LOCK} AND datname = current_database()
"""  # noqa: S608


def has_worker() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_HOLDERS)
        return bool(cursor.fetchone()[0])


def announce_forever() -> NoReturn:
    while True:
        with (
            suppress(psycopg.OperationalError),
            psycopg.connect(settings.DSN, autocommit=True) as holder,
        ):
            holder.execute("SELECT pg_advisory_lock_shared(%s)", [_LOCK])
            next(holder.notifies(), None)  # Nothing is sent, so this waits for a lost connection.
        time.sleep(0.2)
