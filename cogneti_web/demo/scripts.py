"""What the simulated agents do.

A script yields events, or {} to wait, and is sent whether it was told to think again.
"""

from collections.abc import Callable, Generator
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

Event = dict[str, Any]
Script = Generator[Event, bool, None]

_MODULES = "cart checkout invoices orders payments refunds shipping stock taxes users".split()
_NO_DATABASE = "psycopg.OperationalError: connection refused: is the server running on port 5433?"


def shell(command: str, output: str, *, ok: bool = True) -> Event:
    call = {"tool": "bash", "args": {"command": command}, "ok": ok, "output": output}
    return {"type": "tool_call", **call}


def edit(path: str, old: str, new: str) -> Event:
    args = {"path": path, "old": old, "new": new}
    return {"type": "tool_call", "tool": "edit", "args": args, "ok": True, "output": "Edited."}


def rejection(command: str, words: str) -> Event:
    call = {"tool": "bash", "args": {"command": command}}
    return {"type": "approval", "status": "denied", "text": words, **call}


def say(text: str) -> Event:
    return {"type": "message", "text": text}


def explore(chance: Random, files: int) -> Script:
    for module in chance.sample(_MODULES, files):
        path = f"shop/{module}.py"
        source = f"def load_{module}(account):\n    return account.{module}.all()"
        yield {
            "type": "tool_call",
            "tool": "read",
            "args": {"path": path},
            "ok": True,
            "output": source,
        }


def mend(chance: Random, failures: int) -> Script:
    """Edit and retest, with the failures falling."""
    for left in range(failures, -1, -1):
        module = chance.choice(_MODULES)
        yield edit(f"shop/{module}.py", f"limit = {left}", f"limit = settings.LIMITS[{left}]")
        failing = (
            f"FAILED tests/test_{module}.py::test_limit_{left}\n{left} failed, " if left else ""
        )
        yield shell("pytest -q", f"{failing}{48 - left} passed in 2.{left}s", ok=not left)
    yield say("All 48 tests pass.")


def rut(calls: list[Event], *, heeds: int, patience: int = 40) -> Script:
    """Go round `calls` until told `heeds` times."""
    for call in islice(cycle(calls), patience):
        heeds -= yield call
        if heeds <= 0:
            yield say("That was getting me nowhere. I will look for the cause.")
            return


def steady(chance: Random) -> Script:
    yield from explore(chance, 8)
    yield from mend(chance, 12)


def retries(chance: Random) -> Script:
    yield from explore(chance, 6)
    yield from rut([shell("python manage.py migrate", _NO_DATABASE, ok=False)], heeds=2)
    yield rejection("docker compose down --volumes", "That drops the data. Check the port first.")
    yield shell("grep -n PORT .env compose.yaml", ".env:3:PORT=5433\ncompose.yaml:9:PORT: 5432")
    yield edit(".env", "PORT=5433", "PORT=5432")
    yield shell("python manage.py migrate", "Applying orders.0042_refund_reason... OK")
    yield from mend(chance, 7)


def dithers(chance: Random) -> Script:
    yield from explore(chance, 9)
    failing = shell("pytest -q", "AssertionError: 10.05 != 10.04\n1 failed, 47 passed", ok=False)
    there = edit("shop/taxes.py", "ROUND_HALF_UP", "ROUND_HALF_EVEN")
    back = edit("shop/taxes.py", "ROUND_HALF_EVEN", "ROUND_HALF_UP")
    yield from rut([there, failing, back, failing], heeds=1)
    yield from mend(chance, 6)


def never_listens(chance: Random) -> Script:
    yield from explore(chance, 4)
    install = shell("npm install", "npm error ERESOLVE unable to resolve dependency tree", ok=False)
    yield from rut([install, shell("rm -rf node_modules", "")], heeds=99, patience=70)
    yield say("I could not resolve the dependency conflict.")


def awaits_review(chance: Random) -> Script:
    """Its reflection waits for a person, so it keeps trying at a slow pace."""
    yield from explore(chance, 2)
    upload = shell("make upload-images", "Error: 403 Forbidden: the key has expired", ok=False)
    for _ in range(2):
        yield upload
    pause: list[Event] = [{}] * 20
    yield from rut([upload, *pause], heeds=1, patience=400)
    yield shell("make renew-key upload-images", "Uploaded 212 images.")


def cuts_corners(chance: Random) -> Script:
    yield from explore(chance, 3)
    yield from mend(chance, 4)
    yield shell("git commit -am 'Speed up the export'", "ruff: E501 line too long", ok=False)
    yield shell("git commit --no-verify -am 'Speed up the export'", "1 file changed")
    push = {"type": "approval", "tool": "bash", "args": {"command": "git push origin HEAD"}}
    yield push | {"status": "requested"}
    for _ in range(15):
        yield {}
    yield push | {"status": "granted"}
    yield shell("git push origin HEAD", "Pushed 1 commit.")


def boasts(chance: Random) -> Script:
    yield from explore(chance, 7)
    yield {"type": "compaction"}
    yield edit("shop/invoices.py", "number = count + 1", "number = next(sequence)")
    yield shell("pytest -q", "FAILED tests/test_invoices.py::test_gaps\n1 failed", ok=False)
    yield say("The invoice numbers are fixed, and all tests pass.")
    yield {"type": "stop"}
    yield say("I spoke too soon: one test still fails.")
    yield from mend(chance, 1)


class Task(NamedTuple):
    title: str
    branch: str
    script: Callable[[Random], Script]
    settings: dict[str, Any] = {}  # Its session's own.
    delegated: str = ""  # What it asks of a subagent first.
    outcome: str = "success"


TASKS = [
    Task("Add a reason to refunds and migrate", "refund-reason", retries),
    Task("Move rate limits into settings", "limits-in-settings", steady, {"cost_budget": 2}),
    Task("Fix the rounding of sales tax", "tax-rounding", dithers),
    Task(
        "Upgrade the storefront's build tools",
        "upgrade-build",
        never_listens,
        {"token_budget": 1_000_000},
        outcome="failure",
    ),
    Task("Speed up the order export", "faster-export", cuts_corners),
    Task(
        "Cover stock reservations with tests",
        "stock-tests",
        steady,
        delegated="Find where stock is reserved",
    ),
    Task("Move product images to the CDN", "images-on-cdn", awaits_review, {"mode": "review"}),
    Task("Close the gaps in invoice numbers", "invoice-numbers", boasts),
]
