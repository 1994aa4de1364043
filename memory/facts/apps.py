from importlib import import_module

from django.apps import AppConfig


class FactsConfig(AppConfig):
    name = "memory.facts"

    def ready(self) -> None:
        import_module(f"{self.name}.retention")
