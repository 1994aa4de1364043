from memory.lens.proposals import proposals_consolidate
from tests.access.rules import MARKED, OPERATOR_TOKENS, OPERATORS, READER_TOKENS, VIEWERS
from tests.support.events import prompt, start

RULES = {
    "GET /projects/{project}/proposals/": VIEWERS,
    "POST /projects/{project}/proposals/{proposal}/": OPERATORS,
    "GET /api/v1/proposals": READER_TOKENS,
    "POST /api/v1/proposals/{proposal}/accept": OPERATOR_TOKENS,
    "POST /api/v1/proposals/{proposal}/dismiss": OPERATOR_TOKENS,
}


def populate(project, agent):
    for session in "abc":
        agent.send(start(agent=MARKED), prompt(f"Wrong. {MARKED}"), session=session)
    proposals_consolidate(project=project)
    return {"proposal": project.proposals.get(kind="lesson").pk}
