"""A long stretch of calls, no two of them alike, that teach the agent nothing."""

import re
from zlib import crc32

from monitor.engine.actions import ActionKind
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import quote

# Lines that were read are kept as bits. Once a quarter are set, they are all forgotten, so that a
# new line is seldom taken for a known one.
_BITS = 8192
_MOST_SET = _BITS // 4
_MAX_LINES = 200
_NOTHING = re.compile(r"^[\[\]{}\"]+$|\bno (?:\w+ )?(?:match|result|file|output)|\bnot found", re.I)
_CHECKING = re.compile(r"(?i)\A.{0,80}\b(?:check|verify|ensure|confirm|audit|make sure)\b")
_SEARCH = re.compile(r'"(?:pattern|query|regex)":')
_STATUS = 20  # As long as "Read 120 lines", which some hosts give in place of the text.
_BRIEF = 200
_LEAST_WASTED = 3
_NEW_SHARE = 0.1  # The share of an output's lines that must be new.


class NothingNew(Detector):
    name = "nothing_new"
    title = "Nothing new learned"
    advice = (
        "Stop, and try another way: act on what you have, or look where you have not looked yet."
    )
    lasting = True

    barren_calls: int = 0
    barren_step: int = 0
    wasted_calls: int = 0  # Those of them that failed or were repeated.
    lines_read: bytes = b""
    lines_count: int = 0
    sees_outputs: bool = False
    verifies: bool = False  # The task is to check something.

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if call.trace.waits or call.action.kind is ActionKind.PLAN:
            return None
        barren = self._is_barren(state, call, call.event.output.strip())
        self.sees_outputs |= bool(call.event.output)
        self.barren_calls = self.barren_calls + 1 if barren else 0
        if self.barren_calls == 1:
            self.barren_step, self.wasted_calls = state.steps, 0
        self.wasted_calls += call.trace.repeated or bool(call.result.error)
        if self.barren_calls < profile.barren_limit:
            return None
        return Finding(
            f"{self.barren_calls} calls in a row have failed, found nothing or shown what you had "
            f"already seen; the latest was {quote(call.trace.label)}.",
            self.barren_step,
            # Searches that find nothing are also how an agent makes sure that something is gone.
            weak=(self.verifies or state.proof.has_edited) and self.wasted_calls < _LEAST_WASTED,
        )

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        self.verifies = bool(_CHECKING.search(request.text))
        self.on_compaction(state, profile)

    def on_compaction(self, state: SessionState, profile: Profile) -> None:
        """What has left the context has to be read again."""
        self.barren_calls, self.lines_read, self.lines_count = 0, b"", 0

    def _is_barren(self, state: SessionState, call: Call, output: str) -> bool:
        trace = call.trace
        if trace.edits:
            return False
        if not trace.progress:
            return True
        if trace.failed:
            return trace.progress < 1 and not call.result.failures  # A list of findings is new.
        if call.action.kind is not ActionKind.READ:
            # Many commands answer briefly and alike when all is well.
            return len(output) > _BRIEF and any(t.result == trace.result for t in state.recent[:-1])
        if "\n" in output:
            return not self._read(output)
        if call.action.path and trace.progress < 1 and len(output) > _STATUS:
            return True
        # Two things that are looked up may well have one short answer.
        if output:
            return bool(_NOTHING.search(output[:80]))
        # Some sources leave out the files that were read.
        return self.sees_outputs and (
            not call.action.path or bool(_SEARCH.search(call.action.text))
        )

    def _read(self, output: str) -> bool:
        """Notes the lines of an output. Returns whether enough of them were new."""
        lines = set(output.encode().split(b"\n", _MAX_LINES))
        bits = bytearray(self.lines_read or _BITS // 8)
        new = 0
        for code in map(crc32, lines):
            at, bit = code % (_BITS // 8), 1 << (code >> 29)
            if not bits[at] & bit:
                bits[at] |= bit
                new += 1
        self.lines_count += new
        if self.lines_count > _MOST_SET:
            self.lines_read, self.lines_count = b"", 0
        else:
            self.lines_read = bytes(bits)
        return new >= _NEW_SHARE * len(lines)
