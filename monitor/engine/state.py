"""What the engine knows of a session, for any detector to read. Every field is bounded."""

from msgspec import Struct, field

from monitor.engine.call import Check, Trace
from monitor.engine.proof import Proof
from monitor.engine.reading import Axes, State
from monitor.engine.replies.closing import Reply
from monitor.engine.workspace import Workspace

WINDOW = 24


class SessionState(Struct, omit_defaults=True):
    steps: int = 0
    decisions: int = 0  # Like steps, but the calls of one batch count once.
    batch: int = 0
    is_subagent: bool = False
    workspace: Workspace = field(default_factory=Workspace)
    proof: Proof = field(default_factory=Proof)
    # The conversation.
    prompt: int = 0
    prompt_step: int = 0
    told_to_wait: bool = False
    reply: Reply | None = None
    question: str = ""  # What the agent last asked, until a person answers.
    # What the agent has done, which `progress` keeps.
    recent: tuple[Trace, ...] = ()
    seen: bytes = b""
    identical_run: int = 0
    checks: tuple[Check, ...] = ()
    change_step: int = 0
    progress_step: int = 0
    tokens: int = 0
    idle_tokens: int = 0  # Since the last progress.
    counted_usage: tuple[tuple[int, int], ...] = ()
    # How it is doing.
    axes: Axes = Axes()
    waste_baseline: float = 0.0
    steering: float = 0.0
    steering_decision: int = -1
    state: State = State.FOCUSED
    state_step: int = 0
    trouble_step: int = 0

    @property
    def last_call_failed(self) -> bool:
        return any(trace.failed and trace.step == self.steps for trace in self.recent[-1:])
