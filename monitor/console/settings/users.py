from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from monitor.accounts import access
from monitor.console.forms import outcome, posted
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Role, User

PAGE_SIZE = 50


class AccessForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["role", "projects", "all_projects", "is_active"]
        widgets = {"projects": forms.CheckboxSelectMultiple}
        labels = {"is_active": "May sign in"}
        help_texts = {
            "role": "A viewer reads. An operator decides and sets up projects. An admin has all.",
            "is_active": "",
        }

    def arguments(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        return data | {"projects": None} if data.pop("all_projects") else data


class NewUserForm(AccessForm):
    class Meta(AccessForm.Meta):
        fields = ["username", "role", "projects", "all_projects"]
        help_texts = AccessForm.Meta.help_texts | {"username": "Letters, digits and @ . + - _"}


@never_cache
@requires(Role.ADMIN)
def listing(request: UserRequest) -> HttpResponse:
    form, link = NewUserForm(posted(request)), ""
    if form.is_valid():
        user = access.user_create(password=None, actor=request.user, **form.arguments())
        form, link = NewUserForm(), settings.PUBLIC_URL + access.sign_in_path(user, request.user)
    users = User.objects.order_by("-is_active", "username").prefetch_related("projects")
    page = paginate(users, query_number(request, "page"), PAGE_SIZE)
    return render(request, "settings/users.html", {"form": form, "link": link, "page": page})


@never_cache
@requires(Role.ADMIN)
def edit(request: UserRequest, user: int) -> HttpResponse:
    found, link = get_object_or_404(User, pk=user), ""
    wants_link = "link" in request.POST
    form = AccessForm(None if wants_link else posted(request), instance=found)
    if wants_link and not found.is_active:
        messages.error(request, f"{found} may not sign in.")
    elif wants_link:
        link = settings.PUBLIC_URL + access.sign_in_path(found, request.user)
    elif form.is_valid():
        with outcome(request, f"{found} is saved."):
            access.user_update(user=found, actor=request.user, **form.arguments())
        return redirect("admin-users")
    return render(request, "settings/user.html", {"form": form, "link": link})
