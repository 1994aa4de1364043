"""The sentences of a report."""

from collections.abc import Sequence
from math import ceil

from monitor.calibration.figures import Case, ReplayFigures, Z, percent
from monitor.lib.wording import counted

LEFT_OUT = {
    "no_outcome": "with no outcome and no review",
    "other_profile": "of the other profile",
    "pruned": "whose events are no longer kept",
    "not_drawn": "beyond the limit of the sample, which is drawn at random from the newest",
}


def against(new: ReplayFigures, now: ReplayFigures) -> str:
    parts = (
        ("caught {} troubled sessions", new.caught, now.caught),
        ("raised a false alarm in {} successful ones", new.false_alarms, now.false_alarms),
        ("repeated a dismissed reflection in {} others", new.dismissed_again, now.dismissed_again),
    )
    *first, last = (f"{text.format(then)} (now {was.count:,})" for text, then, was in parts if was)
    return (
        f"Judged on sessions that it was not fitted on, the choice {', '.join(first)} and {last}."
    )


def overshoot(figures: ReplayFigures, budget: float, opening: str) -> str:
    if (alarms := figures.false_alarms) and alarms.share > budget:
        return f" {opening} over the budget, at {alarms.percent}."
    return ""


def why_none(left_out: dict[str, int]) -> str:
    if "no_outcome" in left_out:
        return (
            "No session that can be replayed has an outcome or a reviewed reflection, so right "
            "cannot be told from false. Mark some on their pages, or with “cogneti outcome”."
        )
    return "There are no sessions to replay. Connect an agent, or use “cogneti import”."


def why_one_sided(now: ReplayFigures) -> str:
    missing, unknown = ("successful", "false alarms") if now.caught else ("failed", "stagnation")
    return (
        f"There is no {missing} session, so nothing is known of {unknown} and no change can be "
        "recommended. Keep what you have until there are outcomes of both kinds."
    )


def sample(cases: Sequence[Case], profiles: int) -> str:
    return (
        f"Replayed under {profiles} sets of thresholds: {counted(len(cases), 'session')}, "
        f"{sum(case.steps for case in cases):,} steps."
    )


def cautions(cases: Sequence[Case], now: ReplayFigures, budget: float) -> list[str]:
    notes = []
    needed = ceil(Z**2 * (1 - budget) / budget) if budget >= 0.001 else 0
    if now.false_alarms and now.false_alarms.of < needed:
        notes.append(
            f"It takes at least {needed:,} successful sessions to confirm a budget of "
            f"{percent(budget)}. With {now.false_alarms.of:,}, go by the intervals."
        )
    if now.undecided_sessions:
        notes.append(
            f"{counted(now.undecided_sessions, 'session')} succeeded after being told something, "
            "which may be why. Those reflections count as neither right nor false, so false alarms "
            "may be more than shown."
        )
    troubled = [case for case in cases if case.troubled]
    if approved := sum(not case.outcome for case in troubled):
        notes.append(
            "Trouble is known only from an approved reflection in "
            f"{counted(approved, 'session')}. Missed trouble cannot show that way, so “caught” is "
            "too high."
        )
    if silent := sum(not case.has_usage for case in troubled):
        notes.append(
            f"Tokens saved are unknown for {silent:,} of {len(troubled):,} troubled sessions, "
            "as no usage was reported."
        )
    return notes


def omissions(left_out: dict[str, int]) -> list[str]:
    parts = [
        f"{counted(left_out[why], 'session')} {text}"
        for why, text in LEFT_OUT.items()
        if why in left_out
    ]
    return [f"Left out: {'; '.join(parts)}."] if parts else []
