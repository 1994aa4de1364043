"""All that the engine remembers of a session. Every field is bounded and immutable."""

from typing import Self

import msgspec
from msgspec import Struct

from monitor.engine.reading import Axes, State

WINDOW = 24


class Edit(Struct, frozen=True, array_like=True):
    """A change to one file, as fingerprints. `before` is 0 when the whole file was written."""

    path: str
    before: int
    after: int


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


class Denial(Struct, frozen=True, array_like=True):
    step: int
    label: str
    action: int
    verb: str  # Such as "git push"; empty when the targets say what was denied.
    targets: tuple[str, ...]
    read_only: bool


class Failure(Struct, frozen=True, array_like=True):
    """A run that went wrong, and that nothing has made good since."""

    step: int
    label: str
    error: str
    failures: int | None
    hidden: bool  # The call reported success.
    files: tuple[int, ...]  # The test files that it named.


class Place(Struct, frozen=True, array_like=True):
    """The lines that the latest edit to a file put in, and how many edits in a row went there."""

    file: int
    since: int
    rewrites: int
    lines: tuple[int, ...]


class Reply(Struct, frozen=True, array_like=True):
    """What the agent has said since its last call."""

    ending: str
    claim: str  # The sentence in which it claims success.
    of_tests: bool  # The claim is that tests pass.
    call: str  # The tool that it calls in the text.


class EngineState(Struct, omit_defaults=True):
    steps: int = 0
    # Where the agent works.
    roots: tuple[str, ...] = ()
    branch: str = ""
    # What it has done.
    recent: tuple[Trace, ...] = ()
    seen: bytes = b""
    noise: int = 0  # An error line that a run printed and yet passed, as a warning at start-up.
    identical_run: int = 0
    checks: tuple[Check, ...] = ()
    denials: tuple[Denial, ...] = ()
    folders: tuple[int, ...] = ()
    open_threads: tuple[int, ...] = ()
    prompt: int = 0
    prompt_step: int = 0
    change_step: int = 0
    last_change: int = 0
    progress_step: int = 0
    idle_tokens: int = 0
    replies: tuple[tuple[int, int], ...] = ()
    tokens: int = 0
    places: tuple[Place, ...] = ()
    lines_read: bytes = b""
    lines_count: int = 0
    sees_outputs: bool = False
    barren_calls: int = 0
    barren_step: int = 0
    # What it has shown of its work in this task, and what it says of it.
    failed_run: Failure | None = None
    failed_tests: Failure | None = None
    untested: str = ""  # The last file of code edited since anything ran.
    built: bool = False  # It has been compiled since, which may be all that "done" means.
    has_tested: bool = False
    own_tests: tuple[int, ...] = ()  # Test files that it wrote itself.
    may_drop_tests: bool = False
    open_items: int = 0
    plan_step: int = 0
    reply: Reply | None = None
    calculated: str = ""  # The result of its last call, if that was arithmetic.
    misquoted: str = ""
    written_calls: int = 0
    # Where it stands with the project's rules, which are named by fingerprints of their patterns.
    prerequisites: tuple[int, ...] = ()  # Passed since the last edit.
    proposed: tuple[int, ...] = ()  # Named in its latest message.
    approved: tuple[int, ...] = ()
    is_subagent: bool = False
    confirmation: str = ""  # How its latest message asked whether to continue.
    missing_fields: tuple[str, ...] | None = None  # None until this turn has a message.
    lapse: str = ""  # What was wrong with its last reply, until its next call.
    # How it is doing.
    axes: Axes = Axes()
    usual_waste: float = 0.0
    state: State = State.FOCUSED
    state_step: int = 0
    # What it has been told.
    episode: int = 0
    episode_detectors: tuple[str, ...] = ()
    episode_reflections: int = 0
    trouble_step: int = 0
    reflection_step: int = 0
    reflection_detector: str = ""
    reflection_times: tuple[float, ...] = ()
    reply_detectors: tuple[str, ...] = ()  # Those that have faulted a reply in this task.
    reply_step: int = 0
    effort_notices: int = 0

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def load(cls, data: bytes) -> Self:
        return msgspec.msgpack.decode(data, type=cls) if data else cls()
