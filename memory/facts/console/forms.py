from typing import Any

from django import forms
from django.db.models import Q

from memory.facts.checking.anchors import MAX_ANCHORS, Anchor, AnchorKind, parse_anchors
from memory.facts.checking.verdicts import Status
from memory.facts.models import SECTIONS, Cause, FactSettings
from memory.facts.models.facts import FactQuerySet
from memory.facts.reading.searching import with_all_words
from memory.text.cleaning import TEXT_LENGTH

_STATUSES = {
    "verified": ("Verified", Q(status=Status.VERIFIED)),
    "active": ("Active", Q(status=Status.ACTIVE)),
    "refuted": ("Refuted, for any cause", Q(status=Status.REFUTED)),
    "code": ("Refuted by the code", Q(cause=Cause.CODE)),
    "retracted": ("Retracted", Q(cause=Cause.RETRACTED)),
    "superseded": ("Superseded", Q(cause=Cause.SUPERSEDED)),
    "held": ("Held for review", Q(held_for__isnull=False, retraction=None)),
}
_MENU_LENGTH = 100
DETAILS = {
    "adrs": ("context", "consequences", "alternatives"),
    "incidents": ("component", "symptom", "root_cause", "fix"),
}


class FilterForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Search facts"}),
    )
    status = forms.ChoiceField(
        required=False, choices=[("", "Any status"), *((k, v[0]) for k, v in _STATUSES.items())]
    )
    section = forms.CharField(required=False, widget=forms.Select)
    author = forms.CharField(required=False, widget=forms.Select)
    session = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, facts: FactQuerySet) -> None:
        super().__init__(data)
        self.facts = facts
        for name, names in (("section", SECTIONS), ("author", {})):
            used = facts.order_by(name).values_list(name, flat=True).distinct()[:_MENU_LENGTH]
            choices = [("", f"Any {name}"), *((each, names.get(each, each)) for each in used)]
            self.fields[name].widget = forms.Select(choices=choices)
        for field in self.visible_fields():
            field.field.widget.attrs["aria-label"] = field.label

    def matching(self) -> FactQuerySet:
        if not self.is_valid():
            return self.facts.none()
        chosen, facts = self.cleaned_data, with_all_words(self.facts, self.cleaned_data["q"])
        facts = facts.filter(
            **{name: chosen[name] for name in ("section", "author") if chosen[name]}
        )
        if chosen["session"]:
            facts = facts.filter(exposures__session_key=chosen["session"])
        return facts.filter(_STATUSES[chosen["status"]][1]) if chosen["status"] else facts


class FactForm(forms.Form):
    text = forms.CharField(
        label="Fact",
        max_length=TEXT_LENGTH,
        widget=forms.Textarea({"rows": 3, "placeholder": "shop/gateway.py imports httpx"}),
        help_text="Name the files, packages or symbols that show it. They become its anchors.",
    )
    section = forms.ChoiceField(choices=list(SECTIONS.items()))
    supersedes = forms.CharField(required=False, help_text="The id of a fact that this replaces.")
    depends_on = forms.CharField(
        required=False, max_length=500, help_text="Ids of facts that it falls with."
    )

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        for section, names in DETAILS.items():
            for name in names:
                widget = forms.Textarea({"rows": 2, "data-section": section})
                self.fields[name] = forms.CharField(required=False, max_length=4000, widget=widget)

    @property
    def details(self) -> dict[str, str]:
        names = DETAILS.get(self.cleaned_data["section"], ())
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data[name]}


class AnchorForm(forms.Form):
    kind = forms.ChoiceField(
        choices=[(kind.value, kind.value) for kind in AnchorKind],
        initial="file",
        widget=forms.Select({"aria-label": "Kind"}),
    )
    value = forms.CharField(
        required=False, widget=forms.TextInput({"aria-label": "Value", "placeholder": "Value"})
    )
    scope = forms.CharField(
        required=False,
        widget=forms.TextInput({"aria-label": "In", "placeholder": "In: file, folder or glob"}),
    )
    absent = forms.BooleanField(required=False)


AnchorForms = forms.formset_factory(AnchorForm, extra=2, max_num=MAX_ANCHORS, validate_max=True)


def anchor_row(anchor: Anchor) -> dict[str, Any]:
    return {
        "kind": anchor.kind.value,
        "value": anchor.value,
        "scope": anchor.scope,
        "absent": anchor.absent,
    }


def anchors_of(rows: list[dict[str, Any]], earlier: list[Anchor]) -> list[Anchor]:
    """An unedited row keeps its original anchor, so that a guessed one stays weak."""
    anchors = []
    for row in (row for row in rows if row.get("value")):
        typed = {
            "kind": row["kind"],
            "value": row["value"],
            "in": row["scope"],
            "absent": row["absent"],
        }
        anchors += [each for each in earlier if anchor_row(each) == row][:1] or parse_anchors(
            [typed]
        )
    return anchors


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=TEXT_LENGTH)


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = FactSettings
        fields = ["branch", "retraction_quota", "briefs"]
