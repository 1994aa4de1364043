import re

import pytest
from playwright.sync_api import expect

from monitor.console import conversation, markup, session_charts
from monitor.oversight.messages import message_send
from tests.support.events import (
    END,
    FAILING,
    INTERRUPT,
    LOOP,
    STOP,
    approval,
    call,
    edit,
    healthy,
    message,
    prompt,
    shell,
    start,
    usage,
)

RED = shell("pytest -q", "1 failed, 5 passed", ok=False)


def entries(project):
    return [entry for _, entry in conversation.stretch(project.sessions.get(), after=0).entries]


def reflected(project):
    return [(row.stored.type, row.evidence[0][:26]) for row in entries(project) if row.reflected]


def test_a_reflection_on_a_reply_is_shown_where_the_turn_ended(agent, project):
    agent.send(RED, message("All tests pass."), STOP, END)
    assert reflected(project) == [("stop", "You said “All tests pass.”")]


def test_a_reflection_on_a_finishing_call_is_shown_only_there(agent, project):
    agent.send(RED, call("finish", {"message": "All tests pass."}, ""), STOP)
    assert reflected(project) == [("tool_call", "You said “All tests pass.”")]


def test_what_people_and_hosts_did_is_no_failure_of_the_agent(agent, project):
    agent.send(
        prompt("Wake up", by="host"),
        shell("make", ok=None, status="running"),
        approval("denied", "git push") | {"text": "Not yet"},
        shell("git push", ok=False, status="cancelled"),
        INTERRUPT,
    )
    rows = entries(project)
    labels = ["From the host", "In background", "Rejected", "Cancelled", "Interrupted"]
    assert [row.status or row.name for row in rows] == labels
    assert rows[2].body == "Not yet"
    assert not any(row.failed for row in rows)


def test_a_file_is_named_from_the_work_folder(agent, project):
    agent.send(
        start(cwd="/home/ada/shop"),
        call("Read", {"file_path": "/home/ada/shop/api/tax.py", "offset": 40}, "rate"),
        call("Grep", {"pattern": "rate", "path": "/home/ada/shop/api", "-n": True}, "tax.py"),
    )
    rows = entries(project)
    assert [row.summary for row in rows[1:]] == ["api/tax.py", "rate in api"]


def test_a_search_and_a_rejected_call_are_named_as_briefly(agent, project):
    edit = {"file_path": "/home/ada/shop/tax.py", "old_string": "7", "new_string": "8"}
    agent.send(
        start(cwd="/home/ada/shop"),
        call("Glob", {"pattern": "**/*.md"}, "README.md"),
        {"type": "approval", "status": "denied", "tool": "Edit", "args": edit, "text": "No"},
    )
    rows = entries(project)
    assert [row.summary for row in rows[1:]] == ["**/*.md", "Edit tax.py"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<app_rules>\nBe brief.\n</app_rules>\r\n\n<a-b>x</a-b>\nMend the tax", "Mend the tax"),
        ("<b>Total</b> is not bold", "<b>Total</b> is not bold"),
        ("<task>Mend the tax</task>\n", "<task>Mend the tax</task>"),
    ],
)
def test_a_title_and_a_prompts_row_begin_with_what_the_person_typed(agent, project, text, shown):
    agent.send(prompt(text))
    session = project.sessions.get()
    [row] = entries(project)
    assert (session.title, row.summary, row.body.strip()) == (shown, shown, shown)
    assert row.preamble == text.strip().removesuffix(shown).strip()


def test_a_prompt_of_nothing_but_tagged_blocks_is_titled_by_the_last(agent, project):
    agent.send(prompt("<app>\nBe brief.\n</app>\n<app>\nAttached: plan.md\n</app>"))
    assert project.sessions.get().title == "Attached: plan.md"


def test_the_prompt_after_an_interrupt_is_the_persons_reason(agent, project):
    agent.send(prompt("Go"), INTERRUPT, prompt("Not that file"), message("Done"), prompt("Thanks"))
    assert [row.body for row in entries(project) if row.steps_in] == ["", "Not that file"]


def test_interventions_are_listed_once_with_what_the_person_said_next(
    agent, project, client, viewer
):
    agent.send(approval("denied", "git push"), INTERRUPT, prompt("Not yet"), message("Right"))
    agent.send(INTERRUPT, prompt("Wake up", by="host"), prompt("The other file"))
    client.force_login(viewer)
    listed = client.get(f"{project.sessions.get().get_absolute_url()}find?kind=intervention").text
    assert re.findall('class="clip">(.*)</span>', listed) == ["Not yet", "The other file"]


def test_a_to_do_list_is_named_by_the_item_in_hand(agent, project):
    todos = [{"content": "Read", "status": "done"}, {"content": "Mend", "status": "in_progress"}]
    agent.send(call("TodoWrite", {"todos": todos}))
    assert [row.summary for row in entries(project)] == ["Mend"]


def test_an_edit_opens_to_the_lines_that_differ(agent, project):
    agent.send(edit("notes.txt", "one\ntwo\nthree", "one\n2\nthree"))
    [row] = entries(project)
    assert row.diff == [("kept", "one"), ("removed", "two"), ("added", "2"), ("kept", "three")]
    assert [argument.name for argument in row.arguments] == ["path"]


