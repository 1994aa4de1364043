"""Order, search and figures, as the pages show them."""

from datetime import timedelta

import pytest
from django.template.loader import render_to_string
from django.utils import timezone

from monitor.accounts.access import user_create
from monitor.models import AuditEntry, Origin, Session, Spend
from monitor.oversight.settings import project_update
from tests.support.events import END, LOOP, STOP, edit, healthy, prompt, shell, start, usage

MODEL = "claude-sonnet-4-5"


@pytest.fixture(autouse=True)
def signed_in(client, admin):
    client.force_login(admin)


def fleet(client, **query):
    return [session.key for session, *_ in client.get("/", query).context["rows"]]


def test_a_stuck_session_stays_on_top_when_its_turn_ends(client, agent):
    agent.send(*LOOP, STOP, session="stuck")
    agent.send(*healthy(2), session="fine")
    assert fleet(client) == ["stuck", "fine"]


@pytest.mark.parametrize("sort", ["cost", "tokens"])
def test_the_fleet_sorts_by_the_figure_with_subagents(client, agent, sort):
    agent.send(usage(1000, model=MODEL), session="parent")
    agent.send(start(parent="parent"), session="child")
    agent.send(start(parent="child"), usage(9000, model=MODEL), session="grandchild")
    agent.send(usage(5000, model=MODEL), session="alone")
    agent.send(start(), session="unknown")
    assert fleet(client, sort=sort) == ["parent", "alone", "unknown"]


def test_late_events_count_on_their_own_day(agent):
    then = timezone.now() - timedelta(days=1)
    agent.send(usage(5, model=MODEL, time=then.isoformat()))
    session = Session.objects.get()
    assert (Spend.objects.get().day, session.last_event_at) == (then.date(), then)
    assert session.started_at == then


@pytest.mark.parametrize("minutes", [-20, 3000])
def test_a_wrong_clock_does_not_move_the_last_event(agent, minutes):
    before = timezone.now()
    agent.send(prompt("Go", time=(before + timedelta(minutes=minutes)).isoformat()))
    assert before <= Session.objects.get().last_event_at <= timezone.now()


@pytest.mark.parametrize("query", ["invoice refused", "quarterly", "f00d-17", "quarterly refused"])
def test_search_finds_a_session_by_words_anywhere_in_it(client, agent, query):
    failure = shell("make", "Error: refused", ok=False)
    agent.send(start(title="Quarterly close"), prompt("Mend the invoice"), session="f00d-17")
    agent.send(failure, session="f00d-17")
    agent.send(start(title="Another"), failure)
    assert fleet(client, q=query) == ["f00d-17"]
    page = client.get("/search/", {"q": query}).text
    assert "Quarterly close" in page
    assert "Another" not in page
    assert "Nothing matches" not in page


def test_a_subagents_cost_is_its_parents_persons(client, agent):
    agent.send(start(user="ada"), usage(10))
    agent.send(start(parent="s1"), session="child")
    agent.send(start(parent="child", user="root"), usage(5), session="grandchild")
    rows = client.get("/costs/", {"by": "person"}).context["rows"]
    assert [(name, row["tokens"]) for name, row in rows] == [("ada", 15)]


def test_a_message_to_an_ended_session_warns_and_shows_whole(client, api, project):
    project_update(project=project, changes={"token_budget": 2_500_000})
    api.send(start(), END)
    api.post("/sessions/s1/messages", {"text": "word " * 300 + "finis"})
    page = client.get(Session.objects.get().get_absolute_url()).text
    assert "This session has ended" in page
    assert "finis" in page
    assert 'placeholder="2,500,000"' in page


def test_the_audit_log_is_in_words(project):
    changes = {"thresholds": {"coder": {"retry_limit": 4}}}
    project_update(project=project, changes=changes, actor="ada")
    user_create(username="root", role="admin", password=None, projects=[])
    details = AuditEntry.objects.order_by("-pk").values_list("detail", flat=True)[:2]
    assert list(details) == ["admin in every project", "thresholds, coder, retry limit: none → 4"]


