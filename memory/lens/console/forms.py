from django import forms

from memory.lens.models import Settings
from memory.lens.models.entries import KINDS
from memory.lens.rules.kinds import EntryKind, Stage
from memory.text.cleaning import NAME_LENGTH, TEXT_LENGTH

_STATUSES = ["standing", "pinned", "conflicting", "faded", "pruned", *Stage]


class EntryForm(forms.Form):
    text = forms.CharField(
        max_length=TEXT_LENGTH,
        widget=forms.Textarea({"rows": 2, "placeholder": "First ask: what does the diff show?"}),
    )
    kind = forms.ChoiceField(choices=KINDS, initial=EntryKind.PERCEPTION.value)
    confidence = forms.FloatField(
        min_value=0, max_value=1, required=False, help_text="From 0 to 1. It starts this strong."
    )
    domain = forms.CharField(max_length=NAME_LENGTH, required=False, help_text="Such as testing.")
    agent = forms.CharField(
        max_length=NAME_LENGTH, required=False, help_text="Empty is the whole project."
    )


class FilterForm(forms.Form):
    q = forms.CharField(
        label="Search",
        max_length=200,
        required=False,
        widget=forms.SearchInput(
            {"placeholder": "Text, id, domain or agent", "aria-label": "Search"}
        ),
    )
    kind = forms.ChoiceField(
        choices=[("", "Every kind"), *KINDS],
        required=False,
        widget=forms.Select({"aria-label": "Kind"}),
    )
    status = forms.ChoiceField(
        choices=[("", "Any status"), *((each, each.capitalize()) for each in _STATUSES)],
        required=False,
        widget=forms.Select({"aria-label": "Status"}),
    )


class ActionForm(forms.Form):
    action = forms.CharField()
    text = forms.CharField(max_length=TEXT_LENGTH, required=False)
    into = forms.ChoiceField(
        choices=[each for each in KINDS if each[0] in (EntryKind.PERCEPTION, EntryKind.SELF_OBS)],
        required=False,
    )


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Settings
        fields = [
            "half_life_days",
            "dormant_days",
            "budget",
            "refresh_minutes",
            "consolidate_minutes",
            "notes_minutes",
            "pulse_minutes",
            "explore_minutes",
            "prompt_idle_agents",
            "trusts_agents",
        ]
