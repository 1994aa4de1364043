"""History is imported, proposals are accepted in the browser, and the next run is told in time."""

import json

from playwright.sync_api import expect

from tests.support.events import edit, prompt, shell, start
from tests.support.hosts import only
from tests.support.mock_model import MockModel, Reply
from tests.support.server import cogneti

ERROR = "error: the fixtures are missing"
REMINDER, TIP = "Still to do", "run `sh check.sh --offline`"
HISTORY = [
    start(),
    prompt("Fix the total. Always run make lint before committing."),
    shell("make lint"),
    shell("sh check.sh", ERROR, ok=False),
    shell("sh check.sh --offline"),
    edit("a.py", "1", "2"),
    shell("git commit -am Fix"),
]


@only("claude-code")
def test_accepted_proposals_reach_the_model_at_their_moments(
    host, connect, project, operator, visit, tmp_path
):
    log = tmp_path / "history.jsonl"
    log.write_text("".join(json.dumps(e | {"session": s}) + "\n" for s in "ab" for e in HISTORY))
    cogneti("import", "--project", project.name, str(log))
    learnt = json.loads(cogneti("learn", "--project", project.name, "--json").stdout)
    assert [each["kind"] for each in learnt["items"]] == ["rule", "tip"]

    page = visit(operator, f"/projects/{project.pk}/proposals/")
    for left in (1, 0):
        page.get_by_role("button", name="Accept").first.click()
        expect(page.get_by_role("button", name="Accept")).to_have_count(left)

    connect(host.name, "--no-mcp")
    (host.folder / "check.sh").write_text(f"echo '{ERROR}'; exit 1")
    commands = ["echo 2 > a.py", "sh check.sh", "git add a.py"]
    with MockModel([*map(host.shell, commands), Reply("I will lint first.")]) as model:
        host.run(model)

    told = [(turn.contains(TIP), turn.contains(REMINDER)) for turn in model.turns]
    assert told == [(False, False), (False, False), (True, False), (True, True)]
    assert model.turns[0].contains("Run `make lint` before committing")
