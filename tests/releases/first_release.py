"""Run with 0.1.0's own code on its path, this fills a data folder as that release did.

The working folder gets the hosts' settings, a backup, the exports and the API's answers.
"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from uuid import uuid4

from cogneti_web import home
from cogneti_web.cli import app
from cogneti_web.stack.schema import ready

HOSTS = ("claude-code", "codex", "gemini-cli", "opencode", "openclaw", "python")
ROUTES = (
    *("/project", "/protocol", "/reflections", "/calibrations", "/skills", "/skills/failures"),
    *("/sessions/s1", "/sessions/work", "/sessions/s1/rounds", "/sessions/s1/injections"),
)


def cogneti(*args, to="log.txt"):
    with Path(to).open("a") as file, redirect_stdout(file):
        app(list(args), standalone_mode=False)


def fill_sessions(project, api):
    from tests.monitor.operations import store
    from tests.monitor.otlp import spans
    from tests.support import events as ev

    target = project.alert_targets.create(name="Team", url=sys.argv[1].replace("http", "json"))
    store.fill(project, api)
    commit = ev.shell("git commit -am Round", "[tax 1a2b3c4] Round")
    spent = ev.usage(160_000, 900, model="gpt-4o")
    api.send(ev.start(branch="tax"), ev.edit("tax.py", "a", "b\nc"), commit, spent, session="work")
    api.ok("PUT", "/sessions/work/outcome", {"outcome": "success"})
    api.ok("PATCH", "/project", {"holdout": 1, "token_budget": 100})
    for key in "abc":
        hope = ev.message("It should work now.")
        api.send(ev.usage(500), *ev.LOOP, hope, ev.END | {"outcome": "failure"}, session=key)
    project.alerts.first().deliveries.create(target=target, status="sent")
    api.ok("PATCH", "/project", {"holdout": 0, "token_budget": None})
    spans.post(api, spans.request_of(spans.tool(2, 1, 0)))


def fill_memories(project, api):
    from cogneti_web.demo import facts, lens, skills, stage
    from memory.lens.models import Entry
    from tests.support.api import Api

    facts.seed(project)
    lens.seed(project)
    skills.seed(project)
    for text in ("Always squash commits.", "Never squash commits."):
        api.post("/lens/entries", {"kind": "override", "text": text})
    Entry.objects.first().related.add(Entry.objects.last())
    base = api.post("/facts", {"text": "Invoices are sent monthly."})["id"]
    api.post("/facts", {"text": "Reminders follow in a week.", "depends_on": [base]})
    api.ok("PATCH", "/facts/settings", {"retraction_quota": 1})
    Api(project).request("POST", f"/facts/{base}/retract", {"reason": "Weekly now."})
    stage._git(project, "checkout", "--quiet", "-b", "next")
    stage.commit(project, "Drop orders", {"shop/orders.py": ""})
    stage._git(project, "checkout", "--quiet", "main")


def work_as_a_worker(project, api):
    from django.utils import timezone

    from memory.facts.tasks import follow
    from memory.lens.tasks import run_cycles
    from memory.skills.tasks import collect_errors
    from monitor.operations.models import Job, Process

    follow(project.pk)
    run_cycles(project.pk)
    collect_errors()
    api.get("/evidence")
    cogneti("consolidate", "--project", project.name)
    cogneti("calibrate", "--project", project.name)
    now = timezone.now()
    Job.objects.create(name="monitor.tasks.sweep_outbox", finished_at=now, seconds=0.1)
    Process.objects.create(id=uuid4(), role="beat", pid=1, started_at=now, seen_at=now)


def main():
    from django.test import Client
    from django.test.utils import setup_test_environment
    from monitor.access import user_create

    from cogneti_web.demo.stage import demo_project
    from tests.support.api import Api

    setup_test_environment()
    home.remember_server_url(sys.argv[1])
    project = demo_project()
    api, browser = Api(project, "operator"), Client()
    user_create(username="ada", role="operator", password="correct horse", projects=[project])
    browser.post("/login/", {"username": "ada", "password": "correct horse"})
    fill_memories(project, api)
    fill_sessions(project, api)
    work_as_a_worker(project, api)

    for host in HOSTS:
        cogneti("connect", host, "--deadline", "20")
    cogneti("export", "s1", "--project", project.name, to="session.jsonl")
    cogneti("facts", "export", "--project", project.name, to="facts.json")
    cogneti("lens", "export", "lens.json", "--project", project.name)
    cogneti("backup", "backup.zip")
    left = {
        "project": project.pk,
        "headers": api.headers,
        "cookie": browser.cookies["cogneti_session"].value,
        "answers": {route: api.get(route) for route in ROUTES},
    }
    Path("left.json").write_text(json.dumps(left))


if __name__ == "__main__":
    with ready():
        main()
