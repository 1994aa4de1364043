from typing import Annotated

from pydantic import Field

from monitor.api.tools import Toolbox
from monitor.lib.errors import CognetiError
from monitor.models import Token
from monitor.protocol import prompts, rounds
from monitor.protocol.exchange import Answer
from monitor.protocol.schemas import Findings, Notes, RoundNumber
from monitor.protocol.versions import protocol_current

toolbox = Toolbox()


@toolbox.tool(writes=False)
def protocol_read(token: Token) -> str:
    """Read the project's protocol: how to work here, and the rules that are checked."""
    version = protocol_current(token.project_id)
    if version.spec.is_blank:
        return "This project has no protocol."
    return prompts.protocol_text(version.spec, version.number)


@toolbox.tool(writes=True, core=True)
def round_report(
    token: Token,
    session: Annotated[str, Field(description="Your session, as Cogneti named it to you.")],
    findings: Findings,
    round: RoundNumber | None = None,
    notes: Notes = "",
) -> Answer:
    """Close a round of work with its number of new findings, then end your turn.

    Give `round`, so that a repeated call counts once. The reply says whether the work is done.
    """
    if not (found := token.project.sessions.filter(key=session).first()):
        raise CognetiError("There is no such session. End your turn with `findings: N` instead.")
    return rounds.round_report(session=found, findings=findings, number=round, notes=notes)
