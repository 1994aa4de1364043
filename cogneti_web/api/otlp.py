"""OTLP/HTTP. Exporters retry a 429 or 503, and drop what gets any of the other errors."""

from django.db import IntegrityError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST
from ninja.errors import HttpError

from cogneti_web.gateway.spans import spans_receive
from monitor.accounts.throttle import ThrottledError
from monitor.api.auth import AGENTS
from monitor.api.parsing import request_body
from monitor.lib.errors import CognetiError
from monitor.otlp import wire
from monitor.otlp.digest import digest_all


@require_POST
def traces(request: HttpRequest) -> HttpResponse:
    encoding = wire.PROTOBUF if request.content_type == wire.PROTOBUF else wire.JSON
    try:
        return HttpResponse(wire.encode_reply(_receive(request), encoding), encoding)
    except HttpError as error:
        status, message = error.status_code, str(error)
    except ThrottledError as error:
        failure = wire.encode_failure(str(error), encoding)
        return HttpResponse(failure, encoding, 429, headers=error.headers)
    except CognetiError as error:
        status, message = 400, str(error)
    except (OperationalError, IntegrityError):  # Two requests can give one name to two sessions.
        status, message = 503, "The database is unavailable or busy. Try again."
    return HttpResponse(wire.encode_failure(message, encoding), encoding, status)


def _receive(request: HttpRequest) -> list[str]:
    """Commits the request's spans, and returns the faults of those that it had to reject."""
    if not (token := AGENTS(request)):
        raise HttpError(401, "This needs the header `Authorization: Bearer TOKEN`.")
    if request.content_type not in (wire.PROTOBUF, wire.JSON):
        raise HttpError(415, f"The content type must be {wire.PROTOBUF} or {wire.JSON}.")
    digests, rejections = digest_all(wire.decode(request_body(request), request.content_type))
    spans_receive(project=token.project, digests=digests)
    return rejections


urlpatterns = [path("traces", traces, name="otlp_traces")]
