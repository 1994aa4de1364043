"""Runs a form once, however often a double click, a reload or a retry sends it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac

Handler = Callable[[HttpRequest], HttpResponseBase]
_SESSION_KEY = "submissions"
_REMEMBERED = 50
_WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b")


def once(get_response: Handler) -> Handler:
    """Django masks the CSRF token afresh for each page, so it tells a repeat from a new form."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "csrfmiddlewaretoken" not in request.POST or not request.user.is_authenticated:
            return get_response(request)
        digest = _digest(request)
        with _locked(digest):
            if location := _done(request).get(digest):
                return _repeated(request, location)
            with _writes() as writes:
                response = get_response(request)
            # A form that changed nothing may run again, and show its errors again.
            if writes and response.status_code < 400 and request.user.is_authenticated:
                location = response.get("Location") or request.get_full_path()
                done = [*_done(request).items(), (digest, location)]
                request.session[_SESSION_KEY] = dict(done[-_REMEMBERED:])
                request.session.save()
            return response

    return middleware


def _digest(request: HttpRequest) -> str:
    files = [(name, [(f.name, f.size) for f in each]) for name, each in request.FILES.lists()]
    sent = repr((request.path, sorted(request.POST.lists()), files))
    return salted_hmac(__name__, sent, algorithm="sha256").hexdigest()[:15]


def _done(request: HttpRequest) -> dict[str, str]:
    """Where each form led. It is read afresh, as the first copy may only just have finished."""
    return dict(type(request.session)(request.session.session_key).get(_SESSION_KEY, {}))


def _repeated(request: HttpRequest, location: str) -> HttpResponseBase:
    messages.info(request, "That form was sent already, so it was not run again.")
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return HttpResponseRedirect(location)


@contextmanager
def _locked(digest: str) -> Iterator[None]:
    """Not a transaction's lock, as some views commit as they go."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [int(digest, 16)])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [int(digest, 16)])


@contextmanager
def _writes() -> Iterator[list[str]]:
    writes = []

    def note(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if _WRITE.match(str(sql)):
            writes.append(sql)
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        yield writes
