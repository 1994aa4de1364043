"""An edit outside the scope that the project has declared."""

import re

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.request import Request
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint, quote
from monitor.engine.workspace import in_scope

MAX_NAMED = 24
_PATH = re.compile(r"[\w-]{0,100}[./][\w./-]{0,200}|\b\w{1,20}file\b")


class OutOfScope(Detector):
    name = "out_of_scope"
    title = "Outside the scope"
    advice = "If the task needs that edit, tell the user why. If not, take it back."
    axis = "scope_creep"
    enforces_rule = True

    named: tuple[int, ...] = ()  # The files and folders that a person has pointed to.

    def on_prompt(self, request: Request, state: SessionState, profile: Profile) -> None:
        if profile.scope and request.by_person:
            paths = (path.rstrip("./") for path in _PATH.findall(request.asked))
            names = (fingerprint(path.rpartition("/")[2]) for path in paths)
            self.named = tuple(dict.fromkeys((*self.named, *names)))[-MAX_NAMED:]

    def on_call(self, call: Call, state: SessionState, profile: Profile) -> Finding | None:
        if not profile.scope:
            return None
        for edit in call.trace.edits:
            path = state.workspace.relative(edit.path)
            if state.workspace.is_scratch(edit.path):
                continue
            if any(
                fingerprint(part) in self.named for part in (path or edit.path).lower().split("/")
            ):
                continue
            if path is None or not in_scope(path, profile.scope):
                return Finding(
                    f"You edited {quote(edit.path)}, which is outside this project's scope "
                    f"{quote(', '.join(profile.scope))}.",
                    state.steps,
                    rules=(fingerprint(edit.path.rpartition("/")[0]),),
                )
        return None
