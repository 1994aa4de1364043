"""What an operator does from a session's page."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import floatformat
from django.views.decorators.http import require_POST

from monitor.console.forms import BUDGETS, SnoozeForm, checked, muted_field, outcome
from monitor.console.guards import UserRequest, requires
from monitor.lib.errors import CognetiError
from monitor.models import Mode, Role, Session, Source
from monitor.oversight.messages import message_cancel, message_send
from monitor.oversight.review import reflection_disown
from monitor.oversight.settings import session_snooze, session_update


class SessionForm(forms.ModelForm[Session]):
    muted = muted_field()

    class Meta:
        model = Session
        fields = ["mode", *BUDGETS, "muted"]

    def __init__(self, session: Session, data: object = None) -> None:
        initial = {name: getattr(session, name) for name in self.Meta.fields}
        super().__init__(data, initial=initial)  # type: ignore[arg-type]
        inherited = ("", f"As the project ({session.project.mode})")
        self.fields["mode"].widget.choices = [inherited, *Mode.choices]
        for name in BUDGETS:
            limit = getattr(session.project, name)
            self.fields[name].widget.attrs["placeholder"] = (
                floatformat(str(limit), "-2g") if limit else "None"
            )


@requires(Role.OPERATOR)
@require_POST
def send_message(request: UserRequest, session: Session) -> HttpResponse:
    """Answers with the form alone, which keeps the text if it was refused."""
    text, context = request.POST.get("text", ""), {}
    try:
        resumes = "resumes" in request.POST
        message_send(session=session, text=text, resumes=resumes, actor=request.user)
    except CognetiError as error:
        context = {"text": text, "error": str(error).replace("`text`", "The message")}
    return render(request, "console/_message_form.html", {"session": session, **context})


@requires(Role.OPERATOR)
@require_POST
def cancel_message(request: UserRequest, session: Session, message: int) -> HttpResponse:
    found = get_object_or_404(session.injections, pk=message, source=Source.OPERATOR)
    with outcome(request, "The message is cancelled."):
        message_cancel(message=found, actor=request.user)
    return redirect(session)


@requires(Role.OPERATOR)
@require_POST
def false_alarm(request: UserRequest, session: Session, reflection: int) -> HttpResponse:
    found = get_object_or_404(session.reflections, pk=reflection)
    with outcome(request, "It is marked as a false alarm."):
        reflection_disown(reflection=found, actor=request.user)
        session.project.refresh_from_db()
        if found.title in session.project.quieted_titles:
            messages.warning(
                request,
                f"After so many false alarms in a row, “{found.title}” is muted in all of "
                f"{session.project}. To hear it again, untick it in the project's settings.",
            )
    return redirect(session)


@requires(Role.OPERATOR)
@require_POST
def change_settings(request: UserRequest, session: Session) -> HttpResponse:
    with outcome(request, "This session's settings are saved."):
        changes = checked(SessionForm(session, request.POST))
        session_update(session=session, changes=changes, actor=request.user)
    return redirect(session)


@requires(Role.OPERATOR)
@require_POST
def snooze(request: UserRequest, session: Session) -> HttpResponse:
    with outcome(request, "This session's alerts are updated."):
        hours = checked(SnoozeForm(request.POST))["hours"]
        session_snooze(session=session, hours=hours, actor=request.user)
    return redirect(session)
