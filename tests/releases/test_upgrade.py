"""The real 0.1.0, from git's history, fills a data folder. Then this release takes its place."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest
from django.core.management import call_command

from memory.lens.models import Entry
from monitor.accounts.projects import project_create
from monitor.operations.backups.archive import Backup
from monitor.operations.backups.restoring import backup_restore
from monitor.operations.backups.saving import backup_create
from tests.releases.test_data import known_then
from tests.support.api import Api
from tests.support.hosts import git_repository
from tests.support.programs import eventually, missing, require
from tests.support.server import Server, cogneti

FIRST_RELEASE = "dd043b83bee9d494ed28877212ab9655ad2874bd"
ROOT = Path(__file__).parents[2]
LIBRARIES = ("auth_", "axes_", "django_content", "monitor_user_groups", "monitor_user_user_")
# Worked out again from the events, under new ids. The API's answers hold the costs.
REBUILT = ("monitor_spend", "skills_scan", "skills_occurrence")
MOVED = {"evidence_verdicts": "monitor_verdicts", "lens_proposal": "proposals_proposal"}
# Each host's settings, its hook after a call, the field that tells calls apart, and a result.
HOOKS = {
    "claude-code": (".claude/settings.local.json", "PostToolUse", "tool_use_id", {"stdout": "No"}),
    "codex": (".codex/hooks.json", "PostToolUse", "tool_use_id", "No"),
    "gemini-cli": (".gemini/settings.json", "AfterTool", "timestamp", {"llmContent": "No"}),
}
PLUGIN = """
const link = new Link(process.cwd());
for (const id of %s) console.log(await link.ask(
  { session: "opencode", type: "tool_call", id: `call-${id}`, tool: "make", output: "Refused" }));
"""
AGENT = """
import cogneti_client
with cogneti_client.Session("python") as session:
    for _ in %s:
        session.send("tool_call", tool="make", output="Refused")
    print(session.texts())
"""


@pytest.mark.django_db(transaction=True)
def test_all_that_the_first_release_wrote_and_installed_goes_on_working(fresh_home, tmp_path):
    installed, shop = tmp_path / "installed", git_repository(tmp_path / "shop")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "user"), **fresh_home}
    server = Server(env=env)
    install_first_release(installed)
    script = Path(__file__).with_name("first_release.py")
    run([sys.executable, "-P", script, server.url], shop, env | {"PYTHONPATH": str(installed)})
    before, left = keys_in(shop / "backup.zip"), json.loads((shop / "left.json").read_text())
    assert [table for table, keys in before.items() if not keys] == []
    agents_call(shop, env, [1])  # With no server, so into that release's spool.

    shutil.rmtree(installed)
    installed.symlink_to(ROOT)
    cookies = {"cogneti_session": left["cookie"]}
    with server, httpx.Client(base_url=server.url, cookies=cookies, timeout=60) as browser:

        def get(route):
            return browser.get(f"/api/v1{route}", headers=left["headers"]).json()

        check_backup(shop / "backup.zip", before, tmp_path)  # While a worker gets to the recount.
        check_exports(shop)
        assert eventually(lambda: get("/sessions/work/changes")["commits"])[0]["sha"] == "1a2b3c4"
        answers = {route: get(route) for route in left["answers"]}
        assert known_then(answers, left["answers"]) == left["answers"]
        for page in ("", "facts/", "lens/", "skills/", "proposals/", "evidence/", "calibration/"):
            assert browser.get(f"/projects/{left['project']}/{page}").status_code == 200
        # It takes four calls to make a loop, so the spooled one has counted.
        for host, told in agents_call(shop, env, [2, 3, 4]).items():
            assert "4 times" in told, host
        cogneti("backup", tmp_path / "upgraded.zip", env=env)
    assert lost(before, keys_in(tmp_path / "upgraded.zip")) == {}
    assert "Traceback" not in server.output


def check_backup(old, before, folder):
    with old.open("rb") as file:
        backup_restore(backup=Backup(file), folder=folder / "restored")
    call_command("migrate", verbosity=0)
    backup_create(path=folder / "new.zip", folder=folder / "restored")
    assert lost(before, keys_in(folder / "new.zip")) == {}


def check_exports(shop):
    project = project_create(name="copy")
    cogneti("import", shop / "session.jsonl", "--project", project)
    facts = json.loads((shop / "facts.json").read_text())
    Api(project, "operator").post("/facts/import", facts)
    cogneti("lens", "import", shop / "lens.json", "--project", project)

    closing = json.loads((shop / "session.jsonl").read_text().splitlines()[-1])
    assert project.sessions.get().steps == closing["steps"] > 0
    assert {each.text for each in project.facts.all()} == {each["text"] for each in facts["facts"]}
    source = Entry.objects.filter(project__name="demo")
    assert Entry.objects.filter(project=project).count() == source.count() > 0


def install_first_release(folder):
    """Only its code. It runs on this release's dependencies, which include all of its own."""
    archive = folder.with_suffix(".zip")
    command = [require("git"), "archive", "--output", archive, FIRST_RELEASE]
    if subprocess.run(command, cwd=ROOT, check=False).returncode:
        missing("this copy lacks git's history")
    shutil.unpack_archive(archive, folder)


def run(command, folder, env, given=""):
    done = subprocess.run(
        command, cwd=folder, env=env, input=given, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def agents_call(shop, env, numbers):
    """Each agent makes one call again, through what 0.1.0 installed. Returns what it was told."""
    plugin = (shop / ".opencode/plugins/cogneti.js").read_text() + PLUGIN % numbers
    told = {
        "opencode": run([require("node"), "--input-type=module"], shop, env, plugin),
        "python": run([sys.executable, "-"], shop, env, AGENT % numbers),
    }
    for host, (settings, event, field, result) in HOOKS.items():
        command = json.loads((shop / settings).read_text())["hooks"][event][0]["hooks"][0]
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": result}
        call |= {"session_id": host, "cwd": str(shop), "hook_event_name": event}
        payloads = (json.dumps(call | {field: str(number)}) for number in numbers)
        told[host] = "".join(run(["sh", "-c", command["command"]], shop, env, p) for p in payloads)
    return told


def keys_in(backup):
    """The first column of each of Cogneti's tables."""
    with ZipFile(backup) as archive:
        return {
            table: {row.split(b"\t")[0] for row in archive.read(name).splitlines()}
            for name in archive.namelist()
            if (table := name.removeprefix("tables/")) != name and not table.startswith(LIBRARIES)
        }


def lost(before, after):
    gone = {table: keys - after[MOVED.get(table, table)] for table, keys in before.items()}
    return {table: keys for table, keys in gone.items() if keys and table not in REBUILT}
