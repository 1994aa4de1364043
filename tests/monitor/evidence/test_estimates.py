"""The statistics alone, on seeded draws. benchmarks/evidence.py runs them through ingest."""

from random import Random

import pytest

from monitor.evidence.estimates import Finding, of_amount, of_rate
from monitor.evidence.sequences import Observation

TRIALS = 150


def draws(chance, count, share, told, held_out):
    arms = [chance.random() < share for _ in range(count)]
    return [Observation(share, arm, (held_out if arm else told)(chance)) for arm in arms]


def rate(of):
    return lambda chance: chance.random() < of


def amount(scale):
    return lambda chance: scale * chance.lognormvariate(10, 1.2)


def skewed(chance):
    return 20_000 * chance.paretovariate(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimate", "share", "told", "held_out", "truth"),
    [
        (of_rate, 0.5, rate(0.4), rate(0.4), 0),
        (of_rate, 0.1, rate(0.9), rate(0.9), 0),
        (of_rate, 0.2, rate(0.7), rate(0.4), 0.3),
        (of_amount, 0.1, skewed, skewed, 0),
        (of_amount, 0.5, amount(0.7), amount(1), -0.3),
    ],
)
def test_the_interval_holds_the_truth_at_every_look(estimate, share, told, held_out, truth):
    chance, misses = Random(1), 0
    for _ in range(TRIALS):
        seen = draws(chance, 400, share, told, held_out)
        looks = [estimate(seen[:count], share) for count in range(20, 401, 20)]
        misses += any(not look.low <= truth <= look.high for look in looks if look.low is not None)
    assert misses / TRIALS <= 0.05


def test_an_effect_of_thirty_points_is_usually_found_in_two_hundred_sessions():
    chance = Random(2)
    found = [of_rate(draws(chance, 200, 0.5, rate(0.7), rate(0.4)), 0.5) for _ in range(TRIALS)]
    assert sum(each.finding == Finding.HIGHER for each in found) / TRIALS > 0.8


def test_a_change_of_share_in_easier_times_is_not_taken_for_an_effect():
    chance = Random(3)
    hard = draws(chance, 3000, 0.8, rate(0.2), rate(0.2))
    easy = draws(chance, 3000, 0.1, rate(0.8), rate(0.8))
    assert of_rate(hard + easy, 0.1).finding == Finding.NEGLIGIBLE
    assert of_rate([each._replace(share=0.5) for each in hard + easy], 0.1).effect > 0.3


def test_a_period_with_one_arm_adds_nothing():
    estimate = of_rate([Observation(1, True, 0)] * 50 + [Observation(1e-9, False, 1)] * 50, 1)
    assert (estimate.finding, estimate.effect) == (Finding.TOO_LITTLE_DATA, None)
    assert estimate.more_needed is None


def test_too_little_data_says_how_much_will_fill_the_smaller_arm():
    seen = [Observation(0.1, False, 1)] * 30 + [Observation(0.1, True, 0)] * 4
    assert of_rate(seen, 0.1).more_needed == 60


def test_the_sessions_said_to_be_needed_do_settle_it():
    block = [Observation(0.5, arm, n < (4 if arm else 6)) for arm in (0, 1) for n in range(10)]
    early = of_rate(block * 2, 0.5)
    assert early.finding == Finding.UNCLEAR
    blocks = 2 + early.more_needed // len(block)
    assert of_rate(block * (blocks - 1), 0.5).finding == Finding.UNCLEAR
    assert of_rate(block * (blocks + 1), 0.5).finding == Finding.HIGHER


def test_arms_that_spent_exactly_alike_show_no_effect():
    seen = [Observation(0.3, n % 3 == 0, 12_345) for n in range(50)]
    assert of_amount(seen, 0.3).finding == Finding.NEGLIGIBLE
