from memory.lens.models import Settings
from tests.access.rules import (
    AGENT_TOKENS,
    ALL_TOKENS,
    MARKED,
    OPERATOR_TOKENS,
    OPERATORS,
    VIEWERS,
    Rule,
)

PAGES = "/projects/{project}/lens"
ENTRY = "/api/v1/lens/entries/{id}"
RULES = {
    **{
        f"GET {PAGES}/{page}": VIEWERS
        for page in ("", "entries/", "entries/{key}/", "compiled/", "decisions/")
    },
    f"GET {PAGES}/settings/": OPERATORS,
    **{f"POST {PAGES}/{page}/": OPERATORS for page in ("settings", "add", "entries/{key}/act")},
    "GET /api/v1/lens": ALL_TOKENS,
    "GET /api/v1/lens/entries": ALL_TOKENS,
    "POST /api/v1/lens/entries": Rule(AGENT_TOKENS, {"kind": "override", "text": "Back up"}),
    "POST /api/v1/lens/feedback": Rule(AGENT_TOKENS, {"value": 1}),
    f"GET {ENTRY}": ALL_TOKENS,
    f"GET {ENTRY}/history": ALL_TOKENS,
    f"POST {ENTRY}/evolve": Rule(AGENT_TOKENS, {"text": "Evidence"}),
    f"POST {ENTRY}/resolve": Rule(AGENT_TOKENS, {"text": "An answer"}),
    **{f"POST {ENTRY}/{action}": OPERATOR_TOKENS for action in ("pin", "unpin", "restore")},
}


def populate(project, agent):
    Settings.objects.create(project=project, trusts_agents=True)
    for kind in ("override", "decision", "curiosity"):
        entry = {"kind": kind, "text": MARKED, "domain": MARKED, "session": MARKED}
        key = agent.post("/lens/entries", entry)["id"]
    agent.post(f"/lens/entries/{key}/evolve", {"text": MARKED})
    return {"id": key, "key": key}
