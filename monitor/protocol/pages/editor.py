"""Edits a draft: loads a file into it, tries its rules, saves it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from monitor.console.guards import UserRequest, requires
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import Project, Role
from monitor.protocol import document
from monitor.protocol.pages.forms import Editor
from monitor.protocol.spec import Spec
from monitor.protocol.trial import rules_try
from monitor.protocol.versions import protocol_current, protocol_save


@requires(Role.VIEWER, to_post=Role.OPERATOR)
def editor(request: UserRequest, project: Project) -> HttpResponse:
    current = protocol_current(project.pk)
    draft, trial, is_draft = Editor.showing(current.spec, current.number), None, False
    if request.method == "POST":
        draft, is_draft = Editor(request.POST), True
        if (spec := draft.spec()) is None:
            messages.error(request, "Nothing was saved. Correct what is marked below.")
        elif "file" in request.FILES:
            draft = _loaded(request, draft, spec)
        elif "try" in request.POST:
            trial = rules_try(project, spec)
        elif _saved(request, project, draft, spec):
            return redirect("protocol:index", project.pk)
        else:
            draft = Editor.showing(spec, current.number, draft.form.cleaned_data["note"])
    context = {
        "project": project,
        "current": current,
        "form": draft.form,
        "rules": draft.rules,
        "trial": trial,
        "is_draft": is_draft,
    }
    return render(request, "protocol/editor.html", context)


def _loaded(request: UserRequest, draft: Editor, spec: Spec) -> Editor:
    file = request.FILES.getlist("file")[0]
    try:
        loaded = document.parse(file.read(document.MAX_BYTES + 1), spec)
    except CognetiError as error:
        messages.error(request, f"{file.name}: {error}.")
        return draft
    messages.info(request, f"Loaded {file.name}. Look it over, then save.")
    return Editor.showing(loaded, draft.form.cleaned_data["base"], f"Loaded from {file.name}"[:200])


def _saved(request: UserRequest, project: Project, draft: Editor, spec: Spec) -> bool:
    base, note = draft.form.cleaned_data["base"], draft.form.cleaned_data["note"]
    try:
        saved = protocol_save(project=project, spec=spec, actor=request.user, note=note, base=base)
    except ConflictError as error:
        messages.error(request, f"{error} Save again to replace that with yours.")
        return False
    if saved.number == base:
        messages.info(request, "Nothing has changed.")
    else:
        messages.success(request, f"Saved {saved}. Agents get it at their next turn.")
    return True
