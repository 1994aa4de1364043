from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path

from cogneti_web.api import api
from cogneti_web.digest.views import digest_page
from monitor.lib.disks import full_folder


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    if full_folder(settings.DATA_FOLDER):
        return JsonResponse({"status": "the disk is full"}, status=503)
    try:
        connection.ensure_connection()
    except DatabaseError:
        return JsonResponse({"status": "the database is unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("api/v1/", api.urls),
    path("healthz", healthz, name="healthz"),
    path("v1/", include("cogneti_web.api.otlp")),
    path("projects/<int:project>/", digest_page, name="digest"),
    path("projects/<int:project>/facts/", include("memory.facts.urls")),
    path("projects/<int:project>/lens/", include("memory.lens.urls")),
    path("projects/<int:project>/proposals/", include("memory.proposals.urls")),
    path("projects/<int:project>/skills/", include("memory.skills.urls")),
    path("projects/<int:project>/protocol/", include("monitor.protocol.urls")),
    path("projects/<int:project>/evidence/", include("monitor.evidence.urls")),
    path("projects/<int:project>/calibration/", include("monitor.calibration.urls")),
    path("", include("monitor.operations.urls")),
    path("", include("monitor.console.urls")),
]
