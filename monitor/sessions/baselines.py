"""What a success usually costs in each project, which `excess_effort` measures sessions against."""

from collections.abc import Sequence
from statistics import quantiles

from django.db.models import F

from monitor.engine import PROFILES
from monitor.engine.progress import CACHE_DISCOUNT
from monitor.models import Origin, Project

LEAST_SESSIONS = 10
LATEST_SESSIONS = 200
# A project of very short sessions must still be able to have an ordinary one.
LEAST = {"usual_steps": 10, "usual_tokens": 20_000}
# Each change is a new version of the profile, so a small drift is let be.
TOLERANCE = 0.2

Baseline = dict[str, int]
_TOKENS = (
    F("input_tokens")
    + F("output_tokens")
    + F("cache_write_tokens")
    + F("cache_read_tokens") / CACHE_DISCOUNT
)


def baselines_refresh(*, project: Project) -> None:
    learned = {name: found for name in PROFILES if (found := _baseline(project, name))}
    if _differ(project.baselines, learned):
        Project.objects.filter(pk=project.pk).update(
            baselines=learned, profile_version=F("profile_version") + 1
        )


def _baseline(project: Project, profile: str) -> Baseline:
    successes = project.sessions.filter(outcome="success", profile_name=profile, steps__gt=0)
    # That a commit was merged says too little of a session to hold other agents to its length.
    stated = successes.exclude(
        verdicts__by_operator="", verdicts__by_report="", verdicts__by_host=""
    )
    latest = stated.exclude(origin=Origin.DEMO).order_by("-pk")[:LATEST_SESSIONS]
    rows = list(latest.values_list("steps", _TOKENS))
    efforts = {
        "usual_steps": [steps for steps, _ in rows],
        "usual_tokens": [tokens for _, tokens in rows if tokens],
    }
    return {
        name: max(LEAST[name], _ninth_decile(values))
        for name, values in efforts.items()
        if len(values) >= LEAST_SESSIONS
    }


def _ninth_decile(values: Sequence[int]) -> int:
    return round(quantiles(values, n=10, method="inclusive")[-1])


def _differ(old: dict[str, Baseline], new: dict[str, Baseline]) -> bool:
    before, after = (
        {(profile, name): value for profile, own in each.items() for name, value in own.items()}
        for each in (old, new)
    )
    return before.keys() != after.keys() or any(
        abs(after[key] - value) > TOLERANCE * value for key, value in before.items()
    )
