from importlib import import_module

from django.apps import AppConfig


class LensConfig(AppConfig):
    name = "memory.lens"

    def ready(self) -> None:
        import_module(f"{self.name}.retention")
