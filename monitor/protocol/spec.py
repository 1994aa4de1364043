"""What a protocol consists of. The API, the editor and protocol files all arrive here."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from monitor.cleaning.redaction import redact
from monitor.cleaning.values import storable
from monitor.engine import patterns
from monitor.engine.hazards import allowed_after
from monitor.engine.profile import Subject
from monitor.engine.request import Request

MAX_TEXT = 30_000
MAX_RULES = 50
MAX_INTERVAL = 1000
# Of all patterns together, in RE2's instructions. It bounds what one call can cost.
MAX_PATTERNS_SIZE = 4000
DEFAULT_MARKER = "[ROUND CLOSE]"
DEFAULT_FIELDS = ("round", "checked", "findings", "fixed", "tests", "remaining", "next")
DEFAULT_TRIGGERS = ("context", "compressed", "reset", "reload")
RUN_HOOKS = "Do not skip git's hooks"
NO_CONFIRMATION = "Do not ask whether to continue"


def _prose(text: str) -> str:
    prose = redact(storable("\n".join(text.removeprefix("\ufeff").splitlines()))).strip()
    if len(prose) > MAX_TEXT:
        raise ValueError(f"with its secrets redacted, it is over {MAX_TEXT:,} characters")
    return prose


def _line(text: str) -> str:
    if not (line := " ".join(storable(text).split())):
        raise ValueError("it must not be blank")
    return line


def _pattern(text: str) -> str:
    if text := storable(text):
        patterns.compiled(text)
    return text


Name = Annotated[str, Field(max_length=40), AfterValidator(_line)]
Line = Annotated[str, Field(max_length=300), AfterValidator(_line)]
Pattern = Annotated[str, AfterValidator(_pattern)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CallRule(Part):
    text: Line
    kind: Literal["forbid", "order", "approval"] = "forbid"
    on: Subject = "command"
    pattern: Annotated[Pattern, Field(min_length=1)]
    first: Pattern = ""

    @model_validator(mode="after")
    def _has_first_if_ordered(self) -> Self:
        if bool(self.first) != (self.kind == "order"):
            raise ValueError("an order rule, and no other, names the command that comes `first`")
        return self


class StatusBlock(Part):
    marker: Name = DEFAULT_MARKER
    fields: tuple[Name, ...] = Field(default=DEFAULT_FIELDS, min_length=1, max_length=20)

    @model_validator(mode="after")
    def _is_readable(self) -> Self:
        if not all(any(map(str.isalnum, name)) for name in (self.marker, *self.fields)):
            raise ValueError("the marker and each field need a letter or a digit")
        if len({name.casefold() for name in self.fields}) < len(self.fields):
            raise ValueError("a field is named twice")
        return self


class StopRule(Part):
    stop_after_zero: int = Field(default=2, ge=1, le=100)
    max_rounds: int = Field(default=20, ge=1, le=10_000)


class Spec(Part):
    text: Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_prose)]
    rules: tuple[CallRule, ...] = Field(default=(), max_length=MAX_RULES)
    scope: tuple[Line, ...] = Field(default=(), max_length=50)
    no_confirmation: bool = Field(default=False, description="By default, on if `rounds` is given.")
    run_hooks: bool = Field(default=False, description="Whether git's hooks may never be skipped.")
    status_block: StatusBlock | None = None
    reload_every: int = Field(
        default=5, ge=0, le=MAX_INTERVAL, description="In rounds; 0 for never."
    )
    triggers: tuple[Name, ...] = Field(default=DEFAULT_TRIGGERS, max_length=50)
    adaptive: bool = False
    target: float = Field(default=0.8, gt=0, lt=1, description="The least acceptable adherence.")
    rounds: StopRule | None = Field(default=None, description="If given, stop hooks drive rounds.")

    @model_validator(mode="before")
    @classmethod
    def _rounds_need_no_asking(cls, data: Any) -> Any:
        """Nobody is there to answer an agent whose rounds are driven."""
        drives = isinstance(data, dict) and data.get("rounds") is not None
        return {"no_confirmation": True} | data if drives else data

    @field_validator("rules")
    @classmethod
    def _are_quick(cls, rules: tuple[CallRule, ...]) -> tuple[CallRule, ...]:
        written = [each for rule in rules for each in (rule.pattern, rule.first) if each]
        if sum(patterns.compiled(each).programsize for each in written) > MAX_PATTERNS_SIZE:
            raise ValueError("together the patterns are too large to run on every call")
        return rules

    @property
    def is_blank(self) -> bool:
        """A protocol with nothing in it is how a project has none."""
        return not any(
            (self.text, self.rules, self.scope, self.status_block, self.rounds, self.run_hooks)
        )

    def profile_settings(self) -> dict[str, Any]:
        """The rules and the scope, as the engine's profile holds them."""
        rules = [rule.model_dump(exclude_defaults=True) for rule in self.rules]
        if self.no_confirmation and not self.is_blank:
            rules.append({"kind": "no_confirmation", "text": NO_CONFIRMATION})
        if self.run_hooks:
            rules.append({"kind": "run_hooks", "text": RUN_HOOKS})
        for hazard in allowed_after(Request(self.text, by_person=False), ()):
            rules.append(
                {"kind": "allow", "text": "The protocol allows it", "pattern": hazard.value}
            )
        if block := self.status_block:
            text = f"End every turn with the {block.marker} block, all fields filled in"
            rules.append({"kind": "status_block", "text": text, **block.model_dump(mode="json")})
        return {"rules": rules, "scope": list(self.scope)}


BLANK = Spec(text="")
