from typing import get_args

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from monitor.accounts.access import user_update
from monitor.console.consumers import Request
from monitor.models import Reflection
from tests.access.rules import OPERATORS, VIEWERS
from tests.support.events import FAILING, LOOP
from tests.support.sockets import answer, ask, console_socket

RULES = {"ping": VIEWERS | {"outsider"}}
RULES |= dict.fromkeys(("approve", "dismiss", "hold", "explain"), OPERATORS)


def test_every_message_has_a_rule():
    assert {request.__struct_config__.tag for request in get_args(Request)} == RULES.keys()


def test_each_message_admits_exactly_those_in_its_rule(
    server, api, viewer, operator, admin, outsider
):
    api.ok("PATCH", "/project", {"mode": "review"})
    users = {"viewer": viewer, "operator": operator, "admin": admin, "outsider": outsider}
    for name, user in users.items():
        with console_socket(server, user) as socket:
            for kind, allowed in RULES.items():
                api.send(*LOOP, session=f"{name} {kind}")
                reflection = Reflection.objects.last()
                reply = ask(socket, {"type": kind, "id": reflection.pk})
                assert (reply["type"] != "refused") == (name in allowed), (name, kind)
                reflection.refresh_from_db()
                assert bool(reflection.decided_by) == (reply["type"] == "decided")


@pytest.mark.parametrize("kind", RULES)
def test_a_stranger_is_closed_on(server, kind):
    with console_socket(server, None) as socket, pytest.raises(ConnectionClosed, match="4401"):
        ask(socket, {"type": kind, "id": 1})


@pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "https://elsewhere.example", "null"])
def test_another_site_cannot_open_the_socket(server, viewer, origin):
    with pytest.raises(InvalidStatus, match="403"):
        console_socket(server, viewer, origin)


def test_hints_stay_within_their_project(server, agent, api_as, other_project, outsider):
    with console_socket(server, outsider) as socket:
        agent.send(FAILING)
        api_as("agent", other_project).send(FAILING)
        while '"sessions"' not in (hint := socket.recv(30)):
            pass
    assert f"[{other_project.sessions.get().pk}]" in hint


@pytest.mark.parametrize(
    "change", [{"projects": []}, {"is_active": False}, {"role": "viewer"}], ids=str
)
def test_removing_access_closes_an_open_socket(server, project, operator, change):
    with console_socket(server, operator) as socket:
        assert ask(socket, {"type": "ping"}) == {"type": "pong"}
        user_update(
            user=operator, actor="someone", **{"role": "operator", "projects": [project]} | change
        )
        with pytest.raises(ConnectionClosed, match="4401"):
            answer(socket)


def test_a_bad_message_is_refused_and_the_socket_lives_on(server, operator):
    with console_socket(server, operator) as socket:
        for bad in (
            "{",
            b"\xff",
            "[" * 9000,
            '{"type": "approve", "id": 1e3}',
            '{"type": "dismiss", "id": 9999999999999999999}',
        ):
            socket.send(bad)
            assert answer(socket)["type"] == "refused"
        assert ask(socket, {"type": "ping"}) == {"type": "pong"}
