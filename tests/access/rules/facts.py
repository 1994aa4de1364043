from memory.facts.models import Fact, FactSettings
from tests.access.rules import (
    AGENT_TOKENS,
    ALL_TOKENS,
    MARKED,
    OPERATOR_TOKENS,
    OPERATORS,
    READER_TOKENS,
    VIEWERS,
    Rule,
)
from tests.support.events import edit, start

PAGES, API = "/projects/{project}/facts", "/api/v1/facts"
REASON = {"reason": "It is false"}
RULES = {
    **{
        f"GET {PAGES}/{page}": VIEWERS
        for page in ("", "review/", "import/", "export.json", "{fact}/")
    },
    **{f"GET {PAGES}/instructions{ending}": VIEWERS for ending in ("/", ".patch")},
    **{f"GET {PAGES}/{page}/": OPERATORS for page in ("new", "writers", "settings")},
    **{
        f"POST {PAGES}/{page}/": OPERATORS
        for page in ("new", "retract", "import", "settings", "writers/{token}/undo")
    },
    **{
        f"POST {PAGES}/{{fact}}/{action}/": OPERATORS
        for action in ("retract", "restore", "anchors", "decide")
    },
    f"GET {API}": ALL_TOKENS,
    f"POST {API}": AGENT_TOKENS,
    f"GET {API}/export": READER_TOKENS,
    f"POST {API}/import": OPERATOR_TOKENS,
    f"POST {API}/import-notes": AGENT_TOKENS,
    f"GET {API}/settings": READER_TOKENS,
    f"PATCH {API}/settings": OPERATOR_TOKENS,
    f"POST {API}/undo": OPERATOR_TOKENS,
    f"GET {API}/{{fact}}": ALL_TOKENS,
    f"POST {API}/{{fact}}/retract": Rule(AGENT_TOKENS, REASON),
    f"POST {API}/{{fact}}/supersede": Rule(AGENT_TOKENS, REASON),
    f"POST {API}/{{fact}}/restore": OPERATOR_TOKENS,
    f"PUT {API}/{{fact}}/anchors": Rule(OPERATOR_TOKENS, {"anchors": []}),
    f"POST {API}/{{fact}}/review": Rule(OPERATOR_TOKENS, {"approve": True}),
}


def populate(project, agent):
    FactSettings.objects.create(project=project, retraction_quota=0)
    agent.send(start(title=MARKED), session=MARKED)
    anchors = [{"kind": "text", "value": MARKED}]
    body = {"text": MARKED, "anchors": anchors, "details": {MARKED: MARKED}, "session": MARKED}
    fact = agent.post("/facts", body | {"section": MARKED})["id"]
    agent.get(f"/facts?session={MARKED}")
    agent.send(edit(MARKED, "a", "b"), session=MARKED)
    agent.request("POST", f"/facts/{fact}/retract", {"reason": MARKED})
    Fact.objects.update(author=MARKED, origin=MARKED)
    file = project.instruction_files.create(
        path=MARKED, text=MARKED, hosts=[], hosts_at_start=[], line_marks=[], holding=0, unchecked=0
    )
    gone = [{"thing": "path", "name": MARKED, "is_subject": True}]
    file.stale_lines.create(number=1, text=MARKED, reason=MARKED, gone=gone)
    return {"fact": fact, "token": project.tokens.earliest("pk").pk}
