from importlib import import_module
from typing import Any
from weakref import WeakSet

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

_configured: WeakSet[Any] = WeakSet()


def _configure(connection: Any, **_: Any) -> None:
    """By statement, as poolers refuse `options` at startup. Our own pool lends each many times."""
    if (raw := connection.connection) not in _configured:
        raw.execute(connection.settings_dict["ON_CONNECT"], prepare=False)
        _configured.add(raw)


class CognetiConfig(AppConfig):
    name = "cogneti_web"

    def ready(self) -> None:
        connection_created.connect(_configure)
        # Not in the package's __init__, where it would slow commands that need no Django.
        import_module("cogneti_web.celery")
        # These connect signal receivers and register kinds of proposal as they are imported.
        import_module("monitor.operations.reporting")
        import_module("memory.facts.loaded")
        autodiscover_modules("retention")
        autodiscover_modules("proposals")
