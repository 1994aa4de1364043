from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from monitor.models import Session
from tests.support.events import (
    END,
    FAILING,
    LOOP,
    STOP,
    approval,
    healthy,
    prompt,
    read,
    shell,
    start,
    usage,
)


@pytest.fixture
def browse(client, viewer):
    client.force_login(viewer)
    return lambda path="/", **query: client.get(path, query)


@pytest.fixture
def fleet(browse):
    return lambda **query: [each.key for each in browse(**query).context["page"].items]


def test_the_fleet_is_worst_first(agent, fleet):
    sessions = {
        "stuck": LOOP,
        "waiting": [approval("requested", "ls")],
        "slipping": [FAILING],
        "fine": healthy(2),
        "idle": [FAILING, STOP],
        "ended": [*LOOP, END],
    }
    for key, events in sessions.items():
        agent.send(*events, session=key)
    assert fleet() == list(sessions)


def test_a_subagent_surfaces_only_when_it_loops(agent, fleet, browse):
    agent.send(prompt("Lead"), session="parent")
    agent.send(start(parent="parent"), *healthy(2), session="child")
    agent.send(start(parent="never stored"), STOP, session="orphan")
    assert fleet() == ["parent", "orphan"]
    agent.send(*LOOP, session="child")
    assert fleet() == ["child", "parent", "orphan"]
    assert "1 subagent in trouble" in browse().text
    tree = browse(Session.objects.get(key="child").get_absolute_url()).context["tree"]
    assert [(depth, each.key) for depth, each in tree] == [(0, "parent"), (1, "child")]


def test_the_address_filters_and_sorts(agent, fleet, other_project):
    agent.send(start(user="u1", host="h1", model="m1"), usage(1), *LOOP, session="a")
    agent.send(start(user="u2", host="h2", model="m2"), usage(9), *healthy(1), STOP, session="b")
    Session.objects.filter(key="a").update(last_event_at=timezone.now() - timedelta(hours=2))
    only_b = {
        "user": "u2",
        "host": "h2",
        "model": "m2",
        "state": "focused",
        "activity": "idle",
        "since": "1h",
    }
    for name, value in only_b.items():
        assert fleet(**{name: value}) == ["b"], name
    assert fleet(state="trouble") == fleet(q="REFUSED") == ["a"]
    assert fleet(sort="tokens") == fleet(sort="recent") == ["b", "a"]
    assert fleet(project=other_project.pk) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("数据库", ["prompt"]),
        ("连接", ["prompt"]),
        ("ОШИБКА доступа", ["error"]),
        ("ＳＲＣ/tax.py", ["call"]),
        ('"mend the"', ["prompt"]),
        ('"the mend"', []),
        ("100%", ["prompt"]),
        ("_", []),
    ],
)
def test_search_finds_text_in_any_script(agent, browse, query, found):
    agent.send(prompt("Mend the\n请修复数据库连接 100%"), session="prompt")
    agent.send(shell("make", "ошибка: нет доступа", ok=False), session="error")
    agent.send(read("src/tax.py"), session="call")
    page = browse("/search/", q=query)
    assert [event.session.key for event in page.context["page"].items] == found
    assert ("<mark></mark>" in page.text) is False


@pytest.mark.slow
@pytest.mark.parametrize("junk", ["\x00", "-1", "9" * 40, "'; --", "٣", "1e9"])
def test_a_mangled_address_still_gives_a_page(agent, browse, junk):
    agent.send(usage(5), *LOOP)
    names = "q project user state since sort page from to step event days by".split()
    for path in ("/", "/search/", "/costs/", "/alerts/", Session.objects.get().get_absolute_url()):
        assert {browse(path, **{name: junk}).status_code for name in names} == {200}


@pytest.mark.slow
def test_pages_take_the_same_queries_however_much_they_show(api, browse):
    def counts():
        session = Session.objects.get(key="s0").get_absolute_url()
        for path in ("/", "/review/", "/alerts/", "/costs/", "/search/", session):
            with CaptureQueriesContext(connection) as queries:
                browse(path, q="deploy" if path == "/search/" else "")
            yield len(queries)

    def add(number):
        api.send(usage(1, model=f"m{number}"), *LOOP, session=f"s{number}")
        api.send(start(parent="s0"), *LOOP, session=f"child {number}")
        api.send(*healthy(2, 2 * number), *LOOP, session="s0")

    api.ok("PATCH", "/project", {"mode": "review"})
    add(0)
    few = list(counts())
    for number in range(1, 60):
        add(number)
    assert list(counts()) == few
    assert browse().context["page"].next == 2
