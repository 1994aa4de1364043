from typing import ClassVar, NamedTuple

from msgspec import Struct

from monitor.engine.call import Call
from monitor.engine.events import Approval, Stop
from monitor.engine.profile import Profile, Rule
from monitor.engine.reading import Reading
from monitor.engine.replies.closing import Reply
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint, quote

MAX_NAMED = 8  # With more, a reflection could outgrow what a host will carry.


class Finding(NamedTuple):
    evidence: str
    since: int  # The step at which it began.
    weak: bool = False  # Too unsure to tell the agent. The operator sees it as a sign.
    rules: tuple[int, ...] = ()  # Fingerprints of the rules that it is about, each told apart.

    @classmethod
    def of_rules(cls, subject: str, broken: list[Rule], step: int) -> "Finding":
        names = " and ".join(f"the rule {quote(rule.text, 300)}" for rule in broken[:MAX_NAMED])
        topics = tuple(fingerprint(rule.text) for rule in broken[:MAX_NAMED])
        return cls(f"{subject} breaks {names}.", step, rules=topics)


class Detector(Struct, omit_defaults=True):
    """Follows one session through the `on_` methods that it overrides.

    Its fields are its state, which is stored with the session. Each needs a default, a bound on
    its size, and an immutable value, because a step copies the detector and not what it holds.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    advice: ClassVar[str]
    lasting: ClassVar[bool] = False  # A rut that the agent is in, as opposed to a single act.
    axis: ClassVar[str] = ""  # The axis that a finding drives up.
    enforces_rule: ClassVar[bool] = False  # What it finds is forbidden, whatever the outcome.

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        """`state.recent` ends with this call. The proof and workspace are as it found them."""

    def on_reply(self, reply: Reply, state: SessionState, profile: Profile) -> Finding | None:
        """The agent's last words in a turn. A finding may resume the agent, once in a task."""

    def on_message(self, text: str, state: SessionState, profile: Profile) -> Finding | None:
        """Anything that the agent says."""

    def on_prompt(self, request: Request, state: SessionState, profile: Profile) -> None:
        """A prompt, or a person's words with a denial or in answer to a question."""

    def on_task(self, request: Request, state: SessionState, profile: Profile) -> None:
        """A person's prompt that differs from the last one, just before `on_prompt`."""

    def on_approval(self, approval: Approval, state: SessionState, profile: Profile) -> None:
        """A request for a person's permission, or their answer."""

    def on_compaction(self, state: SessionState, profile: Profile) -> Finding | None:
        """The host has cut the context down."""

    def on_stop(self, stop: Stop, state: SessionState, profile: Profile) -> Finding | None:
        """The end of a turn, just before `on_reply`."""

    def on_reading(self, reading: Reading, profile: Profile) -> None:
        """What came of a call at which some detector had a finding."""

    @classmethod
    def judges_replies(cls) -> bool:
        return cls.on_reply is not Detector.on_reply
