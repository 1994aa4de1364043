"""What the frame around every page needs."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from monitor.console.review import pending_for
from monitor.models import User

PROJECT_COOKIE = "cogneti_project"
THEME_COOKIE = "cogneti_theme"


def frame(request: HttpRequest) -> dict[str, Any]:
    theme = request.COOKIES.get(THEME_COOKIE)
    context: dict[str, Any] = {
        "theme": theme if theme in ("light", "dark") else "system",
        "public_url": settings.PUBLIC_URL,
    }
    if isinstance(user := getattr(request, "user", None), User):
        projects = list(user.visible_projects())
        last_used = [
            each for each in projects if str(each.pk) == request.COOKIES.get(PROJECT_COOKIE)
        ]
        likely = last_used or [each for each in projects if each.is_demo] or projects
        current = getattr(request, "project", None) or next(iter(likely), None)
        context |= {"projects": projects, "current_project": current}
        context["pending_reviews"] = pending_for(user).count()
    return context
