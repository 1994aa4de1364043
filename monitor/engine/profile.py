"""Profiles: immutable snapshots of every threshold and rule that the engine uses."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from monitor.engine import patterns

Calls = Annotated[int, Meta(ge=2, le=1000)]
# Detectors that count within the engine's window of recent calls cannot ask for more.
RecentCalls = Annotated[int, Meta(ge=2, le=24)]
Health = Annotated[int, Meta(ge=0, le=100)]
Effort = Annotated[int, Meta(ge=0, le=2**62)]
Subject = Literal["command", "path", "access", "tool"]


class Rule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One of a project's rules.

    `no_confirmation` and `status_block` are about replies. `run_hooks` forbids skipping git's
    hooks, and `allow` names a built-in rule that the project's own text overrides.
    """

    text: Annotated[str, Meta(min_length=1, max_length=300)]
    pattern: str = ""
    on: Subject = "command"
    kind: Literal[
        "forbid", "order", "approval", "no_confirmation", "status_block", "run_hooks", "allow"
    ] = "forbid"
    first: str = ""  # For `order`: the command that must have passed since the last edit.
    marker: str = ""  # For `status_block`, with its `fields`.
    fields: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.kind in ("forbid", "order", "approval"):
            patterns.compiled(self.pattern)
        if self.kind == "order":
            patterns.compiled(self.first)


class Profile(Struct, frozen=True, kw_only=True):
    name: str
    version: int = 1
    health_threshold: Annotated[Health, Meta(description="Reflect below this health.")] = 35
    drift_threshold: Annotated[Health, Meta(description="Drifting below this health.")] = 65
    repeat_limit: Annotated[Calls, Meta(description="Identical calls that make a loop.")] = 4
    retry_limit: Annotated[Calls, Meta(description="Identical failures that make a loop.")] = 3
    wait_limit: Annotated[Calls, Meta(description="Identical polls that make a loop.")] = 8
    error_limit: Annotated[
        RecentCalls, Meta(description="Calls hitting one error that make a loop.")
    ] = 5
    round_limit: Annotated[
        Calls, Meta(description="Edit-and-run rounds allowed with no fall in failures.")
    ] = 5
    rewrite_limit: Annotated[
        Calls, Meta(description="Rewrites of one place, with no gain, that make a loop.")
    ] = 4
    barren_limit: Annotated[
        Calls, Meta(description="Calls in a row with nothing new that make a loop.")
    ] = 8
    open_item_limit: Annotated[
        Calls, Meta(description="Open items of its plan at which an agent may not just stop.")
    ] = 2
    claim_checks: Annotated[
        int,
        Meta(
            ge=0,
            le=4,
            description="Claims to check: 0 none; 1 that tests pass; 2 also “done” after a failed "
            "run; 3 also after an edit since the tests; 4 also if no test ever ran.",
        ),
    ] = 2
    effort_limit: Annotated[
        float,
        Meta(ge=1, le=100, description="Times the usual effort of a success that is too much."),
    ] = 3
    wait_cost: Annotated[
        float, Meta(ge=0, le=1, description="How much of a wasted call one idle poll is.")
    ] = 0.5
    token_scale: Annotated[
        int, Meta(ge=100, description="Tokens without progress that put token burn at 0.5.")
    ] = 60_000
    folder_limit: Annotated[
        Calls, Meta(description="Folders that one task may edit before it is spreading.")
    ] = 5
    cooldown: Annotated[Calls, Meta(description="Least steps between reflections.")] = 5
    hourly_cap: Annotated[
        int, Meta(ge=0, le=100, description="Most reflections per session and hour.")
    ] = 6
    # What nine in ten of the project's successful sessions stay within; 0 while unknown.
    usual_steps: Effort = 0
    usual_tokens: Effort = 0
    muted: tuple[str, ...] = ()  # Detectors that still score, but propose no reflection.
    rules: tuple[Rule, ...] = ()
    scope: tuple[str, ...] = ()


PROFILES = {
    "coder": Profile(name="coder"),
    "orchestrator": Profile(
        name="orchestrator", wait_limit=40, wait_cost=0.1, token_scale=400_000, folder_limit=15
    ),
}
DEFAULT_PROFILE = PROFILES["coder"]
