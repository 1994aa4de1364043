import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cogneti_web.settings")
django_application = get_asgi_application()

# These import models, so Django must be set up first.
from channels.routing import ProtocolTypeRouter  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from cogneti_web.serving import protocols  # noqa: E402
from monitor.console.consumers import ConsoleConsumer  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": protocols.limit_body(
            protocols.with_own_lanes(protocols.keep_ids_encoded(django_application))
        ),
        "websocket": protocols.same_origin(CookieMiddleware(ConsoleConsumer.as_asgi())),
        "lifespan": protocols.lifespan,
    }
)
