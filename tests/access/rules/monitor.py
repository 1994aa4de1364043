from urllib.parse import quote

from monitor.accounts.access import token_create, user_create
from monitor.models import Reflection
from monitor.oversight.messages import message_send
from monitor.oversight.settings import project_update
from tests.access.rules import (
    ADMINS,
    AGENT_TOKENS,
    ALL_TOKENS,
    ANYONE,
    MARK,
    MARKED,
    OPERATOR_TOKENS,
    OPERATORS,
    READER_TOKENS,
    VIEWERS,
    Rule,
)
from tests.support.events import call, message, prompt, start, usage

SESSION = "/sessions/{session}"
SETTINGS = "/projects/{project}/settings"
RULES = {
    "GET /healthz": ANYONE,
    "GET /login/": ANYONE,
    "POST /login/": ANYONE,
    "GET /login/{code}/": ANYONE,
    "POST /login/{code}/": ANYONE,
    "POST /logout/": VIEWERS,
    "GET /password/": VIEWERS,
    "POST /password/": VIEWERS,
    "GET /": VIEWERS,
    "GET /review/": VIEWERS,
    "GET /search/": Rule(VIEWERS, query=f"q={MARK[:-1]}"),
    "GET /alerts/": VIEWERS,
    "GET /costs/": VIEWERS,
    "GET /projects/{project}/": VIEWERS,
    "GET /projects/{project}/file/": VIEWERS,
    "GET /audit/": OPERATORS,
    f"GET {SESSION}/": VIEWERS,
    f"GET {SESSION}/charts/": VIEWERS,
    f"GET {SESSION}/stretch": VIEWERS,
    f"GET {SESSION}/calls/{{seq}}": VIEWERS,
    f"GET {SESSION}/find": Rule(VIEWERS, query="kind=prompt"),
    f"GET {SESSION}/trajectory.jsonl": VIEWERS,
    f"POST {SESSION}/messages/": OPERATORS,
    f"POST {SESSION}/reflections/{{reflection}}/false-alarm/": OPERATORS,
    f"POST {SESSION}/messages/{{message}}/cancel/": OPERATORS,
    f"POST {SESSION}/settings/": OPERATORS,
    f"POST {SESSION}/snooze/": OPERATORS,
    **{
        f"{method} {SETTINGS}/{page}": OPERATORS
        for method in ("GET", "POST")
        for page in ("", "thresholds/", "wording/", "tokens/")
    },
    f"POST {SETTINGS}/tokens/{{token}}/revoke/": OPERATORS,
    f"GET {SETTINGS}/alerts/": OPERATORS,
    f"POST {SETTINGS}/alerts/": ADMINS,
    f"GET {SETTINGS}/alerts/{{target}}/": ADMINS,
    f"POST {SETTINGS}/alerts/{{target}}/": ADMINS,
    f"POST {SETTINGS}/alerts/{{target}}/test/": OPERATORS,
    f"POST {SETTINGS}/alerts/{{target}}/snooze/": OPERATORS,
    **{
        f"{method} /admin/{page}/": ADMINS
        for method in ("GET", "POST")
        for page in ("projects", "projects/{project}", "users", "users/{user}")
    },
    "GET /api/v1/openapi.json": ANYONE,
    "POST /api/v1/events": Rule(AGENT_TOKENS, {"events": []}),
    "GET /api/v1/project": ALL_TOKENS,
    "PATCH /api/v1/project": OPERATOR_TOKENS,
    "GET /api/v1/digest": READER_TOKENS,
    "GET /api/v1/sessions": READER_TOKENS,
    f"GET /api/v1{SESSION}": READER_TOKENS,
    f"PATCH /api/v1{SESSION}": Rule(OPERATOR_TOKENS, {"mode": "shadow"}),
    f"GET /api/v1{SESSION}/trajectory": READER_TOKENS,
    f"GET /api/v1{SESSION}/changes": READER_TOKENS,
    f"GET /api/v1{SESSION}/reflections": READER_TOKENS,
    f"GET /api/v1{SESSION}/injections": READER_TOKENS,
    f"POST /api/v1{SESSION}/messages": Rule(OPERATOR_TOKENS, {"text": "Stop."}),
    "GET /api/v1/reflections": READER_TOKENS,
    "POST /api/v1/reflections/{reflection}/approve": OPERATOR_TOKENS,
    "POST /api/v1/reflections/{reflection}/dismiss": OPERATOR_TOKENS,
    "POST /api/v1/reflections/{reflection}/false-alarm": OPERATOR_TOKENS,
}


def populate(project, agent):
    project_update(project=project, changes={"mode": "review"})
    details = dict.fromkeys(("host", "model", "user", "machine", "branch", "cwd"), MARKED)
    failing = call(MARKED, {MARKED: MARKED}, f"Error: {MARKED}", ok=False)
    events = [start(**details), prompt(MARKED), message(MARKED), usage(9), *[failing] * 3]
    agent.send(*events, session=MARKED)
    agent.send(start(parent=MARKED), session=f"child {MARKED}")
    session = project.sessions.get(key=MARKED)
    token_create(project=project, role="agent", name=MARKED)
    # Apprise cannot use this URL, so testing the target sends nothing anywhere.
    target = project.alert_targets.create(name=MARKED, url="unusable://")
    return {
        "code": "expired",
        "session": session.pk,
        "seq": session.event_count,
        "/api/v1/sessions/{session}": quote(MARKED, safe=""),
        "reflection": Reflection.objects.get().pk,
        "message": message_send(session=session, text=MARKED, actor="someone").pk,
        "token": project.tokens.get(name=MARKED).pk,
        "target": target.pk,
        "user": user_create(username="spare", role="viewer", password=None).pk,
    }
