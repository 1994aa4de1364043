"""Apprise, imported on first use: its hundred plugins would weigh on every process."""

import re

from django.core.exceptions import ValidationError

from monitor.cleaning.values import clean_text

TIMEOUT_SECONDS = 20
_READ_SECONDS = 15  # After Apprise's own 4, a slow receiver would get each alert again and again.


def send(url: str, title: str, body: str) -> str:
    """Returns why it failed, or an empty string."""
    import apprise

    services = apprise.Apprise(url)
    for service in services:
        service.socket_read_timeout = max(service.socket_read_timeout, _READ_SECONDS)
    result = services.notify(
        # An agent's "@everyone" must not page a whole channel.
        body.replace("@", "@\N{ZERO WIDTH SPACE}"),
        f"Cogneti: {title}",
        apprise.NotifyType.WARNING,
        body_format=apprise.NotifyFormat.TEXT,
        timeout=TIMEOUT_SECONDS,
    )
    if result:
        return ""
    causes = [entry.message for entry in result.logs() if entry.level in ("WARNING", "ERROR")]
    return clean_text(causes[0])[:300] if causes else f"Apprise says: {result.status.name.lower()}."


def validate_url(url: str) -> None:
    import apprise

    if apprise.Apprise.instantiate(url) is None:
        scheme = "json" if url.lower().startswith("http://") else "jsons"
        raise ValidationError(
            f"Apprise cannot use this URL. For a plain webhook, write {scheme}://HOST/PATH."
        )


def service_of(url: str) -> str:
    """All that is shown of a stored URL, as any other part of it may be the secret."""
    return re.split(r"\W", url)[0]
