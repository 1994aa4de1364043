"""The least that a hook could cost: a bare ASGI app that commits one equivalent transaction."""

import json
import os

from psycopg_pool import AsyncConnectionPool

SCHEMA = """
    CREATE TABLE floor_session (key text PRIMARY KEY, events int DEFAULT 0, state jsonb);
    CREATE TABLE floor_event (session text, seq int, data jsonb, PRIMARY KEY (session, seq));
"""
# As much as the engine keeps of a session: 4 kB.
STATE = {"recent": [[step, os.urandom(75).hex()] for step in range(24)]}


async def application(scope, receive, send):
    if scope["type"] == "lifespan":
        await receive()
        async with AsyncConnectionPool(os.environ["FLOOR_DSN"]) as scope["state"]["pool"]:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})
        return
    body = b""
    while (message := await receive()).get("more_body"):
        body += message["body"]
    [event] = json.loads(body + message["body"])["events"]
    async with scope["state"]["pool"].connection() as connection:
        await _store(connection, event)
    headers = [(b"content-type", b"application/json"), (b"content-length", b"14")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": b'{"accepted":1}'})


async def _store(connection, event):
    key = event["session"]
    locked = await connection.execute(
        "SELECT events, state FROM floor_session WHERE key = %s FOR UPDATE", [key]
    )
    count, state = await locked.fetchone()
    seq, state = count + 1, json.dumps((state or STATE) | {"steps": count})
    await connection.execute(
        "INSERT INTO floor_event VALUES (%s, %s, %s)", [key, seq, json.dumps(event)]
    )
    await connection.execute(
        "UPDATE floor_session SET events = %s, state = %s WHERE key = %s", [seq, state, key]
    )
