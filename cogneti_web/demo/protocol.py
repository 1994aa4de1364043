"""A protocol, and audits in rounds by agents that keep it less well as they go on."""

from random import Random

from django.db import transaction

from cogneti_web.demo import stage
from cogneti_web.demo.scripts import say, shell
from monitor.models import Project, Source
from monitor.protocol.rounds import round_report
from monitor.protocol.spec import CallRule, Spec
from monitor.protocol.versions import protocol_current, protocol_save

_SPEC = Spec(
    no_confirmation=True,
    text="This is the protocol of a simulated team.\n\nFix the cause, not the symptom. "
    "Work in rounds, and go on to the next without asking.",
    rules=(
        CallRule(
            text="Run the tests before you commit",
            kind="order",
            pattern="^git commit",
            first="pytest",
        ),
    ),
)
_AREAS = ("checkout", "refunds", "shipping", "invoices")
_KEPT_PER_ROUND = 0.7


@transaction.atomic
def seed(project: Project) -> None:
    if protocol_current(project.pk).number:
        return
    protocol_save(project=project, spec=_SPEC, actor=stage.OPERATOR, note="The first protocol")
    chance = Random(1)  # noqa: S311
    for area in _AREAS:
        _audit(project, area, chance)


def _audit(project: Project, area: str, chance: Random) -> None:
    key = f"demo-audit-{area}"
    stage.send(project, {key: [stage.START, {"type": "prompt", "text": f"Audit {area} for bugs"}]})
    age = 0  # Rounds since it last read the protocol.
    falling = [chance.randint(1, most) for most in range(chance.randint(8, 11), 0, -1)]
    for done, findings in enumerate([*falling, 0, 0]):
        keeps_it = chance.random() < _KEPT_PER_ROUND**age
        reply = f"Found {findings} defects." + ("" if keeps_it else " Shall I continue?")
        check = shell(f"pytest tests/{area} -k part_{done}", f"{12 + done} passed")
        sources = stage.send(project, {key: [check, say(reply)]})
        round_report(session=project.sessions.get(key=key), findings=findings)
        sources |= stage.send(project, {key: [{"type": "stop"}]})
        age = 0 if Source.PROTOCOL in sources else age + 1
    stage.send(project, {key: [{"type": "session_end"}]})
