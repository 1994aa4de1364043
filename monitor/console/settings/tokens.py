from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from monitor.accounts.access import token_create, token_revoke
from monitor.console.forms import posted
from monitor.console.guards import UserRequest, query_number, requires
from monitor.lib.paging import paginate
from monitor.models import Project, Role, Token

PAGE_SIZE = 30


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name", "role"]
        help_texts = {
            "name": "What it is for, such as a machine.",
            "role": "An agent sends events, a viewer reads, an operator does everything.",
        }


@never_cache
@requires(Role.OPERATOR)
def tokens(request: UserRequest, project: Project) -> HttpResponse:
    form, secret = TokenForm(posted(request)), ""
    if form.is_valid():
        # No redirect, which would mean keeping the secret in a cookie or the database.
        secret = token_create(project=project, actor=request.user, **form.cleaned_data)
        form = TokenForm()
    listed = project.tokens.select_related("maker").order_by(
        F("revoked_at").desc(nulls_first=True), "-pk"
    )
    page = paginate(listed, query_number(request, "page"), PAGE_SIZE)
    return render(request, "settings/tokens.html", {"form": form, "secret": secret, "page": page})


@requires(Role.OPERATOR)
@require_POST
def revoke(request: UserRequest, project: Project, token: int) -> HttpResponse:
    token_revoke(token=get_object_or_404(project.tokens, pk=token), actor=request.user)
    messages.success(request, "The token is revoked.")
    return redirect("settings-tokens", project.pk)
