"""The thresholds that a calibration may move, and the profiles that it tries."""

from functools import cache
from typing import TypedDict

from msgspec.json import schema
from msgspec.structs import replace

from monitor.engine import PROFILES, Profile

Thresholds = dict[str, int | float]

# The values that each may take, from the one that reflects latest to the one that does earliest.
NOTCHES: dict[str, tuple[int | float, ...]] = {
    "repeat_limit": (20, 10, 6, 4, 3, 2),
    "retry_limit": (16, 8, 5, 4, 3, 2),
    "error_limit": (20, 12, 7, 5, 4, 3),
    "round_limit": (20, 12, 7, 5, 4, 3, 2),
    "wait_limit": (160, 80, 40, 16, 8, 5, 3),
    "rewrite_limit": (20, 12, 8, 6, 4, 3, 2),
    "barren_limit": (30, 18, 12, 8, 6, 4),
    "open_item_limit": (12, 6, 4, 2),
    "claim_checks": (0, 1, 2, 3, 4),
    "effort_limit": (10, 6, 4, 3, 2, 1.5),
    "health_threshold": (5, 15, 25, 35, 45, 55),
}
_TOGETHER = {"all earlier": 1, "all much earlier": 2, "all later": -1, "all much later": -2}
_ALONE = (1, -1, 2, -2)
CURRENT = 0  # Its place among the candidates.


class Candidate(TypedDict):
    name: str
    changes: Thresholds


def candidates_around(profile: Profile) -> list[Candidate]:
    """The profile itself, then each threshold moved alone, then all of them together."""
    tried: dict[str, Thresholds] = {"current": {}}
    for field in NOTCHES:
        for notches in _ALONE:
            value = _moved(profile, field, notches)
            tried[f"{field}={value}"] = {field: value}
    tried["built-in"] = tunable(PROFILES[profile.name])
    for name, notches in _TOGETHER.items():
        tried[name] = {field: _moved(profile, field, notches) for field in NOTCHES}

    found: list[Candidate] = []
    for name, values in tried.items():
        changes = {field: new for field, new in values.items() if new != getattr(profile, field)}
        is_new = all(changes != each["changes"] for each in found)
        if is_new and changes.get("health_threshold", 0) <= profile.drift_threshold:
            found.append({"name": name, "changes": changes})
    return found


def profiles_of(profile: Profile, candidates: list[Candidate]) -> list[Profile]:
    return [replace(profile, **each["changes"]) for each in candidates]


@cache
def meaning(field: str) -> str:
    return str(schema(Profile)["$defs"]["Profile"]["properties"][field]["description"])


def tunable(profile: Profile) -> Thresholds:
    return {field: getattr(profile, field) for field in NOTCHES}


def _moved(profile: Profile, field: str, notches: int) -> int | float:
    values, own = NOTCHES[field], getattr(profile, field)
    nearest = min(range(len(values)), key=lambda at: abs(values[at] - own))
    # A project's own value may lie past the last notch, from where there is no further to go.
    target = min(max(nearest + notches, 0), len(values) - 1)
    return own if target == nearest else values[target]
