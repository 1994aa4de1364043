from datetime import UTC, datetime, timedelta

import genai_prices
import pytest
from django.db.models import F
from genai_prices.data_snapshot import get_snapshot

from monitor.costs import prices
from monitor.engine.events import Usage
from monitor.models import Alert, Session, Spend
from tests.support.events import END, STOP, healthy, prompt, start, usage

MODEL = "claude-sonnet-4-5"  # Per million: $3 in, $15 out, $0.30 cache read, $3.75 cache write.


@pytest.mark.parametrize(
    "model",
    [
        MODEL,
        f"anthropic/{MODEL}",
        "github-copilot/claude-sonnet-4.5",
        f"gateway/team/{MODEL}",
        f"{MODEL}-20250929[1m]",
        "global.anthropic.claude-sonnet-4-5-20250929-v1:0",
    ],
)
def test_cached_tokens_are_priced_as_such(api, model):
    api.send(start(model=model), usage(1000, 100, cache_read_tokens=10_000, cache_write_tokens=400))
    assert api.get("/sessions/s1")["cost"] == pytest.approx(0.003 + 0.0015 + 0.003 + 0.0015)


def test_replaced_counts_replace_their_cost(api):
    for output in (1, 1000):
        api.send(usage(0, output, id="reply", model=MODEL))
    assert api.get("/sessions/s1")["cost"] == pytest.approx(0.015)
    assert Spend.objects.values_list("output", "cost").get() == (1000, pytest.approx(0.015))


def test_a_period_with_no_usage_offers_all_time_only_if_that_has_some(api, client, viewer):
    client.force_login(viewer)
    assert "Show all time" not in client.get("/costs/").text
    api.send(usage(100_000, model=MODEL, time="2025-10-01T12:00:00Z"))
    assert '?days=36500">Show all time' in client.get("/costs/").text


def test_an_unknown_models_cost_is_unknown_and_never_zero(api, client, viewer):
    client.force_login(viewer)
    api.send(usage(500, model="home-made"))
    assert api.get("/sessions/s1")["cost"] is None
    assert "$0" not in client.get("/costs/").text

    api.send(usage(100_000, model=MODEL))
    for by in ("project", "person", "session"):
        assert "$0.30 + unknown" in client.get("/costs/", {"by": by}).text
    by_model = client.get("/costs/").context["rows"]
    assert [(name, row["tokens"]) for name, row in by_model] == [
        (MODEL, 100_000),
        ("home-made", 500),
    ]


@pytest.mark.parametrize("budget", [{"token_budget": 100_000}, {"cost_budget": 0.30}])
def test_nearing_and_passing_a_budget_tell_agent_and_operator_once_each(api, budget):
    api.ok("PATCH", "/project", budget)
    replies = [api.told(usage(17_000, model=MODEL)) for _ in range(8)]
    assert [len(texts) for texts in replies] == [0, 0, 0, 0, 1, 1, 0, 0]
    assert "nearing" in replies[4][0]
    assert "is over" in replies[5][0]
    assert Alert.objects.filter(kind="budget").count() == 2


def test_subagents_count_and_a_raised_budget_is_announced_afresh(api):
    api.send(start())
    api.ok("PATCH", "/sessions/s1", {"token_budget": 100})
    assert "that started you" in api.told(start(parent="s1"), usage(150), session="child")[0]
    assert Alert.objects.get().session.key == "s1"
    assert "150 of 100 tokens" in api.told(*healthy(1))[0]
    api.ok("PATCH", "/sessions/s1", {"token_budget": 1000})
    assert "of 1,000 tokens" in api.told(usage(900))[0]


def test_a_time_budget_counts_work_and_not_idling(api):
    def half_an_hour_later(event):
        Session.objects.update(last_event_at=F("last_event_at") - timedelta(minutes=30))
        return api.told(event)

    api.ok("PATCH", "/project", {"minutes_budget": 20})
    api.send(prompt("Go"), STOP)
    assert half_an_hour_later(prompt("More")) == []
    assert "over its time budget" in half_an_hour_later(*healthy(1))[0]


