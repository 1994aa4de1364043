"""A session that has cost far more than the project's successful ones do."""

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.reading import Reading
from monitor.engine.state import SessionState


class ExcessEffort(Detector):
    name = "excess_effort"
    title = "Effort far beyond the usual"
    advice = (
        "Take stock: what is done, what is left, and whether this approach can get there. If "
        "it cannot, change it or tell the user what blocks you."
    )

    notices: int = 0

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if not profile.usual_steps or state.steps < profile.usual_steps // 2:
            return None
        # Each notice doubles what it takes to get the next.
        times = profile.effort_limit * 2**self.notices
        for spent, usual, unit in (
            (state.steps, profile.usual_steps, "steps"),
            (state.tokens, profile.usual_tokens, "tokens"),
        ):
            if usual and spent > times * usual:
                return Finding(
                    f"This session has taken {spent:,} {unit}. Nine in ten of this project's "
                    f"successful sessions took at most about {usual:,}.",
                    state.steps,
                )
        return None

    def on_reading(self, reading: Reading, profile: Profile) -> None:
        """The finding stands until it has had its turn to be told."""
        if any(pattern.detector == self.name for pattern in reading.patterns):
            told = (
                reading.reflection is not None and reading.reflection.pattern.detector == self.name
            )
            self.notices += told or self.name in profile.muted or not profile.hourly_cap
