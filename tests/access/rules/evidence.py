from monitor.evidence.trial_pages import trial_store, trials_of
from monitor.evidence.trials import Arm, Fork, Turn
from tests.access.rules import MARKED, OPERATOR_TOKENS, OPERATORS, READER_TOKENS, VIEWERS, Rule
from tests.support.events import LOOP, start

PAGES = "/projects/{project}/evidence"
RULES = {
    f"GET {PAGES}/": Rule(VIEWERS, query="by=model"),
    f"GET {PAGES}/report.csv": VIEWERS,
    f"GET {PAGES}/report.json": VIEWERS,
    f"GET {PAGES}/trials/{{trial}}/": VIEWERS,
    f"POST {PAGES}/holdout/": OPERATORS,
    f"POST {PAGES}/sessions/{{session}}/outcome/": OPERATORS,
    "GET /api/v1/evidence": READER_TOKENS,
    "GET /api/v1/evidence.csv": READER_TOKENS,
    "PUT /api/v1/sessions/{session}/outcome": Rule(OPERATOR_TOKENS, {"outcome": "success"}),
    "POST /api/v1/outcomes": Rule(OPERATOR_TOKENS, {"branch": "fix", "outcome": "success"}),
}


def populate(project, agent):
    agent.send(start(model=MARKED, host=MARKED, branch="fix"), *LOOP, session=MARKED)
    turns = [Turn(MARKED, MARKED)]
    arms = dict.fromkeys(("nothing", "generic", "cogneti"), Arm(MARKED, turns, True, True, 9))
    fork = Fork(MARKED, MARKED, "repeat", turns, arms)
    trial_store(key=project.name, project=project, model=MARKED, runs=1, forks=[fork])
    return {
        "trial": trials_of(project).get().pk,
        "session": project.sessions.get().pk,
        "/api/v1/sessions/{session}": MARKED,
    }
