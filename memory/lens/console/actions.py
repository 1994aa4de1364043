"""What an operator does from the lens pages."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from memory.changelog import Author
from memory.lens import curiosities, cycles, entries
from memory.lens.console.forms import ActionForm, EntryForm, SettingsForm
from memory.lens.feedback import feedback_give
from memory.lens.history import entries_named
from memory.lens.models import Settings
from memory.lens.rules.kinds import EntryKind
from memory.text.cleaning import clean
from monitor.console.forms import checked, outcome, posted
from monitor.console.guards import UserRequest, requires
from monitor.lib.errors import CognetiError
from monitor.models import Project, Role

_PLAIN_ACTIONS: dict[str, Callable[..., object]] = {
    "pin": partial(entries.entry_pin, pinned=True),
    "unpin": partial(entries.entry_pin, pinned=False),
    "prune": entries.entry_prune,
    "restore": entries.entry_restore,
}
_NOTED_ACTIONS = {"park": curiosities.curiosity_park, "revive": curiosities.curiosity_revive}
_DONE = {
    "pin": "Pinned. It stays in the lens.",
    "unpin": "Unpinned. It fades from now on.",
    "prune": "Pruned. It can be restored.",
    "restore": "Restored.",
    "park": "Parked. New evidence will wake it.",
    "revive": "Revived.",
    "evolve": "Evidence added.",
    "resolve": "Resolved. Its answer is now an entry.",
}


@requires(Role.OPERATOR)
@require_POST
def add(request: UserRequest, project: Project) -> HttpResponse:
    try:
        data = checked(EntryForm(request.POST))
        data["kind"] = EntryKind(data["kind"])
        entry, is_new = entries.entry_add(project=project, by=Author(request.user), **data)
    except CognetiError as error:
        messages.error(request, str(error))
        return _back(request, project)
    if is_new and not entry.conflicts.exists():
        messages.success(request, f"Added as {entry.key}.")
        return _back(request, project)
    notice = "Added, but it conflicts with another." if is_new else "This entry already says that."
    messages.warning(request, notice)
    return redirect(entry)


@requires(Role.OPERATOR)
@require_POST
def act(request: UserRequest, project: Project, key: str) -> HttpResponse:
    entries_named(project, [key])
    action, by = request.POST.get("action", ""), Author(request.user)
    with outcome(request, _DONE.get(action, "Feedback recorded.")):
        data = checked(ActionForm(request.POST))
        text, into = data["text"], EntryKind(data["into"] or EntryKind.PERCEPTION)
        if action in _PLAIN_ACTIONS:
            _PLAIN_ACTIONS[action](project=project, key=key, by=by)
        elif action in _NOTED_ACTIONS:
            _NOTED_ACTIONS[action](project=project, key=key, by=by, note=text)
        elif action == "evolve":
            curiosities.curiosity_evolve(project=project, key=key, evidence=clean(text), by=by)
        elif action == "resolve":
            curiosities.curiosity_resolve(project=project, key=key, text=text, into=into, by=by)
        elif value := {"strengthen": 1, "weaken": -1}.get(action):
            feedback_give(project=project, value=value, context=text, keys=[key], by=by)
        else:
            raise CognetiError("There is no such action.")
    return _back(request, project)


@requires(Role.OPERATOR)
def settings_page(request: UserRequest, project: Project) -> HttpResponse:
    form = SettingsForm(posted(request), instance=Settings.of(project))
    if form.is_valid():
        with outcome(request, "Saved."):
            cycles.settings_update(project=project, changes=form.cleaned_data, actor=request.user)
        return redirect("lens:settings", project.pk)
    return render(request, "lens/settings.html", {"form": form})


def _back(request: UserRequest, project: Project) -> HttpResponse:
    page = request.POST.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, None)
    return redirect(page if is_ours else reverse("lens:index", args=[project.pk]))