@pytest.mark.parametrize("text", ["a\rb\n", "a\x0cb", "\ufeffa\r\nb", '"""a\n\nb', "\n\na\nb"])
def test_highlighting_loses_no_line_of_a_diff(text):
    lines = list(markup.diff("", text, "a.py"))
    assert len(lines) == len(text.splitlines())
    assert "b" in lines[-1].html


def test_stretches_hold_each_event_and_text_once_in_both_directions(agent, project, monkeypatch):
    monkeypatch.setattr(conversation, "STRETCH", 2)
    agent.send(prompt("Ship it"), usage(5), *healthy(2), *LOOP)
    agent.send(*healthy(3, 2), STOP)
    session = project.sessions.get()

    def told(part):
        return [
            each
            for inserts, entry in part.entries
            for each in (*(insert.source for insert in inserts), entry.stored.seq)
        ]

    forwards, backwards = [], []
    for after in (0, 3, 5, 7, 9):
        forwards += told(conversation.stretch(session, after=after))
    upto = session.event_count
    while upto:
        part = conversation.stretch_upto(session, upto)
        backwards, upto = told(part) + backwards, part.earlier
    assert forwards == backwards == [1, 3, 4, 5, 6, 7, "reflection", 8, 9, 10, 11]


def test_the_strip_shows_context_and_where_a_person_stepped_in(agent, project):
    first, second = healthy(2)
    agent.send(usage(100), first, INTERRUPT, usage(100, cache_read_tokens=300), second)
    columns = session_charts.strip(project.sessions.get())
    assert [(each.step, each.context, each.height, bool(each.mark)) for each in columns] == [
        (1, 100, 25, False),
        (2, 400, 100, True),
    ]


def test_keys_search_and_the_strip_lead_through_a_long_session(visit, viewer, agent, project):
    agent.send(prompt("First"), *healthy(150), FAILING, *healthy(150, 150), prompt("Second"), END)
    page = visit(viewer, project.sessions.get().get_absolute_url())
    chosen = page.locator(".chosen")
    expect(page.locator(".persons")).to_be_in_viewport()
    page.keyboard.press("f")
    expect(chosen.locator(".output")).to_have_text("Error: connection refused")
    page.keyboard.press("p")
    expect(chosen).to_contain_text("Second")
    page.get_by_label("Search this session").fill("module_77.py")
    page.keyboard.press("Enter")
    page.locator("#found a").click()
    expect(chosen).to_have_attribute("data-step", "78")
    page.reload()
    expect(chosen.locator(".output")).to_be_in_viewport()
    page.locator(".strip a").first.click()
    expect(chosen).to_have_attribute("data-step", "1")


def test_a_phone_follows_a_running_session_with_the_message_box_in_view(
    visit, operator, agent, project
):
    agent.send(*healthy(60))
    session = project.sessions.get()
    page = visit(operator, session.get_absolute_url(), viewport={"width": 360, "height": 740})
    message_send(session=session, text="Use the staging key", actor="ada")
    agent.send(*healthy(1, 60))
    agent.send(start(parent=session.key), prompt("Look around"), message("Found it"), session="sub")
    agent.send(message("All **done**"))

    expect(page.locator("#entries strong")).to_be_in_viewport()
    expect(page.locator("#entries .told")).to_contain_text("Use the staging key")
    expect(page.get_by_label("Message the agent")).to_be_in_viewport()
    page.locator(".subagent summary b").click()
    expect(page.locator(".subagent .message")).to_have_text("Found it")


def test_markup_links_and_images_stay_inert_and_load_nothing(visit, viewer, agent, project):
    hostile = (
        "<img src=/bait> <script src=/bait></script> ![a](/bait) [b](/bait) <http://localhost/bait>"
        '\n\n[c][d] ![e][d]\n\n[d]: /bait\n\n```"><img/src=/bait>\n</pre><img src=/bait>\n```'
        "\n\n```js\n</code><img src=/bait>\n```\n\n| <img src=/bait> |\n|-|\n| <a href=/bait>f |"
    )
    agent.send(
        prompt(hostile),
        message(hostile),
        edit('"><img src=/bait>.py', "old", hostile),
        edit("notes.txt", hostile, "new"),
        shell(hostile, hostile),
        call("<img src=/bait>", {"plan": hostile, "<img src=/bait>": [hostile]}, hostile),
        call("apply_patch", {"input": f"*** Begin Patch\n*** Add File: a\n+{hostile}"}),
        approval("denied", hostile) | {"text": hostile},
    )
    page, asked = visit(viewer), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(project.sessions.get().get_absolute_url())
    for line in page.locator("#entries summary b").all():
        line.click()
    expect(page.locator(".detail:not(:has(*))")).to_have_count(0)
    page.get_by_label("Search this session").fill("src=")
    page.keyboard.press("Enter")
    expect(page.locator("#found a").first).to_be_visible()

    expect(page.locator(".message")).to_contain_text("![a](/bait) [b](/bait)")
    expect(page.locator(".diff .added").first).to_contain_text("<img src=/bait>")
    expect(page.locator("main :is(img, script, [src], a[href$='/bait'])")).to_have_count(0)
    assert [url for url in asked if "bait" in url] == []
