from datetime import timedelta

from django.db.models import F

from monitor.models import Alert, Project, Session
from monitor.oversight.settings import session_snooze
from monitor.tasks import sweep_activity
from tests.support.events import (
    END,
    FAILING,
    INTERRUPT,
    STOP,
    approval,
    message,
    prompt,
    shell,
    start,
    usage,
)

ASKING = approval("requested", "git push")


def wait(minutes):
    earlier = {
        name: F(name) - timedelta(minutes=minutes) for name in ("last_event_at", "activity_since")
    }
    Session.objects.update(**earlier)
    sweep_activity()


def activity(key="s1"):
    return Session.objects.get(key=key).activity


def alerts():
    return list(Alert.objects.order_by("pk").values_list("kind", flat=True))


def test_a_session_that_stops_mid_turn_is_silent_and_never_looks_healthy(agent, client, viewer):
    agent.send(prompt("Go"), FAILING)
    wait(9)
    assert activity() == "working"
    wait(2)
    wait(2)
    assert (activity(), alerts()) == ("silent", ["silent"])
    client.force_login(viewer)
    table = client.get("/").text.partition("<tbody>")[2]
    assert "No signal" in table
    assert "Focused" not in table


def test_each_spell_of_silence_alerts(agent):
    for _ in range(2):
        agent.send(FAILING)
        assert activity() == "working"
        wait(11)
    assert alerts() == ["silent"] * 2


def test_an_idle_session_never_alerts(agent):
    agent.send(*[FAILING] * 40, STOP)
    wait(300)
    assert (activity(), alerts()) == ("idle", [])


def test_a_long_wait_for_approval_alerts_once(agent):
    agent.send(ASKING)
    wait(4)
    assert alerts() == []
    wait(2)
    wait(30)
    assert (activity(), alerts()) == ("waiting", ["waiting"])


def test_a_laptop_that_sleeps_makes_one_alert(agent):
    for number in range(10):
        agent.send(start(machine="laptop"), FAILING, session=f"laptop {number}")
        Session.objects.filter(key=f"laptop {number}").update(
            last_event_at=F("last_event_at") - timedelta(minutes=10 - number / 2)
        )
    sweep_activity()
    assert alerts() == ["silent"]
    # The others fall silent one by one, as the clock goes on and their last events stand still.
    for minutes in (8, 6, 4):
        Project.objects.update(silent_minutes=minutes)
        sweep_activity()
    assert Session.objects.filter(activity="silent").count() == 10
    assert alerts() == ["silent"]


def test_another_machine_has_an_alert_of_its_own(agent):
    for machine in ("laptop", "server"):
        agent.send(start(machine=machine), FAILING, session=machine)
    wait(11)
    assert alerts() == ["silent"] * 2


def test_a_snoozed_session_does_not_swallow_its_neighbours_alert(agent, project):
    project.alert_targets.create(name="team", url="unusable://")
    for key in ("snoozed", "awake"):
        agent.send(start(machine="laptop"), FAILING, session=key)
    session_snooze(session=Session.objects.get(key="snoozed"), hours=1, actor="someone")
    wait(11)
    assert Alert.objects.get(deliveries__status="pending").session.key == "awake"


def test_a_parent_is_not_silent_while_its_subagent_works(agent):
    agent.send(prompt("Delegate"))
    Session.objects.update(last_event_at=F("last_event_at") - timedelta(minutes=30))
    agent.send(start(parent="s1"), FAILING, session="child")
    sweep_activity()
    assert activity() == "working"


def test_an_abandoned_session_ends_and_any_later_event_reopens_it(agent):
    agent.send(FAILING, STOP)
    wait(361)
    assert activity() == "ended"
    agent.send(message("Back again"))
    assert activity() == "idle"


def test_a_wait_outlasts_a_parallel_call_and_another_requests_answer(agent):
    agent.send(ASKING, approval("requested", "rm x"), shell("ls"), approval("granted", "rm x"))
    assert activity() == "waiting"
    agent.send(shell("git push"))
    assert activity() == "working"


def test_an_interrupt_ends_the_turn_and_the_wait(agent):
    agent.send(prompt("Go"), ASKING, INTERRUPT, shell("git push", ok=None, status="cancelled"))
    wait(11)
    assert (activity(), alerts()) == ("idle", [])


def test_an_interrupt_that_accompanies_a_rejection_is_not_counted(api):
    rejection = approval("denied", "git push"), shell("git push", ok=None, status="cancelled")
    api.send(prompt("Go"), *rejection, usage(5))
    api.send(INTERRUPT, prompt("Again"), INTERRUPT, prompt("Once more"), STOP)
    session = api.get("/sessions/s1")
    assert (session["turns"], session["interrupts"], session["rejections"]) == (1, 1, 1)


def test_an_api_error_shows_and_alerts_once_until_the_agent_gets_further(agent, client, viewer):
    for _ in range(2):
        agent.send(prompt("Go"), STOP | {"error": "billing_error"})
    assert (activity(), alerts()) == ("error", ["error"])
    client.force_login(viewer)
    assert "API error" in client.get("/").text.partition("<tbody>")[2]
    assert "turn: billing_error" in client.get(Session.objects.get().get_absolute_url()).text
    agent.send(prompt("Go"), FAILING)
    assert activity() == "working"
    agent.send(STOP | {"error": "billing_error"}, END)
    assert alerts() == ["error"] * 2


def test_a_hosts_prompt_gives_no_title(agent):
    agent.send(prompt("Wake up", by="host"), prompt("Mend the build"))
    assert Session.objects.get().title == "Mend the build"


def test_each_of_a_machines_waiting_sessions_is_named(agent):
    for key in ("first", "second"):
        agent.send(start(machine="laptop"), ASKING, session=key)
    Session.objects.filter(key="first").update(
        activity_since=F("activity_since") - timedelta(seconds=35)
    )
    for _ in range(2):
        Session.objects.update(activity_since=F("activity_since") - timedelta(seconds=280))
        sweep_activity()
    assert [each.session.key for each in Alert.objects.order_by("pk")] == ["first", "second"]
