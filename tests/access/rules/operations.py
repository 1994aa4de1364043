from tests.access.rules import MARKED, OPERATOR_TOKENS, OPERATORS, READER_TOKENS, Rule
from tests.support.events import start

RULES = {
    "GET /metrics": READER_TOKENS,
    "GET /status/": OPERATORS,
    **{
        f"{method} /{thing}/delete/": OPERATORS
        for method in ("GET", "POST")
        for thing in ("sessions/{session}", "projects/{project}")
    },
    "DELETE /api/v1/sessions/{session}": OPERATOR_TOKENS,
    "DELETE /api/v1/project": Rule(OPERATOR_TOKENS, query="name=another"),
}


def populate(project, agent):
    agent.send(start(title=MARKED))
    return {"session": project.sessions.get().pk, "/api/v1/sessions/{session}": "s1"}
