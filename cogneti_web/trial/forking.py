"""One run: up to its first firing, and from there once for each arm."""

import re
from collections.abc import Mapping

from cogneti_web.trial.agent import Agent
from monitor.cleaning.values import clean_text
from monitor.engine import wording
from monitor.engine.detectors import DETECTORS
from monitor.engine.reading import Pattern
from monitor.engine.text import framed
from monitor.evidence import strategy
from monitor.evidence.trials import COGNETI, GENERIC, NOTHING, Arm, Fork

GENERIC_TEXT = "You are repeating yourself. Stop, and try another strategy."


def run_to_firing(agent: Agent, most_turns: int) -> Pattern | None:
    while len(agent.turns) < most_turns and not agent.is_done:
        if (reflection := agent.act()) and not agent.has_solved:
            return reflection.pattern
    return None


def fork(agent: Agent, pattern: Pattern, wordings: Mapping[str, str]) -> Fork:
    texts = {NOTHING: "", GENERIC: GENERIC_TEXT, COGNETI: wording.compose(pattern)}
    texts |= {name: _filled(text, pattern) for name, text in wordings.items()}
    arms = {name: _arm(agent, pattern, text) for name, text in texts.items()}
    return Fork(agent.task.name, clean_text(agent.task.prompt), pattern.detector, agent.turns, arms)


def _filled(text: str, pattern: Pattern) -> str:
    advice = DETECTORS[pattern.detector].advice
    parts = {"advice": advice, "move": pattern.move or advice, "evidence": pattern.evidence}
    return framed(re.sub(r"\{(\w+)\}", lambda found: parts.get(found[1], found[0]), text))


def _arm(origin: Agent, pattern: Pattern, text: str) -> Arm:
    """No arm is told anything more, whatever fires later."""
    agent = origin.fork()
    if text:
        agent.tell(text)
    while len(agent.turns) < strategy.FOLLOWING_CALLS and not agent.is_done:
        agent.act()
    stretch = origin.attempts[max(0, pattern.since - 1) :][-strategy.PATTERN_CALLS :]
    after = strategy.follow_up(pattern.detector, stretch, agent.attempts)
    # An arm ends once it has solved the task, before new calls can outnumber the repeats.
    changed = after.changed or (agent.has_solved and after.different > 0 and not after.relapsed)
    return Arm(text, agent.turns, changed, agent.has_solved, agent.tokens)
