"""Facts about a small repository: verified, unchecked, retracted, held and refuted by a commit."""

from pathlib import Path

from django.db import transaction

from cogneti_web.demo import stage
from memory.changelog import Author
from memory.facts.checking.anchors import Anchor, AnchorKind
from memory.facts.editing.retracting import fact_retract
from memory.facts.editing.writing import Draft, fact_add
from memory.facts.transfer.notes import notes_import
from memory.facts.verification.following import repository_follow
from monitor.accounts.access import token_create
from monitor.models import Project

_PAYMENTS = """\
import os

import {client}


def charge(order):
    return {client}.post(os.environ["PAYMENTS_URL"], json=order.as_json())
"""
_NOTES = "- `shop/payments.py` imports `requests`.\n"
_SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["django", "httpx", "requests"]\n',
    "shop/payments.py": _PAYMENTS.format(client="requests"),
    "shop/orders.py": "class Order:\n    def as_json(self):\n        return vars(self)\n",
}
_FACTS = [
    Draft("The shop depends on Django.", [Anchor(AnchorKind.PACKAGE, "django")]),
    Draft("Payments go to the address in PAYMENTS_URL.", [Anchor(AnchorKind.ENV, "PAYMENTS_URL")]),
    Draft(
        "Order is defined in shop/orders.py.",
        [Anchor(AnchorKind.SYMBOL, "Order", "shop/orders.py")],
    ),
    Draft("Finance wants every refund settled within five working days."),
]


def seed(project: Project) -> None:
    is_new = not project.facts.exists()
    if not is_new and Path(project.repo).exists():  # A backup does not hold the repository.
        return
    stage.repository_reset(project)
    stage.commit(project, "Open the shop", _SHOP)
    with transaction.atomic():
        if is_new:
            _learn(project)
        change = {"shop/payments.py": _PAYMENTS.format(client="httpx")}
        stage.commit(project, "Charge through httpx", change)
    repository_follow(project, wait=True)


def _learn(project: Project) -> None:
    token_create(project=project, role="agent", name="Simulated agents", actor=stage.OPERATOR)
    agent, operator = Author(project.tokens.latest("pk")), Author(stage.OPERATOR)
    notes_import(project=project, files={"AGENTS.md": _NOTES}, author=operator)
    for draft in _FACTS:
        fact_add(project=project, draft=draft, author=agent)
    mistaken = Draft("Staging may be wiped at any time.")
    fact_retract(
        fact=fact_add(project=project, draft=mistaken, author=agent).fact,
        reason="Support reproduces customers' faults there.",
        author=operator,
    )
    fact_add(project=project, draft=Draft("At any time, staging may be wiped."), author=agent)
