"""One call as the detectors see it, and what is remembered of it."""

from msgspec import Struct

from monitor.engine.actions import Action
from monitor.engine.edits import Edit
from monitor.engine.events import ToolCall
from monitor.engine.results import Result


class Trace(Struct, frozen=True, array_like=True):
    """What is left of a call once it has been scored."""

    step: int
    label: str
    action: int
    result: int
    error: int  # 0 when the call gave no recognisable error.
    message: int  # The error as worded, where `error` ignores the arguments and numbers in it.
    failed: bool
    passed: bool  # It ran something, and that went well.
    acts: bool  # It may have changed something.
    waits: bool
    repeated: bool
    progress: float
    edits: tuple[Edit, ...]

    def same_as(self, other: "Trace") -> bool:
        return self.action == other.action and self.result == other.result


class Check(Struct, frozen=True, array_like=True):
    """A command that is failing, followed from run to run until it passes."""

    command: int
    since: int
    last_step: int
    rounds: int  # Edit-and-run rounds since it last improved.
    failures: int | None
    most_passed: int
    outcomes: tuple[int, ...]  # Recent failure counts, or errors where there is no count.


class Call(Struct, frozen=True):
    event: ToolCall
    action: Action
    result: Result
    trace: Trace
    check: Check | None  # The failing command that this call ran again or for the first time.
    improved: bool  # A failing command did better than last time.
    undoes: bool  # Its edits take back earlier ones.
    on_other_code: bool  # It ran with the agent's work stashed, to see how things stood before.
    in_scratch: bool  # It ran in a temporary folder, or in a repository made for the purpose.
    is_aside: bool  # It is no new try at the task, and so no part of any loop.
