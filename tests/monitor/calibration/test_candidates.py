import msgspec
import pytest

from monitor.calibration.candidates import NOTCHES, candidates_around
from monitor.calibration.judging import RULE_DETECTORS
from monitor.engine import PROFILES, Profile
from monitor.engine.detectors import DETECTORS


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_every_notch_is_valid_and_each_default_is_one(profile):
    for field, values in NOTCHES.items():
        assert getattr(profile, field) in values
        for value in values:
            msgspec.convert(msgspec.to_builtins(profile) | {field: value}, Profile)


def test_the_rule_detectors_exist():
    assert DETECTORS.keys() >= RULE_DETECTORS


def test_candidates_start_from_the_projects_own_values_and_none_repeats():
    own = Profile(name="coder", repeat_limit=500, drift_threshold=40)
    changes = [each["changes"] for each in candidates_around(own)]

    assert changes[0] == {}
    assert {each["repeat_limit"] for each in changes if "repeat_limit" in each} == {10, 6, 4}
    assert max(each.get("health_threshold", 0) for each in changes) <= 40
    assert len(changes) == len({str(each) for each in changes})
