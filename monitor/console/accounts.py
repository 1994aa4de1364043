"""Signing in and out, and one's own password."""

from django.contrib import auth, messages
from django.contrib.auth import forms, views
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from monitor import live
from monitor.accounts import access, audit
from monitor.console.guards import UserRequest, requires
from monitor.models import Role

_CAME_BY_LINK = "came_by_link"


class SignIn(views.LoginView):
    redirect_authenticated_user = True


class SignOut(views.LogoutView):
    def post(self, request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        response = super().post(request)
        live.access_changed()
        return response


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_link(request: HttpRequest, code: str) -> HttpResponse:
    if request.method != "POST":  # A chat's preview opens a link too.
        return render(request, "registration/link.html")
    if user := access.sign_in_redeem(code):
        auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
        request.session[_CAME_BY_LINK] = True
        if user.has_usable_password():  # It is lost, or they would not need the link.
            return redirect("password")
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or replaced, or is more than a day old.")
    return redirect("fleet")


@requires(Role.VIEWER)
def password(request: UserRequest) -> HttpResponse:
    knows_it = request.user.has_usable_password() and not request.session.get(_CAME_BY_LINK)
    form_class = forms.PasswordChangeForm if knows_it else forms.SetPasswordForm
    form = form_class(request.user, request.POST or None)
    if not form.is_valid():
        return render(request, "registration/password.html", {"form": form})
    auth.update_session_auth_hash(request, form.save())
    request.session.pop(_CAME_BY_LINK, None)
    audit.record(request.user, "set their password", project=None)
    live.access_changed()
    messages.success(request, "Your password is set.")
    return redirect("fleet")
