"""A short history of scripted sessions, which gives the evidence page something to show."""

from random import Random

from cogneti_web import gateway
from cogneti_web.demo.scripts import Event, edit, explore, mend, shell
from cogneti_web.demo.stage import PRICED
from monitor.models import Origin, Project

SESSIONS = 60
_PREFIX = "demo-history-"
# The chance that an agent leaves its rut.
_WHEN_TOLD, _UNPROMPTED = 0.85, 0.25
_FAILING = shell("pytest -q", "AssertionError: 10.05 != 10.04\n1 failed, 47 passed", ok=False)
_RUTS = {
    "Migrate the orders": [shell("make migrate", "Error: connection refused", ok=False)] * 3,
    "Fix the rounding of refunds": [
        *(edit("shop/refunds.py", "floor", "ceil"), _FAILING),
        *(edit("shop/refunds.py", "ceil", "floor"), _FAILING),
    ]
    * 2,
    "Publish the storefront": [
        shell(f"npm publish --tag {tag}", "npm error: not permitted", ok=False)
        for tag in ("next", "beta", "canary", "latest")
    ],
}


def seed(project: Project) -> None:
    """Once for each project. Its own share is left as it is, so that no later agent is held out."""
    if project.sessions.filter(key__startswith=_PREFIX).exists():
        return
    trial = Project.objects.get(pk=project.pk)
    trial.holdout = 0.5
    chance = Random(1)  # noqa: S311
    ruts = {f"{_PREFIX}{number}": chance.choice(list(_RUTS)) for number in range(SESSIONS)}
    told = _send(trial, {key: _opening(title, chance) for key, title in ruts.items()})
    _send(trial, {key: _ending(title, key in told, chance) for key, title in ruts.items()})


def _opening(title: str, chance: Random) -> list[Event]:
    model = chance.choice(["simulated-small", "simulated-large"])
    start = {"type": "session_start", "host": "simulated", "model": model, "cwd": "/srv/shop"}
    return [start | {"title": title}, *_RUTS[title]]


def _ending(title: str, was_told: bool, chance: Random) -> list[Event]:
    recovers = chance.random() < (_WHEN_TOLD if was_told else _UNPROMPTED)
    calls = [*explore(chance, 2), *mend(chance, 1)] if recovers else (_RUTS[title] * 2)[-6:]
    tokens = round(chance.lognormvariate(0, 0.3) * (60_000 if recovers else 140_000))
    usage = {"type": "usage", "input_tokens": tokens, "output_tokens": tokens // 20, **PRICED}
    outcome = "success" if chance.random() < (0.85 if recovers else 0.15) else "failure"
    known = chance.random() < 0.9
    return [*calls, usage, {"type": "session_end", "outcome": outcome if known else None}]


def _send(project: Project, events: dict[str, list[Event]]) -> set[str]:
    """Returns the sessions that were sent a reflection."""
    batch = [{"session": key, **event} for key, own in events.items() for event in own]
    reply = gateway.receive(project=project, events=batch, origin=Origin.DEMO)
    return {each.session.key for each in reply.inject if each.source == "reflection"}
