"""What the console's forms share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from monitor.lib.errors import CognetiError
from monitor.models.oversight import detector_choices

BUDGETS = ["token_budget", "cost_budget", "minutes_budget"]


class MergingField(forms.BoundField):
    """Posts back what it showed, so that a form changes only what its user changed.

    Every field with an `initial` value gets this. Left alone, it cleans to what is stored now,
    whatever a colleague has saved meanwhile. Ticks in a list are merged one by one.
    """

    def __str__(self) -> SafeString:
        if self.is_hidden or self.name not in self.form.initial:
            return self.as_widget()
        return format_html(
            '{}<input type="hidden" name="shown-{}" value="{}">',
            self.as_widget(),
            self.html_name,
            json.dumps(_as_posted(self._stored)),
        )

    @property
    def data(self) -> Any:
        sent, shown = super().data, None
        if self.name in self.form.initial:
            with suppress(ValueError, RecursionError):
                shown = json.loads(self.form.data.get(f"shown-{self.html_name}", ""))
        if isinstance(shown, list) and isinstance(sent, list):
            kept = [each for each in _as_posted(self._stored) if each in sent or each not in shown]
            return kept + [each for each in sent if each not in shown and each not in kept]
        return self._stored if _as_posted(sent) == shown else sent

    @property
    def _stored(self) -> Any:
        return self.field.prepare_value(self.initial)


def _as_posted(value: Any) -> str | list[str]:
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return "" if value is None else str(value).replace("\r\n", "\n")


class Renderer(TemplatesSetting):
    bound_field_class = MergingField
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


class SnoozeForm(forms.Form):
    hours = forms.IntegerField(min_value=0, max_value=30 * 24)


def muted_field() -> forms.Field:
    return forms.MultipleChoiceField(
        label="Muted patterns",
        choices=detector_choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They still lower health, but cause no reflection.",
    )


def posted(request: HttpRequest) -> Any:
    """Data to bind a form to. A POST that holds no fields still binds."""
    return request.POST if request.method == "POST" else None


def checked(form: forms.BaseForm) -> dict[str, Any]:
    """For a small form that is not shown again: its data, or its first error."""
    for name, errors in form.errors.items():
        raise CognetiError(f"{form[name].label}: {errors[0]}" if name in form.fields else errors[0])
    return form.cleaned_data


@contextmanager
def outcome(request: HttpRequest, success: str) -> Iterator[None]:
    """Tells the user, on the next page, how the block went."""
    try:
        yield
    except CognetiError as error:
        messages.error(request, str(error))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, success)
