"""The forks of a live trial, and what they say. Nothing here needs Django."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec import Struct

from monitor.evidence.estimates import LEAST_PAIRS, Finding, Pair, Paired, of_pairs, rate_interval

NOTHING, GENERIC, COGNETI = "nothing", "generic", "cogneti"
_WORDS = {
    Finding.HIGHER: "led to more",
    Finding.LOWER: "led to fewer",
    Finding.NEGLIGIBLE: "had little or no effect on",
    Finding.UNCLEAR: "had no effect that so few forks can show on",
}


class Turn(Struct):
    reply: str
    result: str = ""  # Of its command, if it had one.


class Arm(Struct):
    told: str
    turns: list[Turn]
    changed: bool
    solved: bool
    tokens: int


class Fork(Struct):
    """One run up to its first firing, and how it went on in each arm."""

    task: str
    prompt: str
    detector: str
    turns: list[Turn]
    arms: dict[str, Arm]


@dataclass(frozen=True)
class Effects:
    changed: Paired
    solved: Paired
    tokens: Paired


@dataclass(frozen=True)
class ArmReport:
    changed: int
    changed_interval: tuple[float, float]
    solved: int
    solved_interval: tuple[float, float]
    tokens: int  # A fork's mean, from the firing on.
    against: dict[str, Effects]


@dataclass(frozen=True)
class TrialReport:
    model: str
    runs: int
    forks: int
    tasks: int  # Those with a fork.
    arms: dict[str, ArmReport]
    verdict: str

    @property
    def rows(self) -> Iterator[tuple[str, str, str, str]]:
        """For a table: each arm's own figures, and then its differences from the baselines."""
        for name, arm in self.arms.items():
            changed = _rate(arm.changed, self.forks, *arm.changed_interval)
            yield (
                name,
                changed,
                _rate(arm.solved, self.forks, *arm.solved_interval),
                f"{arm.tokens:,}",
            )
            for baseline, each in arm.against.items() if self.forks >= LEAST_PAIRS else ():
                rates = _difference(each.changed, 100), _difference(each.solved, 100)
                yield f"  against {baseline}", *rates, _difference(each.tokens, 1)


def report_of(model: str, runs: int, forks: Sequence[Fork]) -> TrialReport:
    names = dict.fromkeys([NOTHING, GENERIC, COGNETI, *(forks[0].arms if forks else ())])
    arms = {name: _arm(name, forks) for name in names}
    tasks = len({fork.task for fork in forks})
    return TrialReport(model, runs, len(forks), tasks, arms, _verdict(len(forks), arms[COGNETI]))


def _arm(name: str, forks: Sequence[Fork]) -> ArmReport:
    def effect(baseline: str, measure: Callable[[Arm], float], *, binary: bool = True) -> Paired:
        pairs = (Pair(f.task, measure(f.arms[name]), measure(f.arms[baseline])) for f in forks)
        return of_pairs(list(pairs), binary=binary)

    baselines = {NOTHING: (), GENERIC: (NOTHING,)}.get(name, (NOTHING, GENERIC))
    own = [fork.arms[name] for fork in forks]
    changed, solved = sum(arm.changed for arm in own), sum(arm.solved for arm in own)
    return ArmReport(
        changed=changed,
        changed_interval=rate_interval(changed, len(own)),
        solved=solved,
        solved_interval=rate_interval(solved, len(own)),
        tokens=round(fmean(arm.tokens for arm in own)) if own else 0,
        against={
            baseline: Effects(
                effect(baseline, lambda arm: arm.changed),
                effect(baseline, lambda arm: arm.solved),
                effect(baseline, lambda arm: arm.tokens, binary=False),
            )
            for baseline in baselines
        },
    )


def _verdict(forks: int, cogneti: ArmReport) -> str:
    if forks < LEAST_PAIRS:
        return f"Too few forks to tell: {forks}, where a first estimate takes {LEAST_PAIRS}."
    return (
        f"Against telling the model nothing, Cogneti's text {_did(cogneti.against[NOTHING])}. "
        f"Against a generic sentence, it {_did(cogneti.against[GENERIC])}."
    )


def _did(effects: Effects) -> str:
    changed, solved = _WORDS[effects.changed.finding], _WORDS[effects.solved.finding]
    if changed == solved:
        return f"{changed} changes of strategy and successes"
    return f"{changed} changes of strategy, and {solved} successes"


def _rate(hits: int, count: int, low: float, high: float) -> str:
    return f"{hits} of {count} ({low:.0%} to {high:.0%})"


def _difference(paired: Paired, unit: int) -> str:
    values = (paired.effect, paired.low, paired.high)
    return "{:+z,.0f} ({:+,.0f} to {:+,.0f})".format(*(unit * (each or 0) for each in values))
