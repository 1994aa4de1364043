"""How much Cogneti adds to real sessions with everything on, and the size of the MCP listing.

uv run python -m benchmarks.footprint LOGS:REPOSITORY[:PROTOCOL]...

Each team's history is imported and every proposal accepted. Up to 100 of its sessions, evenly
spaced, are then sent again as live ones. Only reads and edits that went well share a request.
"""

import json
import statistics
import sys
from collections import Counter
from math import ceil
from pathlib import Path

from benchmarks import harness
from benchmarks.learning import imported

MOST_TOKENS, MOST_BYTES, MOST_SESSIONS = 500, 4000, 100


def turn_on(project, protocol):
    from memory.changelog import Author
    from memory.facts.transfer.notes import facts_follow
    from memory.learning.learning import project_learn
    from memory.proposals.inbox import proposal_decide
    from monitor.protocol.versions import protocol_amend

    if protocol:
        protocol_amend(project=project, changes={"text": Path(protocol).read_text()}, actor="bench")
    facts_follow(project)
    project_learn(project=project)
    for proposal in project.proposals.pending():
        proposal_decide(proposal=proposal, accept=True, by=Author("bench"))
    project.refresh_from_db()


def replayed(session):
    from cogneti_web.gateway import receive

    key, batch = f"again {session.key}", []
    for event in session.events.exclude(type="usage").order_by("seq"):
        batch.append(event.data | {"session": key, "time": None})
        is_quiet = event.data.get("ok") and "command" not in str(event.data.get("args"))
        if event.type != "message" and not is_quiet:
            receive(project=session.project, events=batch)
            batch = []
    receive(project=session.project, events=[*batch, {"session": key, "type": "session_end"}])
    return session.project.sessions.get(key=key)


def measure(project):
    from monitor.outbox.footprint import footprint

    originals = [*project.sessions.filter(parent_key="").order_by("started_at")]
    originals = originals[:: ceil(len(originals) / MOST_SESSIONS)]
    shares = [footprint(replayed(each)) for each in originals]
    totals, by_source = sorted(sum(each.tokens for each in own) for own in shares), Counter()
    for share in (each for own in shares for each in own):
        by_source[share.label] += share.tokens
    means = ", ".join(f"{label} {n / len(totals):.0f}" for label, n in by_source.most_common())
    print(
        f"{project}: {len(totals)} sessions, {project.proposals.accepted().count()} accepted; "
        f"median {statistics.median(totals):.0f} tokens (at most {MOST_TOKENS}), "
        f"9 in 10 within {totals[len(totals) * 9 // 10]}, most {totals[-1]}; means: {means}",
        flush=True,
    )


def listing_size(project):
    from cogneti_web.mcp.catalog import Catalog
    from monitor.models import Token

    tools = Catalog(lambda: Token(project=project, role="agent")).list().tools
    size = len(json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in tools]))
    print(f"MCP lists {len(tools)} tools in {size} bytes (at most {MOST_BYTES})")


def main(teams):
    with harness.database():
        for number, team in enumerate(teams):
            logs, repository, protocol, *_ = *team.split(":"), ""
            project = imported(f"{Path(logs).name} {number}", logs, repository)
            turn_on(project, protocol)
            measure(project)
        listing_size(project)


if __name__ == "__main__":
    main(sys.argv[1:])
