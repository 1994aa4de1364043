"""A project's own thresholds and wording, laid over the built-in ones."""

from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from msgspec.inspect import FloatType, IntType, Metadata

from monitor.console.forms import posted
from monitor.console.guards import UserRequest, requires
from monitor.engine import PROFILES, Profile
from monitor.engine.detectors import DETECTORS
from monitor.models import Project, Role
from monitor.oversight.settings import project_update

ADVICE_LENGTH = 600


class ThresholdsForm(forms.Form):
    """A field for each number of the profile that describes itself."""

    def __init__(self, data: Any, profile: Profile, initial: dict[str, float]) -> None:
        super().__init__(data, prefix=profile.name, initial=initial)
        self.profile = profile
        for field in msgspec.inspect.type_info(Profile).fields:  # type: ignore[attr-defined]
            match field.type:
                case Metadata(IntType() | FloatType() as number, {"description": description}):
                    kind = forms.IntegerField if isinstance(number, IntType) else forms.FloatField
                    self.fields[field.name] = kind(
                        required=False,
                        min_value=number.ge,  # type: ignore[arg-type]
                        max_value=number.le or 10**9,  # type: ignore[arg-type]
                        help_text=description,
                        widget=forms.NumberInput({"placeholder": getattr(profile, field.name)}),
                    )

    def clean(self) -> dict[str, Any]:
        own = {name: value for name, value in self.cleaned_data.items() if value is not None}
        profile = msgspec.structs.replace(self.profile, **own)
        if profile.health_threshold > profile.drift_threshold:
            self.add_error("health_threshold", "It cannot be above the drift threshold.")
        return own


class WordingForm(forms.Form):
    def __init__(self, data: Any, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        for name, detector in DETECTORS.items():
            self.fields[name] = forms.CharField(
                label=detector.title,
                required=False,
                max_length=ADVICE_LENGTH,
                widget=forms.Textarea({"rows": 2, "placeholder": detector.advice}),
            )


@requires(Role.OPERATOR)
def thresholds(request: UserRequest, project: Project) -> HttpResponse:
    by_profile = {
        name: ThresholdsForm(posted(request), profile, project.thresholds.get(name, {}))
        for name, profile in PROFILES.items()
    }
    if all(form.is_valid() for form in by_profile.values()):
        own = {name: form.cleaned_data for name, form in by_profile.items() if form.cleaned_data}
        return _save(request, project, {"thresholds": own})
    note = "An empty field keeps the default. Running sessions follow from their next event."
    sections = [(f"Profile: {name}", note, form) for name, form in by_profile.items()]
    return render(request, "settings/sections.html", {"sections": sections})


@requires(Role.OPERATOR)
def wording(request: UserRequest, project: Project) -> HttpResponse:
    form = WordingForm(posted(request), project.advice)
    if form.is_valid():
        advice = {name: " ".join(text.split()) for name, text in form.cleaned_data.items() if text}
        return _save(request, project, {"advice": advice})
    note = "A reflection states its evidence, then this advice. An empty field keeps the default."
    return render(request, "settings/sections.html", {"sections": [("Advice", note, form)]})


def _save(request: UserRequest, project: Project, changes: dict[str, Any]) -> HttpResponse:
    project_update(project=project, changes=changes, actor=request.user)
    messages.success(request, "The settings are saved.")
    return redirect(request.path)