def test_a_period_that_ends_before_it_begins_shows_no_figures(client, project):
    period = {"since": "2026-02-01", "until": "2026-01-01"}
    page = client.get(f"/projects/{project.pk}/evidence/", period).text
    assert "ends before it begins" in page
    assert 'id="report"' not in page


def test_only_a_session_that_can_be_told_shows_a_mode(agent, api, client, viewer, project):
    api.ok("PATCH", "/project", {"mode": "review"})
    agent.send(prompt("Ship it"))
    client.force_login(viewer)
    url = project.sessions.get().get_absolute_url()
    assert "Review mode" in client.get(url).text
    project.sessions.update(origin=Origin.IMPORT)
    assert "Review mode" not in client.get(url).text


def test_an_unknown_figure_is_not_compared():
    unknown = {"caught": None, "false_alarms": None, "tokens_saved_at_most": None}
    context = {"figures": unknown, "before": unknown, "applied": True}
    assert "before" not in render_to_string("calibration/_figures.html", context)


@pytest.mark.parametrize(
    ("sort", "event"),
    [
        ("turns", {"type": "stop"}),
        ("interventions", {"type": "interrupt"}),
        ("context", usage(9000)),
        ("lines", edit("cart.py", "a", "b")),
        ("outcome", {"type": "session_end", "outcome": "failure"}),
    ],
)
def test_the_fleet_sorts_by_what_tells_sessions_apart(client, agent, sort, event):
    for session in ("early", "marked", "late"):
        agent.send(prompt("Mend it"), *[event] * (session == "marked"), session=session)
    assert fleet(client, sort=sort)[0] == "marked"


def test_cost_goes_to_the_branch_it_was_spent_on_and_to_that_branchs_pull_request(client, agent):
    url = "https://github.com/acme/shop/pull/7"
    agent.send(start(branch="main"), usage(1), start(branch="fix"), usage(10), session="writer")
    agent.send(start(branch="fix"), usage(100), shell("gh pr create", url), session="opener")

    def tokens(by):
        return {
            name: row["tokens"] for name, row in client.get("/costs/", {"by": by}).context["rows"]
        }

    assert tokens("branch") == {"main": 1, "fix": 110}
    assert tokens("pull-request") == {None: 1, url: 110}


@pytest.mark.parametrize("branch", ["main", "trunk", "develop", "HEAD"])
def test_a_pull_request_from_a_trunk_is_not_charged_with_all_work_there(client, agent, branch):
    url = "https://github.com/acme/shop/pull/7"
    agent.send(start(branch=branch), usage(1), session="other")
    agent.send(start(branch=branch), usage(10), shell("gh pr create", url), session="opener")
    rows = client.get("/costs/", {"by": "pull-request"}).context["rows"]
    assert {name: row["tokens"] for name, row in rows} == {None: 1, url: 10}


def test_a_files_page_lists_the_sessions_that_changed_it_in_any_checkout(client, agent, project):
    for session, path in (("a", "<b>.py"), ("b", "<b>.py"), ("c", "tax.py")):
        agent.send(start(cwd=f"/src/{session}"), edit(path, "1", "2"), session=session)
    page = client.get(f"/projects/{project.pk}/file/", {"path": "<b>.py"})
    assert [each.session.key for each in page.context["page"].items] == ["b", "a"]
    assert "<b>.py" not in page.text


def test_a_files_page_names_the_file_and_the_person_behind_a_subagent(client, agent, project):
    agent.send(start(user="ada"), session="lead")
    agent.send(start(parent="lead"), edit("src/cart/tax.py", "1", "2"), session="scout")
    page = client.get(f"/projects/{project.pk}/file/", {"path": "src/cart/tax.py"}).text
    assert ">tax.py</h1>" in page
    assert ">ada<" in page
