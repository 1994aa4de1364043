from tests.access.rules import AGENT_TOKENS, Rule

RULES = {
    "GET /api/v1/hooks/connection": AGENT_TOKENS,
    "POST /api/v1/hooks/predecessor": Rule(AGENT_TOKENS, {"token": "cgn_old"}),
    "POST /api/v1/hooks/spool": Rule(AGENT_TOKENS, {"events": []}),
}


def populate(project, agent):
    return {}
