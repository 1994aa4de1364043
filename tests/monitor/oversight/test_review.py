from concurrent.futures import ThreadPoolExecutor

import pytest
from django.utils import timezone

from monitor.models import AuditEntry, Injection
from monitor.oversight.review import reviews_time_out
from tests.support.events import END, FAILING, LOOP, healthy, shell


@pytest.fixture
def pending(api):
    """The id of a reflection that waits for review."""
    api.ok("PATCH", "/project", {"mode": "review"})
    assert api.told(*LOOP) == []
    [reflection] = api.get("/reflections?status=pending")["items"]
    return reflection["id"]


def statuses(api, session="s1"):
    return [each["status"] for each in api.get(f"/sessions/{session}/reflections")["items"]]


def test_an_edit_is_delivered_once_and_both_texts_are_kept(api, pending):
    decided = api.post(f"/reflections/{pending}/approve", {"text": "Start the database."})
    assert "connection refused" in decided["proposed_text"]
    assert [api.told(FAILING) for _ in range(2)] == [["Start the database."], []]
    assert AuditEntry.objects.last().action == "edited and approved the reflection"


def test_approving_needs_no_body(api, pending):
    assert api.ok("POST", f"/reflections/{pending}/approve")["status"] == "queued"
    assert "connection refused" in api.told(FAILING)[0]


@pytest.mark.parametrize("text", ["", " \n", "x" * 4001])
def test_a_bad_edit_leaves_it_pending(api, pending, text):
    assert api.request("POST", f"/reflections/{pending}/approve", {"text": text}).status_code == 400
    assert api.get("/reflections?status=pending")["items"][0]["decided_by"] == ""


def test_of_many_who_act_at_once_exactly_one_wins(server, api, pending):
    def decide(verb):
        return api.request("POST", f"/reflections/{pending}/{verb}")

    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(decide, ["approve", "dismiss"] * 4))
    assert sorted(each.status_code for each in responses) == [200] + [409] * 7
    assert sum("has already" in each.text for each in responses) == 7


@pytest.mark.parametrize(
    ("mute", "here", "elsewhere"),
    [
        (None, ["pending"], ["pending"]),
        ("session", [], ["pending"]),
        ("project", [], []),
    ],
)
def test_a_dismissal_may_mute_its_pattern(api, pending, mute, here, elsewhere):
    api.post(f"/reflections/{pending}/dismiss", {"mute": mute})
    assert api.told(*[FAILING] * 5, shell("git push -f origin main")) == []
    api.send(*LOOP, session="s2")
    assert statuses(api) == ["dismissed", *here, "pending"]
    assert statuses(api, "s2") == elsewhere


def test_a_muted_pattern_does_not_use_up_the_hourly_cap(api):
    api.ok("PATCH", "/project", {"muted": ["rule_violation"]})
    for number in range(8):
        api.send(shell(f"git push -f origin main tag{number}"), *healthy(7, 7 * number))
    assert len(api.told(*LOOP)) == 1


@pytest.mark.parametrize("path", ["/project", "/sessions/s1"])
@pytest.mark.parametrize("change", [{"mode": "shadow"}, {"muted": ["repeat"]}], ids=str)
def test_what_waits_is_withdrawn_by_shadow_mode_or_a_mute(api, pending, path, change):
    api.ok("PATCH", path, change)
    assert statuses(api) == ["withdrawn"]


def test_a_loop_that_goes_on_keeps_one_reflection_in_the_queue(api, pending):
    api.send(*[FAILING] * 20)
    assert [each["id"] for each in api.get("/reflections?status=pending")["items"]] == [pending]


@pytest.mark.parametrize(("choice", "delivered"), [("send", 1), ("drop", 0)])
def test_it_times_out_to_the_projects_choice(api, pending, choice, delivered):
    api.ok("PATCH", "/project", {"on_timeout": choice})
    reviews_time_out()
    assert statuses(api) == ["pending"]
    Injection.objects.update(expires_at=timezone.now())
    reviews_time_out()
    assert len(api.told(FAILING)) == delivered
    assert api.request("POST", f"/reflections/{pending}/approve").status_code == 409


@pytest.mark.parametrize("later", [healthy(8), [END]], ids=["recovers", "ends"])
def test_it_is_withdrawn_when_no_longer_needed(api, pending, later):
    api.send(*later)
    assert statuses(api) == ["withdrawn"]


def test_what_a_person_approved_is_sent_even_if_the_session_recovers(api, pending):
    api.post(f"/reflections/{pending}/approve", {"text": "Use port 5432."})
    assert api.told(*healthy(8)) == ["Use port 5432."]


def test_a_session_overrides_its_projects_mode_until_it_is_reset(api):
    api.ok("PATCH", "/project", {"mode": "shadow"})
    assert api.told(*LOOP) == []
    assert api.ok("PATCH", "/sessions/s1", {"mode": "auto"})["mode"] == "auto"
    [text] = api.told(*[FAILING] * 5)
    assert "Second notice" not in text
    assert statuses(api) == ["recorded", "sent"]
    assert api.ok("PATCH", "/sessions/s1", {"mode": None})["mode"] == "shadow"


@pytest.mark.parametrize(
    "change",
    [
        {"mode": "loud"},
        {"mode": None},
        {"muted": ["x\x00"]},
        {"muted": ["%V"]},
        {"review_seconds": 0},
        {"token_budget": 10**30},
        {"cost_budget": -1},
        {"colour": 1},
    ],
)
def test_a_bad_setting_is_refused_by_name(api, change):
    response = api.request("PATCH", "/project", change)
    assert response.status_code in (400, 422)
    assert next(iter(change)) in response.text
