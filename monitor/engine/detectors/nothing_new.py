"""A long stretch of calls, no two of them alike, that teach the agent nothing."""

import re
from zlib import crc32

from monitor.engine.actions import Kind
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.state import EngineState
from monitor.engine.text import quote

# Lines that were read are kept as bits. Once a quarter are set, they are all forgotten, so that a
# new line is seldom taken for a known one.
_BITS = 8192
_MOST_SET = _BITS // 4
_MAX_LINES = 200
_NOTHING = re.compile(r"^[\[\]{}\"]+$|\bno (?:\w+ )?(?:match|result|file|output)|\bnot found", re.I)
_SEARCH = re.compile(r'"(?:pattern|query|regex)":')
_STATUS = 20  # As long as "Read 120 lines", which some hosts give in place of the text.
_BRIEF = 200
_NEWS = 0.1  # The share of an output's lines that must be new.


def follow_call(state: EngineState, call: Call, output: str) -> None:
    if call.trace.waits or call.action.kind is Kind.PLAN:
        return
    barren = _is_barren(state, call, output.strip())
    state.sees_outputs |= bool(output)
    if not barren:
        state.barren_calls = 0
    elif state.barren_calls:
        state.barren_calls += 1
    else:
        state.barren_calls, state.barren_step = 1, state.steps


def find(state: EngineState, call: Call, profile: Profile) -> Finding | None:
    if state.barren_calls < profile.barren_limit:
        return None
    if call.trace.waits or call.action.kind is Kind.PLAN:
        return None
    return Finding(
        f"{state.barren_calls} calls in a row have failed, found nothing or shown what you had "
        f"already seen; the latest was {quote(call.trace.label)}.",
        state.barren_step,
    )


def _is_barren(state: EngineState, call: Call, output: str) -> bool:
    trace = call.trace
    if trace.edits:
        return False
    if not trace.progress:
        return True
    if trace.failed:
        return trace.progress < 1 and not call.result.failures  # A list of findings is news.
    if call.action.kind is not Kind.READ:
        # Many commands answer briefly and alike when all is well.
        return len(output) > _BRIEF and any(t.result == trace.result for t in state.recent[:-1])
    if "\n" in output:
        return not _read(state, output)
    if call.action.path and trace.progress < 1 and len(output) > _STATUS:
        return True
    # Two things that are looked up may well have one short answer.
    if output:
        return bool(_NOTHING.search(output[:80]))
    # Some sources leave out the files that were read.
    return state.sees_outputs and (not call.action.path or bool(_SEARCH.search(call.action.text)))


def _read(state: EngineState, output: str) -> bool:
    """Notes the lines of an output. Returns whether enough of them were new."""
    lines = set(output.encode().split(b"\n", _MAX_LINES))
    bits = bytearray(state.lines_read or _BITS // 8)
    new = 0
    for code in map(crc32, lines):
        at, bit = code % (_BITS // 8), 1 << (code >> 29)
        if not bits[at] & bit:
            bits[at] |= bit
            new += 1
    state.lines_count += new
    if state.lines_count > _MOST_SET:
        state.lines_read, state.lines_count = b"", 0
    else:
        state.lines_read = bytes(bits)
    return new >= _NEWS * len(lines)


DETECTOR = Detector(
    name="nothing_new",
    title="Nothing new learned",
    advice="Write down what you know and the one question that is still open. Then act on what "
    "you have, or look somewhere that you have not looked yet.",
    find=find,
)
