"""The editor's fields. They only carry values: `Spec` decides what is valid."""

import re
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from monitor.protocol.spec import MAX_RULES, Spec, StatusBlock, StopRule

_CODE = {"class": "mono", "spellcheck": "false", "autocapitalize": "off"}
_KINDS = [("forbid", "Forbidden"), ("approval", "Needs approval"), ("order", "Only after…")]
_SUBJECTS = [
    ("command", "A command"),
    ("path", "Changing a path"),
    ("access", "Reading or changing a path"),
    ("tool", "A tool"),
]


class ListField(forms.CharField):
    """Commas or lines part the items, but for a comma in brackets or after a backslash."""

    _ITEM = re.compile(r"(?:\\,|\{[^{}\n]*\}|\[[^\[\]\n]*\]|[^,\n])+")

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, tuple):
            return value
        escaped = (item.replace(",", r"\,") for item in value)
        plain = ", ".join(value)
        return plain if self._items(plain) == list(value) else ", ".join(escaped)

    def clean(self, value: Any) -> list[str]:
        return self._items(super().clean(value))

    def _items(self, text: str) -> list[str]:
        items = (item.strip().replace(r"\,", ",") for item in self._ITEM.findall(text))
        return [item for item in items if item]


class PatternField(forms.CharField):
    """A space at either end is part of a pattern."""

    def __init__(self, example: str, **options: Any) -> None:
        widget = forms.TextInput(_CODE | {"placeholder": example})
        super().__init__(strip=False, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        """A browser drops line breaks from an input, so they are shown as their escapes."""
        return value and value.replace("\n", r"\n").replace("\r", r"\r")


class RuleForm(forms.Form):
    text = forms.CharField(
        label="Rule, as the agent reads it",
        widget=forms.TextInput({"placeholder": "Run the tests before you commit"}),
    )
    kind = forms.ChoiceField(choices=_KINDS, initial="forbid")
    on = forms.ChoiceField(label="Applies to", choices=_SUBJECTS, initial="command")
    pattern = PatternField("^git commit")
    first = PatternField("pytest", label="…this has passed", required=False)


class SettingsForm(forms.Form):
    base = forms.IntegerField(widget=forms.HiddenInput)
    text = forms.CharField(required=False, widget=forms.Textarea(_CODE | {"rows": 14}))
    scope = ListField(
        label="Allowed scope",
        required=False,
        help_text="Folders or globs that agents may edit, with commas between. Empty allows all.",
        widget=forms.TextInput(_CODE | {"placeholder": "src, tests, *.md"}),
    )
    run_hooks = forms.BooleanField(
        label="Never skip git's hooks",
        required=False,
        help_text="Otherwise an agent is told only when it skips a hook that has just failed.",
    )
    no_confirmation = forms.BooleanField(label="No asking whether to continue", required=False)
    status_block = forms.BooleanField(label="Every turn ends with a status block", required=False)
    marker = forms.CharField(required=False, widget=forms.TextInput(_CODE))
    block_fields = ListField(label="Fields", required=False, widget=forms.Textarea({"rows": 2}))
    reload_every = forms.IntegerField(label="Rounds between reloads", help_text="0 for never.")
    triggers = ListField(label="Trigger words", required=False)
    adaptive = forms.BooleanField(label="Adapt to each model's half-life", required=False)
    target = forms.FloatField(
        label="Target adherence",
        help_text="Between 0 and 1. A fall below it brings a reload.",
    )
    rounds = forms.BooleanField(label="Continue agents that stop", required=False)
    stop_after_zero = forms.IntegerField(label="Rounds in a row with no findings, to stop")
    max_rounds = forms.IntegerField(label="Most rounds")
    note = forms.CharField(
        required=False, max_length=200, widget=forms.TextInput({"placeholder": "What changed?"})
    )


RuleForms = forms.formset_factory(
    RuleForm, extra=0, can_delete=True, max_num=MAX_RULES, absolute_max=2 * MAX_RULES
)


class Editor:
    """A protocol as a form and a set of rule forms."""

    def __init__(self, data: QueryDict) -> None:
        self.form = SettingsForm(data)
        self.rules = RuleForms(data, prefix="rules")

    @classmethod
    def showing(cls, spec: Spec, base: int, note: str = "") -> "Editor":
        block, rounds = spec.status_block or StatusBlock(), spec.rounds or StopRule()
        initial = spec.model_dump() | rounds.model_dump() | {"base": base, "note": note}
        initial |= {"marker": block.marker, "block_fields": block.fields}
        initial |= {"status_block": bool(spec.status_block), "rounds": bool(spec.rounds)}
        editor = cls(QueryDict())
        editor.form = SettingsForm(initial=initial)
        editor.rules = RuleForms(initial=[rule.model_dump() for rule in spec.rules], prefix="rules")
        return editor

    def spec(self) -> Spec | None:
        """None if anything is wrong, which the forms then say."""
        if not (self.form.is_valid() & self.rules.is_valid()):
            return None
        values = self.form.cleaned_data
        kept = [form for form in self.rules if form.cleaned_data.get("DELETE") is False]
        block = {"marker": values["marker"], "fields": values["block_fields"]}
        rounds = {name: values[name] for name in StopRule.model_fields}
        try:
            return Spec.model_validate(
                {name: values.get(name) for name in Spec.model_fields}
                | {"rules": [_rule(form.cleaned_data) for form in kept]}
                | {"status_block": block if values["status_block"] else None}
                | {"rounds": rounds if values["rounds"] else None}
            )
        except ValidationError as error:
            for fault in error.errors():
                self._blame(kept, fault["loc"], fault["msg"].removeprefix("Value error, "))
        return None

    def _blame(self, rules: list[RuleForm], place: tuple[int | str, ...], message: str) -> None:
        message = f"{message[0].upper()}{message[1:]}."
        match place:
            case ("rules", int(index), *field):
                rules[index].add_error(str(field[0]) if field else "first", message)
            case ("rules",):
                self.form.add_error(None, message)
            case ("status_block", *field):
                self.form.add_error("marker" if field == ["marker"] else "block_fields", message)
            case ("rounds", str(name)) | (str(name), *_):
                self.form.add_error(name, message)


def _rule(values: dict[str, Any]) -> dict[str, Any]:
    rule = {name: values[name] for name in ("text", "kind", "on", "pattern")}
    return rule | {"first": values["first"] if values["kind"] == "order" else ""}
