import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.facts.prose.lexicon import ROLES
from tests.memory.facts.judging import status
from tests.memory.facts.repos import SHOP

VERIFIED = """
We use httpx.
shop/gateway.py imports httpx and os
gateway.py reads the PAY_URL environment variable
`charge` is defined in `shop/gateway.py`.
The class Order has a method `pay`
TIMEOUT is 30 in shop/gateway.py
shop/orders.py doesn't import httpx
shop/gateway.py imports httpx, not requests
We no longer use Celery
There is no setup.py
shop/tools.py has from mcp.server.fastmcp import FastMCP
Файл shop/gateway.py импортирует httpx
shop/orders.py importiert httpx nicht
shop/gateway.py 导入了 httpx
shop/gateway.py は httpx をインポートしています
No usamos Celery
"""
REFUTED = """
We use Celery
Background jobs are queued with Celery
We do not use httpx
shop/orders.py imports httpx
shop/orders.py imports celery
`charge` is defined in shop/orders.py
The function refund() is in shop/gateway.py
Refunds live in shop/refunds.py
shop/gateway.py reads env:PAY_KEY
TIMEOUT is 3 in shop/gateway.py
Мы используем Celery
项目使用 Celery
"""
UNDECIDED = """
we use sqlite3
we use fastmcp
We use httpx for outgoing calls
shop/gateway.py uses httpx as a cache
We use mcp for payments
We use Jira for planning
We deploy on Kubernetes
We don't use Postgres
We used to use Celery
We plan to move to Celery
If we used Celery, jobs would survive a restart
Our partner uses Django
Do we use Celery?
We do not use httpx for webhooks
Never import httpx in shop/gateway.py
shop/gateway.py is thread-safe
shop/gateway.py is not thread-safe
Authentication lives in shop/gateway.py
`charge` in shop/gateway.py retries three times
Only shop/gateway.py imports httpx
TIMEOUT should be 3
TIMEOUT is 3 minutes
shop/gateway.py is a Rust file
TIMEOUT != 30
The build writes dist/bundle.js
Secrets are in .env
Emme käytä Celery kirjastoa
The cache is flushed on Fridays
"""


@pytest.mark.parametrize(
    ("expected", "texts"),
    [("VERIFIED", VERIFIED), ("REFUTED", REFUTED), ("ACTIVE", UNDECIDED)],
    ids=["verified", "refuted", "active"],
)
def test_prose_gets_the_verdict_that_the_code_supports(expected, texts):
    verdicts = {text: status(SHOP, text) for text in texts.strip().splitlines()}
    assert {text: found for text, found in verdicts.items() if found != expected} == {}


@pytest.mark.parametrize(
    ("text", "anchor"),
    [
        ("We use sqlite3 as our database", {"kind": "import", "value": "sqlite3"}),
        ("Payments are idempotent", {"kind": "file", "value": "shop/tools.py"}),
        ("shop/orders.py imports sqlite3", {"kind": "import", "value": "sqlite3"}),
        ("shop/gateway.py uses Celery", {"kind": "file", "value": "shop/gateway.py"}),
        ("We do not use httpx", {"kind": "package", "value": "httpx"}),
        ("TIMEOUT is 60", {"kind": "symbol", "value": "TIMEOUT"}),
    ],
)
def test_an_anchor_that_holds_but_does_not_show_the_text_verifies_nothing(text, anchor):
    assert status(SHOP, text, anchor) == "ACTIVE"


def test_a_constant_is_not_taken_for_the_class_of_a_function():
    assert status(SHOP, "The function `charge` in shop/gateway.py reads PAY_URL") != "REFUTED"


def test_a_symbol_anchor_means_a_use_when_the_text_says_so():
    anchor = {"kind": "symbol", "value": "charge", "in": "shop/orders.py"}
    assert status(SHOP, "Orders call charge", anchor) == "VERIFIED"
    assert status(SHOP, "Orders define charge", anchor) == "REFUTED"


PIECES = [
    *ROLES,
    "a.py",
    "x/",
    "`b()`",
    "Foo",
    "A_B",
    "5",
    ",",
    ".",
    "`",
    "../x.py",
    "*",
    "$",
    "env:",
]


@given(
    st.lists(
        st.sampled_from(PIECES[-14:]) | st.sampled_from(PIECES) | st.text(max_size=4), max_size=12
    )
)
def test_any_text_gets_a_verdict(pieces):
    assert status(SHOP, " ".join(pieces)) in ("ACTIVE", "VERIFIED", "REFUTED")