def test_a_write_that_is_kept_for_an_hour_costs_twice_the_input_price(api):
    api.send(usage(0, model=MODEL, cache_write_tokens=3000, cache_write_1h_tokens=1000))
    assert api.get("/sessions/s1")["cost"] == pytest.approx(0.006 + 0.0075)


@pytest.mark.parametrize(("model", "tier"), [("claude-opus-4-8", "fast"), ("gpt-5.4", "priority")])
def test_a_faster_tier_costs_more(api, model, tier):
    for name in (tier, "standard"):
        api.send(usage(1000, 100, model=model, tier=name), session=name)
    assert api.get(f"/sessions/{tier}")["cost"] > 1.5 * api.get("/sessions/standard")["cost"]


@pytest.mark.parametrize("model", ["claude-opus-4-6[1m]", "github-copilot/claude-opus-4.7"])
def test_a_withdrawn_fast_mode_keeps_its_price(api, model):
    api.send(usage(1000, 100, model=model, tier="fast"))
    assert api.get("/sessions/s1")["cost"] == pytest.approx(0.03 + 0.015)


def test_a_reply_that_two_sessions_hold_counts_once_in_each_project(api, api_as, other_project):
    reply = usage(100, id="m1", reply_key="msg_1")
    for sender, key in (api, "s1"), (api, "fork"), (api_as("agent", other_project), "other"):
        sender.send(reply, usage(2, id="m2"), session=key)
    tokens = dict(Session.objects.values_list("key", "input_tokens"))
    assert tokens == {"s1": 102, "fork": 2, "other": 102}


def test_spending_that_only_the_host_knows_of_is_shown(api, client, viewer):
    api.send(usage(100_000, model=MODEL), END | {"reported_cost": 0.5})
    client.force_login(viewer)
    assert "The other $0.20" in client.get(Session.objects.get().get_absolute_url()).text


def test_usage_that_comes_with_the_end_alerts_once(api):
    api.ok("PATCH", "/project", {"cost_budget": 1})
    assert api.told(usage(900_000, model=MODEL), {"type": "session_end"}) == []
    api.send(usage(5, model=MODEL))
    assert "over its cost budget" in Alert.objects.get().text


def test_a_family_has_one_alert_for_each_level(api):
    api.ok("PATCH", "/project", {"token_budget": 100})
    api.send(start())
    api.send(start(parent="s1"), usage(85), session="child")
    api.send(usage(50), session="child")
    api.send(usage(1))
    alerts = Alert.objects.order_by("pk")
    assert [(each.session.key, "nearing" in each.text) for each in alerts] == [
        ("s1", True),
        ("s1", False),
    ]


@pytest.mark.parametrize("tier", ["", "priority", "fast"])
@pytest.mark.parametrize(("fresh", "hour"), [(1000, 3), (300_000, 18)])
def test_every_listed_model_costs_what_the_library_says(tier, fresh, hour):
    when = datetime(2026, 6, 1, hour, tzinfo=UTC)
    counts = {"output_tokens": 70, "cache_read_tokens": 500, "cache_write_tokens": 300}
    counts["cache_write_1h_tokens"] = 110
    reply = Usage(session="s", input_tokens=fresh, tier=tier, **counts)
    compared = 0
    for provider in get_snapshot().providers:
        for model in provider.models:
            if not model.is_match(model.id) or "[" in model.id:
                continue
            listed = genai_prices.calc_price(
                genai_prices.Usage(input_tokens=fresh + 800, **counts),
                model.id,
                provider_id=provider.id,
                genai_request_timestamp=when,
                price_context=dict.fromkeys(("speed", "service_tier", "processing"), tier),
            )
            if (listed.model.id.replace(".", "-"), tier) not in prices._TIER_FACTORS:
                cost = prices.price(f"{provider.id}/{model.id}", reply, when)
                assert cost == pytest.approx(float(listed.total_price)), model.id
                compared += 1
    assert compared > 500
