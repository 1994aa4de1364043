import math
from random import Random
from statistics import fmean

import pytest

from monitor.protocol.half_life import Sample, fit
from monitor.protocol.schedule import adaptive_interval
from tests.monitor.protocol.simulation import TARGET, Agent


def exact(adherence, ages=6, sessions=8):
    return [Sample(each, 0, age, adherence(age)) for each in range(sessions) for age in range(ages)]


def test_an_exact_curve_is_recovered():
    fitted = fit(exact(lambda age: 0.9 * 2 ** (-age / 7)))
    assert (fitted.initial, fitted.half_life) == pytest.approx((0.9, 7))


@pytest.mark.slow
def test_the_interval_holds_the_truth_about_as_often_as_it_claims():
    random = Random(1)
    intervals = [fit(Agent(10, random).work(12, 20).samples).interval for _ in range(200)]
    assert 0.9 <= fmean(low <= 10 <= high for low, high in intervals) <= 0.99


def test_weak_sessions_that_are_reloaded_early_do_not_hide_the_decay():
    agents = [Agent(16, Random(seed), spread=0.4).work(40, 25) for seed in range(40)]
    rate = fmean(fit(agent.samples).rate for agent in agents)
    assert rate == pytest.approx(math.log(2) / 16, rel=0.1)


def test_steady_lapses_give_no_half_life():
    assert fit(exact(lambda age: 0.7)).half_life == math.inf


@pytest.mark.parametrize(
    "samples",
    [
        [],
        exact(lambda age: 0.5**age, ages=3),
        exact(lambda age: 0.5**age, ages=20, sessions=2),
        exact(lambda age: 0.5, ages=1, sessions=50),
        exact(lambda age: 1),
        exact(lambda age: 0),
    ],
    ids=["none", "few rounds", "few reloads", "one age", "no lapse", "no adherence"],
)
def test_too_little_data_gives_no_fit(samples):
    assert fit(samples) is None


@pytest.mark.parametrize(
    ("samples", "interval"),
    [
        (exact(lambda age: 2 ** (-age / 10)), 4),
        (exact(lambda age: 2 ** (-age / 1000)), 12),
        (exact(lambda age: 1), 12),
        (exact(lambda age: 0.5), 1),
        (exact(lambda age: float(age == 0)), 1),
        ([], 5),
    ],
    ids=["decaying", "slowly", "perfect", "always low", "forgets at once", "unknown"],
)
def test_the_interval_ends_before_the_fall_and_stays_near_the_data(samples, interval):
    assert adaptive_interval(samples, 0.8, fallback=5) == interval


@pytest.mark.slow
def test_adaptive_reload_keeps_the_target_with_fewer_reloads_than_any_fixed_interval():
    def fleet(**policy):
        agents = [Agent(truth, Random(truth)).work(15, 40, **policy) for truth in (4, 16, 64)]
        kept = all(agent.adherence >= TARGET and agent.on_target >= 0.8 for agent in agents)
        return sum(agent.reloads for agent in agents) if kept else math.inf

    assert fleet(adaptive=True) < min(fleet(every=n, on_drop=False) for n in range(1, 10))


def test_a_fall_to_nothing_in_one_round_is_a_half_life_under_one():
    assert fit(exact(lambda age: float(age == 0))).interval[1] < 1
