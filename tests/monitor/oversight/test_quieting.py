from monitor.models import Reflection
from tests.support.events import LOOP


def decide(agent, api, verdicts, first=0):
    for number, verdict in enumerate(verdicts, first):
        agent.send(*LOOP, session=f"s{number}")
        [pending] = api.get("/reflections?status=pending")["items"]
        api.post(f"/reflections/{pending['id']}/{verdict}", {})


def test_a_detector_that_is_always_dismissed_goes_quiet_until_it_is_unmuted(
    agent, api, client, operator, project
):
    api.ok("PATCH", "/project", {"mode": "review"})
    decide(agent, api, ["dismiss"] * 3 + ["approve"] + ["dismiss"] * 3)
    assert api.get("/project")["muted"] == []

    decide(agent, api, ["dismiss"], first=7)
    agent.send(*LOOP, session="quiet")
    assert api.get("/reflections?status=pending")["items"] == []
    client.force_login(operator)
    assert "false alarms: <b>Repeated call</b>" in client.get("/review/").text

    api.ok("PATCH", "/project", {"muted": []})
    decide(agent, api, ["dismiss"], first=8)
    assert api.get("/project")["muted"] == []
    assert "repeated false alarms" not in client.get("/review/").text


def test_in_auto_mode_false_alarms_are_marked_afterwards_and_count_once_each(agent, api):
    for number in range(4):
        assert agent.told(*LOOP, session=f"s{number}")
        [sent] = api.get(f"/sessions/s{number}/reflections")["items"]
        assert api.post(f"/reflections/{sent['id']}/false-alarm", {})["is_false_alarm"]
        assert api.request("POST", f"/reflections/{sent['id']}/false-alarm").status_code == 409
    assert agent.told(*LOOP, session="quiet") == []


def test_the_operator_whose_false_alarm_mutes_a_detector_is_told(agent, client, operator):
    client.force_login(operator)
    told = []
    for number in range(4):
        agent.send(*LOOP, session=f"s{number}")
        sent = Reflection.objects.latest("pk")
        url = f"/sessions/{sent.session_id}/reflections/{sent.pk}/false-alarm/"
        told.append("“Repeated call” is muted in all of shop" in client.post(url, follow=True).text)
    assert told == [False, False, False, True]
